"""The time of the ladder with 150 intents, and of loading ten times the content from cache."""

import argparse
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

from agents.nlp.matching.ladder import Ladder
from avatar.kiosk.folder import open_kiosk
from avatar.lineup import nlp
from models.runtime import Runtime
from scripts.eval_intents import Desk, shots
from tests.agents.voice.room import read_table

MOST_LADDER_MS = 15
MOST_LOAD_S = 3
PASSAGES = 3000


def ladder_ms(desk, rows):
    took_ms = []
    for row in rows:
        started_s = time.perf_counter()
        Ladder(desk.agent.knowledge, datetime.now()).plan(row["text"])
        took_ms.append(1000 * (time.perf_counter() - started_s))
    return np.percentile(took_ms, [50, 95])


def load_s(train, folder):
    """1,500 answers of 10 examples, all different, and passages of five sentences."""
    texts = [row["text"] for row in train]
    (folder / "documents").mkdir()
    passages = (". ".join(texts[at - step] for step in range(5)) for at in range(PASSAGES))
    (folder / "documents" / "all.txt").write_text("\n\n".join(each[:390] for each in passages))
    rows = [
        {"intent": f"{row['intent']} {hall}", "text": f"{row['text']} in hall {hall}"}
        for hall in range(10)
        for row in shots(train, 10)
    ]
    Desk(rows, folder)
    started_s = time.perf_counter()
    content = nlp.load(open_kiosk(folder), Runtime(device="cpu", cache=folder)).knowledge.content
    took_s = time.perf_counter() - started_s
    print(f"{len(content.rows)} answers, {len(content.passages)} passages, cached: {took_s:.2f} s")
    return took_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/")
    data = parser.parse_args().data / "intents"
    train, met = read_table(data / "clinc150_train.tsv"), True
    with tempfile.TemporaryDirectory() as name:
        desk = Desk(shots(train, 10), Path(name))
        for kind, file in (("single", "clinc150_val.tsv"), ("joined", "clinc150_joined_val.tsv")):
            p50, p95 = ladder_ms(desk, read_table(data / file)[::3])
            print(f"The ladder, {kind} requests: p50 {p50:.1f} ms, p95 {p95:.1f} ms")
            met &= p50 < MOST_LADDER_MS
        met &= load_s(train, Path(name)) < MOST_LOAD_S
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
