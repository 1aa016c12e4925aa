"""Peak memory of `avatar replay --summary --against`, for a corpus and for ten times that.

python scripts/benchmarks/bench_corpus.py RECORDING [COPIES]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def peak_mb(recording: Path, copies: int) -> float:
    """The command's and its workers' resident memory together."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "corpus").mkdir()
        for number in range(copies):
            shutil.copy(recording, folder / "corpus" / f"{number}.mcap")
        (folder / "b.toml").write_text("[rules.pause_for_voice]\nenabled = false\n")
        command = ["-m", "avatar", "replay", "corpus", "--summary", "out", "--against", "b.toml"]
        env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache")}
        run = psutil.Popen(
            [sys.executable, *command], cwd=folder, env=env, stderr=subprocess.DEVNULL
        )
        peak = 0
        while run.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(p.memory_info().rss for p in (run, *run.children())))
            time.sleep(0.05)
        if run.returncode:
            sys.exit(f"avatar replay exited with {run.returncode}.")
        return peak / 2**20


if __name__ == "__main__":
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 40
    for copies in (count, 10 * count):
        print(f"{copies} files: {peak_mb(Path(sys.argv[1]), copies):.0f} MB")
