"""Makes tests/research/version-1.mcap from a synthesised voice and a test pattern.

    python -m scripts.make_recording_fixture

A released fixture is never made again: it shows that old recordings still open and verify.
"""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

from avatar.api import Replayer, export
from tests.visitor import speak

FIXTURE = Path(__file__).parents[1] / "tests" / "research" / "version-1.mcap"
RATE = 16_000


def main():
    pause = np.zeros(RATE // 2, np.int16)
    sound = np.concatenate(
        [pause, speak("When do you close?"), *[pause] * 3, speak("Stop."), pause]
    )
    with tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / "visit.mkv"
        command = ["ffmpeg", "-v", "error", "-f", "s16le", "-ar", str(RATE), "-i", "-"]
        command += ["-f", "lavfi", "-i", f"testsrc=size=64x48:rate=2:duration={len(sound) / RATE}"]
        subprocess.run([*command, "-c:a", "flac", clip], input=sound.tobytes(), check=True)
        export(Replayer().open(clip), FIXTURE)
    print(f"{FIXTURE.name}: {FIXTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
