"""How fast recordings and videos replay, and in how much memory.

    python -m scripts.benchmarks.bench_replay DATA [--minutes 60]

The recordings hold a microphone, a camera at 15 frames a second, a moving face, and a question
every 20 s. Each replay is a whole `avatar replay`, so its time includes starting up.
"""

import argparse
import itertools
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from msgspec.structs import replace

from avatar.kiosk.folder import open_kiosk
from avatar.research.clip import Clip
from avatar.research.provenance import describe_kiosk
from avatar.research.writer import RecordingWriter
from bus.events import Face, Faces
from tests.research.scripted import Scene

QUESTION_MS = 20_000


def write_recording(path, minutes, clip):
    writer = RecordingWriter(path, describe_kiosk(open_kiosk()))
    media = list(Clip(clip).inputs())
    loop_ms = media[-1].end_ms
    footage = ((lap * loop_ms + each.end_ms, each) for lap in itertools.count() for each in media)
    filmed_ms = 0

    def record(event):
        nonlocal filmed_ms
        while filmed_ms < event.published_ms:
            at_ms, each = next(footage)
            writer.add(replace(each, start_ms=at_ms, end_ms=at_ms, published_ms=at_ms))
            if at_ms // 500 > filmed_ms // 500:  # As often as the recorder.
                writer.flush()
            filmed_ms = at_ms
        writer.add(event)

    scene = Scene(record).arrives()
    while scene.driver.now_ms < minutes * 60_000:
        scene.asks()
        for step in range(QUESTION_MS // 400):
            scene.wait(400).publish(Faces(faces=(face_at(0.3 * math.sin(step)),)), "vision")
    writer.close()
    return scene.driver.now_ms / 1000


def face_at(x):
    pose = {"yaw_deg": 0.0, "pitch_deg": 0.0, "roll_deg": 0.0, "attention": 1.0, "mouth": 0.0}
    return Face(id=1, x=x, y=0.0, distance_m=1.0, engaged=True, **pose)


def write_talking_head(path, clip, seconds):
    command = ["ffmpeg", "-v", "fatal", "-stream_loop", "-1", "-i", clip, "-t", str(seconds)]
    subprocess.run([*command, "-vf", "scale=640:480", "-preset", "veryfast", path], check=True)
    return seconds


def measure(name, length_s, *arguments):
    """Prints the speed, and returns the peak memory in MB."""
    started = time.monotonic()
    command = [sys.executable, "-P", "-m", "avatar", "replay", *arguments]
    process, peak_mb = psutil.Popen(command, stdout=subprocess.DEVNULL), 0.0
    while process.poll() is None:
        peak_mb = max(peak_mb, process.memory_info().rss / 1e6)
        time.sleep(0.02)
    took_s = time.monotonic() - started
    if process.returncode:
        sys.exit(f"{name}: the replay failed")
    print(f"{name}: {took_s:.1f} s, {length_s / took_s:.1f} times real time, {peak_mb:.0f} MB")
    return peak_mb


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--minutes", type=float, default=60, help="of the long recording")
    options = parser.parse_args()
    clip = options.data / "vision" / "talking" / "bbaf2n.mpg"
    with tempfile.TemporaryDirectory() as folder:
        recording, video = Path(folder) / "visit.mcap", Path(folder) / "talking.mp4"
        peaks_mb = []
        for minutes in (options.minutes / 10, options.minutes):
            length_s = write_recording(recording, minutes, clip)
            name = f"decisions, {minutes:g} min ({recording.stat().st_size / 1e6:.0f} MB)"
            peaks_mb.append(measure(name, length_s, recording, "--verify"))
        print(f"memory, long over short: {peaks_mb[1] / peaks_mb[0]:.2f}")
        length_s = write_talking_head(video, clip, 2 * options.minutes)
        measure(f"talking head, {length_s:g} s at 640x480", length_s, video, "--json")
        measure("the same, observed", length_s, video, "--json", "--observe")


if __name__ == "__main__":
    main()
