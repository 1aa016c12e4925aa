"""Scores the vision agent on labelled photos, clips and head traces. Exits 1 on a missed target.

    python -m scripts.evaluations.eval_vision DATA [--misses]

Each photo is played to the real agent as a still video, so it meets every live threshold.
"""

import argparse
import csv
import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from agents.vision.agent import VisionAgent
from agents.vision.settings import VisionSettings
from agents.vision.sight import Sight
from bus.events import Presence
from models.runtime import Runtime
from models.vision.source import LANDMARKS
from scripts.targets import report
from tests.agents.vision.footage import clip, gestures, head_trace_gestures, play, still

PHOTO_MS = 1600
COMMANDS = {
    "thumbs_up": ("hagrid/like", "standing/up"),
    "thumbs_down": ("hagrid/dislike", "standing/down"),
    "open_palm": ("hagrid/palm", "hagrid/stop", "standing/palm", "counts/5-hand", "digits/asl_5"),
}
COUNTS = {
    "count 1": ("hagrid/one", "standing/take_off", "counts/1-hand", "digits/asl_1"),
    "count 2": (
        *("hagrid/peace", "hagrid/peace_inverted", "hagrid/two_up", "hagrid/two_up_inverted"),
        *("standing/closer", "counts/2-hand", "digits/asl_2"),
    ),
    "count 3": ("hagrid/three", "hagrid/three2", "counts/3-hand", "digits/asl_3"),
    "count 4": ("hagrid/four", "counts/4-hand", "digits/asl_4"),
}
TRACES = {"nodding": {"nod"}, "turning": {"shake"}, "stationary": set()}


def names(events):
    return [f"count {g.count}" if g.count else g.gesture for g in gestures(events)]


def score_photos(agent, folder, show_misses):
    seen = defaultdict(dict)  # By kind of photo, then by file.
    with (folder / "labels.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["file"].endswith(".jpg"):
                kind = f"{Path(row['file']).parent}/{row['label']}"
                photo = cv2.imread(folder / row["file"])
                seen[kind][row["file"]] = names(play(agent, still(photo, PHOTO_MS)))

    def count(kinds_by_answer, is_hit, is_miss):
        results = [
            (file, found, is_hit(answer, found))
            for answer, kinds in kinds_by_answer.items()
            for kind in kinds
            for file, found in seen[kind].items()
        ]
        for file, found, hit in results:
            if show_misses and hit == is_miss:
                print(f"    {file}: {found}")
        return sum(hit for *_, hit in results), len(results)

    def right(kinds_by_answer):
        return count(kinds_by_answer, lambda answer, found: found == [answer], is_miss=False)

    def fired(kinds):
        return count({None: kinds}, lambda _, found: bool({*found} & {*COMMANDS}), is_miss=True)

    # Four fingers and an open palm differ only by the thumb, so "four" is not held against it.
    aside = {kind for kinds in (*COMMANDS.values(), COUNTS["count 4"]) for kind in kinds}
    others = [kind for kind in seen if kind not in aside | {"empty/empty"}]
    for name, kinds in COMMANDS.items():
        yield report(name, *right({name: kinds}), at_least=0.85)
        yield report("  on HaGRID alone", *right({name: hagrid(kinds)}), at_least=0.85)
    yield report("any of those on other poses", *fired(others), at_most=0.03)
    yield report("  on HaGRID alone", *fired(hagrid(others)), at_most=0.03)
    yield report("finger counts", *right(COUNTS), at_least=0.85)
    empty = seen["empty/empty"].values()
    yield report("empty rooms with a gesture", sum(map(bool, empty)), len(empty), at_most=0)


def hagrid(kinds):
    return [kind for kind in kinds if kind.startswith("hagrid/")]


def score_traces(folder):
    traces = np.load(folder / "head" / "landmarks.npz")
    for label, answer in TRACES.items():
        pieces = np.array_split(traces[label], 10)
        right = sum({g.gesture for g in head_trace_gestures(rows)} == answer for rows in pieces)
        yield report(f"pieces of the {label} trace", right, len(pieces), at_least=0.9)


def score_clips(agent, folder):
    talking = [play(agent, clip(path)) for path in sorted(folder.glob("talking/*.mpg"))]
    gesturing = sum(bool(names(events)) for events in talking)
    yield report("talking clips with a gesture", gesturing, len(talking), at_most=0)
    quick = sum(any(p.engaged and p.end_ms < 1000 for p in presence(e)) for e in talking)
    yield report("talking clips engaged within 1 s", quick, len(talking), at_least=1)
    signing = [names(play(agent, clip(path))) for path in sorted(folder.glob("signing/*"))]
    waving = sum("wave" in found for found in signing)
    yield report("signing clips with a wave", waving, len(signing), at_most=0)
    pair = play(agent, clip(folder / "scenes" / "two-people-head-pose.gif"))
    two = max(event.people for event in presence(pair)) == 2
    yield report("two people in the two-person clip", two, 1, at_least=1)


def presence(events):
    return [event for event in events if isinstance(event, Presence)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="the folder that holds vision/")
    parser.add_argument("--misses", action="store_true", help="name each photo judged wrongly")
    arguments = parser.parse_args()
    folder = arguments.data / "vision"
    runtime = Runtime(device="cpu")
    runtime.store.fetch(LANDMARKS)
    agent = VisionAgent(Sight(runtime), VisionSettings())
    met = [
        *score_traces(folder),
        *score_clips(agent, folder),
        *score_photos(agent, folder, arguments.misses),
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
