"""Scores the ladder on public questions, through the code of `avatar ask`. Exits 1 on a miss.

Each set becomes a kiosk whose ids say nothing about their rows.
"""

import argparse
import csv
import random
import statistics
import sys
import tempfile
from collections import defaultdict, namedtuple
from pathlib import Path

from avatar.commands.ask import answer
from avatar.factories import arbitrator, nlp
from avatar.kiosk.folder import open_kiosk
from models.embedding import ENGLISH
from models.runtime import Runtime
from scripts.targets import report
from tests.agents.voice.room import read_table

MIN_BAND = 20  # Fewer answers say too little about a confidence.
Heard = namedtuple("Heard", "answers asks confidence")


class Desk:
    def __init__(self, rows, folder):
        examples = defaultdict(list)
        for row in rows:
            examples[row["intent"]].append(row["text"])
        self.intents = {f"r{number}": intent for number, intent in enumerate(examples)}
        with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(["id", "questions", "answer"])
            for row, intent in self.intents.items():
                csv.writer(file).writerow([row, "|".join(examples[intent]), f"Answer {row}."])
        runtime = Runtime(device="cpu", cache=folder)
        runtime.store.fetch(ENGLISH)
        kiosk = open_kiosk(folder)
        self.agent = nlp.load(kiosk, runtime)
        self.agents = {"nlp": self.agent, "arbitrator": arbitrator.load(kiosk, runtime)}

    def ask(self, text):
        return self.hear(text).answers

    def hear(self, text):
        reply, proposal = answer(self.agents, text)
        answers, asks = (
            [self.intents[row] for row in rows] for rows in (reply.answers, reply.asks)
        )
        return Heard(answers, asks, proposal.certainty)


def shots(rows, count):
    return [row for row in rows if int(row["shot"]) <= count]


def score(name, desk, questions, *, right, wrong, offered, refused=0.0):
    """A question whose intent the desk lacks should get no answer."""
    heard = [(row["intent"], desk.hear(row["text"])) for row in questions]
    known = [(intent, each) for intent, each in heard if intent in desk.intents.values()]
    others = [each for intent, each in heard if intent not in desk.intents.values()]
    given = [(each.answers == [intent], each.confidence) for intent, each in heard if each.answers]
    hits = sum(is_right for is_right, _ in given)
    yield report(f"{name}, right", hits, len(known), at_least=right)
    yield report("  wrong, of all questions", len(given) - hits, len(heard), at_most=wrong)
    asked = sum(intent in each.asks for intent, each in known)
    yield report("  right or offered", hits + asked, len(known), at_least=offered)
    silent = sum(not each.answers for each in others)
    yield report("  out of scope, no answer", silent, len(others), at_least=refused)
    for low, high in ((0, 0.85), (0.85, 1.01)):
        band = [(is_right, sure) for is_right, sure in given if low <= sure < high]
        if len(band) >= MIN_BAND:
            sure = statistics.mean(each for _, each in band)
            limits = {"at_least": sure - 0.1, "at_most": min(sure + 0.1, 1)}
            hits = sum(is_right for is_right, _ in band)
            yield report(f"  right, at a mean confidence of {sure:.2f}", hits, len(band), **limits)


def faq(data, name, folder, **targets):
    train, questions = (
        [row | {"intent": row["label"]} for row in read_table(data / f"faq/{name}_{part}.tsv")]
        for part in ("train", "test")
    )
    yield from score(name, Desk(train, folder), questions, right=0.55, wrong=0.08, **targets)


def joined(name, desk, rows):
    worded = [row for row in rows if row["joiners"] and "none" not in row["joiners"]]
    right = sum(desk.ask(row["text"]) == row["intents"].split("#") for row in worded)
    yield report(f"{name} joined by a word, the exact list", right, len(worded), at_least=0.7)
    single = [len(desk.ask(row["text"])) > 1 for row in rows if not row["joiners"]]
    yield report("  single ones split", sum(single), len(single), at_most=0.03)


def small_kiosk(train, questions, folder):
    chosen = random.Random(0).sample(sorted({row["intent"] for row in train}), 20)
    desk = Desk([row for row in shots(train, 5) if row["intent"] in chosen], folder)
    asked = [row for row in questions if row["intent"] in (*chosen, "oos")]
    return score("20 intents of 5 examples", desk, asked, right=0.8, wrong=0.04, offered=0.88)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds faq/ and intents/")
    data = parser.parse_args().data
    intents = data / "intents"
    train, questions = (read_table(intents / f"clinc150_{part}.tsv") for part in ("train", "val"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        met = [*faq(data, "shop", folder, offered=0.72), *faq(data, "health", folder, offered=0.76)]
        desk = Desk(shots(train, 10), folder)
        met += score("CLINC150", desk, questions, right=0.8, wrong=0.04, offered=0.88, refused=0.9)
        met += joined("CLINC150", desk, read_table(intents / "clinc150_joined_val.tsv"))
        met += small_kiosk(train, questions, folder)
        desk = Desk(shots(read_table(intents / "snips_train.tsv"), 10), folder)
        met += joined("SNIPS", desk, read_table(intents / "snips_joined_val.tsv"))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
