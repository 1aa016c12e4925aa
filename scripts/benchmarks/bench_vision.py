"""Compares our landmarks and CPU cost with the mediapipe 0.10.21 package. Exits 1 on a miss.

    python -m scripts.benchmarks.bench_vision DATA [--quick]

The package is installed on first use, in an environment of its own in the user's cache folder.
It has wheels for Python 3.12 and older. Both sides decode and analyse the same JPEG frames.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

import av
import cv2
import numpy as np

from agents.vision.agent import VisionAgent
from agents.vision.settings import VisionSettings
from agents.vision.sight import Sight
from models.runtime import Runtime
from models.vision.faces import FaceModels
from models.vision.hands import HandModels
from models.vision.region import Region
from models.vision.source import LANDMARKS
from tests.agents.vision.footage import frame, play

FRAME_MS = 100  # The agent looks at no more frames than these, however many it is sent.
FRAME_SIZE = (640, 480)
SENSOR_NOISE_LEVELS = 3
TOLERANCE = 0.05  # The mean error of a face's or hand's points, as a share of its size.
MIN_AGREEMENT = 0.99
MAX_CORE_SHARE = {"visitor talking": 0.25, "visitor signing": 0.25, "empty room": 0.05}
# The package's other requirements, such as jax, serve only its model converters.
REQUIREMENTS = (
    "absl-py",
    "attrs",
    "matplotlib",
    "numpy<2",
    "opencv-python-headless<4.12",
    "protobuf<5",
)


def reference_python(cache):
    folder = cache / "reference-mediapipe-0.10.21"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (folder / "complete").exists():
        venv.create(folder, clear=True)
        install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
        subprocess.run([*install, *REQUIREMENTS], check=True)
        subprocess.run([*install, "--no-deps", "mediapipe==0.10.21"], check=True)
        (folder / "complete").touch()
    return python


def run_reference(python, photos, scenes):
    with tempfile.TemporaryDirectory() as name:
        folder, numbers = Path(name), itertools.count()

        def save(video):
            file = folder / f"{next(numbers)}.jpg"
            file.write_bytes(video.jpeg)
            return str(file)

        clips = {name: [[*map(save, clip)] for clip in clips] for name, clips in scenes.items()}
        task, results = folder / "task.json", folder / "results.json"
        task.write_text(json.dumps({"photos": [*map(str, photos)], "clips": clips}))
        script = Path(__file__).with_name("mediapipe_reference.py")
        run = subprocess.run([python, script, task, results], capture_output=True, text=True)
        if run.returncode:
            sys.exit(run.stderr)
        return json.loads(results.read_text())


def as_camera(pictures):
    noise = np.random.default_rng(0)
    frames = []
    for index, picture in enumerate(pictures):
        sized = cv2.resize(picture, FRAME_SIZE)
        noisy = sized + noise.normal(0, SENSOR_NOISE_LEVELS, (*sized.shape[:2], 1))
        frames.append(frame(noisy.clip(0, 255).astype(np.uint8), index * FRAME_MS))
    return frames


def sampled(path):
    with av.open(path) as container:
        pictures = container.decode(video=0)
        for _, period in itertools.groupby(pictures, lambda p: round(p.time * 1000) // FRAME_MS):
            yield next(period).to_ndarray(format="bgr24")


def load_scenes(folder, limit):
    def clips(pattern):
        return [as_camera(sampled(path)) for path in sorted(folder.glob(pattern))[:limit]]

    rooms = sorted(folder.glob("empty/*.jpg"))[: limit or 3]
    return {
        "visitor talking": clips("talking/*.mpg"),
        "visitor signing": clips("signing/*"),
        "empty room": [as_camera([cv2.imread(room)] * 100) for room in rooms],
    }


def error(ours, theirs):
    distances = np.linalg.norm(np.subtract(ours, theirs), axis=1)
    return distances.mean() / np.ptp(theirs, axis=0).max()


def all_match(ours, theirs):
    return len(ours) == len(theirs) and all(
        min(error(one, other) for one in ours) <= TOLERANCE for other in theirs
    )


def disagreements(faces, hands, photo, theirs):
    picture = cv2.cvtColor(cv2.imread(photo), cv2.COLOR_BGR2RGB)
    whole = Region.whole(picture)
    regions = faces.search(picture, whole)
    corners = np.array([[-1, -1], [1, 1]]) / 3  # A region is one and a half boxes wide.
    if not all_match([corners * r.side + (r.x, r.y) for r in regions], theirs["boxes"]):
        yield "face boxes"
    # The package fits meshes only after its short-range detector, so ours get the same crops.
    crops = [Region(*crop) for crop in theirs["crops"][:4]]
    meshes = [mesh.points[:, :2] for crop in crops if (mesh := faces.fit(picture, crop))]
    if not all_match(meshes, theirs["meshes"]):
        yield "meshes"
    palms = hands.search(picture, whole)[:2]
    skeletons = [hand.points[:, :2] for palm in palms if (hand := hands.fit(picture, palm))]
    if not all_match(skeletons, theirs["hands"]):
        yield "hands"


def compare_landmarks(runtime, photos, reference):
    faces, hands = FaceModels(runtime), HandModels(runtime)
    agreed = 0
    for photo, theirs in zip(photos, reference, strict=True):
        if kinds := [*disagreements(faces, hands, photo, theirs)]:
            print(f"  {photo.parent.name}/{photo.name} differs in {', '.join(kinds)}")
        agreed += not kinds
    print(f"Agreement: {agreed} of {len(photos)} photos, {agreed / len(photos):.1%}")
    return agreed / len(photos) >= MIN_AGREEMENT


def compare_costs(runtime, scenes, reference_cpu_s):
    agent = VisionAgent(Sight(runtime), VisionSettings())
    play(agent, scenes["visitor signing"][0])  # The first run of a model sets it up.
    print(f"{'CPU time':18}{'ours':>9}{'mediapipe':>12}{'ratio':>7}{'of a core':>11}{'limit':>7}")
    for name, clips in scenes.items():
        start_s = time.process_time()
        for clip in clips:
            play(agent, clip)
        frames = sum(map(len, clips))
        ours_ms = (time.process_time() - start_s) * 1000 / frames
        theirs_ms = reference_cpu_s[name] * 1000 / frames
        share, limit = ours_ms / FRAME_MS, MAX_CORE_SHARE[name]
        costs = f"{ours_ms:6.1f} ms{theirs_ms:9.1f} ms{ours_ms / theirs_ms:7.2f}"
        print(f"{name:18}{costs}{share:11.1%}{limit:7.0%}")
        yield ours_ms < theirs_ms and share <= limit


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds vision/")
    parser.add_argument("--quick", action="store_true", help="one photo in 20, one clip a scene")
    arguments = parser.parse_args()
    folder = arguments.data.resolve() / "vision"
    runtime = Runtime(device="cpu")
    runtime.store.fetch(LANDMARKS)
    photos = sorted(folder.glob("*/*.jpg"))[:: 20 if arguments.quick else 1]
    scenes = load_scenes(folder, 1 if arguments.quick else None)
    reference = run_reference(reference_python(runtime.cache), photos, scenes)
    met = [
        compare_landmarks(runtime, photos, reference["photos"]),
        *compare_costs(runtime, scenes, reference["cpu_s"]),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
