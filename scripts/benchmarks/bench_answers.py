"""The time of an answer with 150 rows, and of starting and reloading a large sheet."""

import argparse
import csv
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

from agents.nlp.matching.ladder import Ladder
from avatar.factories import nlp
from avatar.kiosk.content import read_whole_content
from avatar.kiosk.folder import open_kiosk
from models.runtime import Runtime
from scripts.evaluations.eval_intents import Desk, shots
from tests.agents.voice.room import read_table

MOST_LADDER_MS = 15
MOST_RELOAD_S = 2
RELOADED_ROWS = 5000


def ladder_ms(agent, texts):
    took_ms = []
    for text in texts:
        started_s = time.perf_counter()
        Ladder(agent.knowledge, datetime.now()).plan(text)
        took_ms.append(1000 * (time.perf_counter() - started_s))
    return np.percentile(took_ms, [50, 95])


def large_sheet(texts, size, examples, folder):
    """Starts with nothing cached, then edits one row. Returns the time of the reload."""

    def write(first):
        with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
            sheet = csv.writer(file)
            sheet.writerows([("id", "questions", "answer"), ("r0", first, "Here.")])
            for row in range(1, size):
                asked = (texts[(row * examples + step) % len(texts)] for step in range(examples))
                questions = "|".join(f"{text} in hall {row}" for text in asked)
                sheet.writerow((f"r{row}", questions, f"It is in hall {row}."))

    write("Where am I?")
    started_s = time.perf_counter()
    agent = nlp.load(open_kiosk(folder), Runtime(device="cpu", cache=folder))
    start_s = time.perf_counter() - started_s
    write("What is this place?")
    started_s, kiosk = time.perf_counter(), open_kiosk(folder)
    nlp.reload(agent, kiosk, read_whole_content(kiosk, agent.knowledge.cache))
    reload_s = time.perf_counter() - started_s
    p50, _ = ladder_ms(agent, texts[::50])
    print(f"{size} rows: first start {start_s:.0f} s, reload {reload_s:.1f} s, answer {p50:.0f} ms")
    return reload_s


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/")
    parser.add_argument("--rows", type=int, nargs="*", default=[RELOADED_ROWS])
    parser.add_argument("--examples", type=int, default=3, help="in each row of those sheets")
    options = parser.parse_args()
    data, met = options.data / "intents", True
    train = read_table(data / "clinc150_train.tsv")
    with tempfile.TemporaryDirectory() as name:
        desk = Desk(shots(train, 10), Path(name))
        for kind, file in (("single", "clinc150_val.tsv"), ("joined", "clinc150_joined_val.tsv")):
            p50, p95 = ladder_ms(desk.agent, [row["text"] for row in read_table(data / file)[::6]])
            print(f"150 rows, {kind} requests: p50 {p50:.1f} ms, p95 {p95:.1f} ms")
            met &= p50 < MOST_LADDER_MS
        for size in options.rows:
            took_s = large_sheet([row["text"] for row in train], size, options.examples, Path(name))
            met &= size > RELOADED_ROWS or took_s < MOST_RELOAD_S
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
