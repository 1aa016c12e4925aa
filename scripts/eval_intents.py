"""Scores the ladder on public intent sets, through the code of `avatar ask`. Exits 1 on a miss.

Each set becomes a kiosk whose ids say nothing about their rows.
"""

import argparse
import csv
import random
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path

from agents.nlp.matching.ladder import Ladder
from avatar.commands.ask import answer
from avatar.kiosk.folder import open_kiosk
from avatar.lineup import arbitrator, nlp
from models.embedding import ENGLISH
from models.runtime import Runtime
from scripts.targets import report
from tests.agents.voice.room import read_table

SMALL_KIOSKS = 5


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
        return [self.intents[row] for row in answer(self.agents, text)[0].answers]

    def best(self, text):
        """Before rejection, with its confidence."""
        match = Ladder(self.agent.knowledge, datetime.now()).match(text)
        return self.intents[match.answer], match.confidence


def shots(rows, count):
    return [row for row in rows if int(row["shot"]) <= count]


def clinc(desk, questions):
    known = [row for row in questions if row["intent"] != "oos"]
    best = [(row["intent"], *desk.best(row["text"])) for row in known]
    right = sum(intent == found for intent, found, _ in best)
    yield report("CLINC150, right before rejection", right, len(known), at_least=0.9)
    answers = [(row["intent"], desk.ask(row["text"])) for row in known]
    right = sum(found == [intent] for intent, found in answers)
    wrong = sum(found not in ([], [intent]) for intent, found in answers)
    yield report("  right at the default threshold", right, len(known), at_least=0.8)
    yield report("  wrong", wrong, len(known), at_most=0.06)
    split = sum(len(found) > 1 for _, found in answers)
    yield report("  split", split, len(known), at_most=0.03)
    others = [not desk.ask(row["text"]) for row in questions if row["intent"] == "oos"]
    yield report("  out of scope, no answer", sum(others), len(others), at_least=0.85)
    for low, high in ((0, 0.5), (0.5, 0.75), (0.75, 0.9), (0.9, 1.01)):
        band = [intent == found for intent, found, sure in best if low <= sure < high]
        report(f"  right, with a confidence from {low}", sum(band), len(band))


def joined(name, desk, rows):
    worded = [row for row in rows if row["joiners"] and "none" not in row["joiners"]]
    right = sum(desk.ask(row["text"]) == row["intents"].split("#") for row in worded)
    yield report(f"{name} joined by a word, the exact list", right, len(worded), at_least=0.7)
    single = [len(desk.ask(row["text"])) > 1 for row in rows if not row["joiners"]]
    yield report("  single ones split", sum(single), len(single), at_most=0.03)


def small_kiosks(train, questions, folder):
    tally = Counter()
    for seed in range(SMALL_KIOSKS):
        chosen = random.Random(seed).sample(sorted({row["intent"] for row in train}), 20)
        desk = Desk([row for row in shots(train, 5) if row["intent"] in chosen], folder)
        for row in questions:
            if row["intent"] in chosen:
                tally.update(known=1, right=desk.ask(row["text"]) == [row["intent"]])
            elif row["intent"] == "oos":
                tally.update(others=1, refused=not desk.ask(row["text"]))
    yield report("20 intents of 5 examples, right", tally["right"], tally["known"], at_least=0.9)
    report("  out of scope, no answer", tally["refused"], tally["others"])


def nlu_plus_plus(data, domain, folder):
    """Its labels are facets of one request, so each set of labels is taken as one row."""
    train, questions = (read_table(data / f"nlupp_{domain}_{s}.tsv") for s in ("train", "val"))
    desk = Desk([row | {"intent": row["intents"]} for row in train if row["intents"]], folder)
    tally = Counter()
    for row in questions:
        wanted = set(row["intents"].split("#")) - {""}
        found = {label for intent in desk.ask(row["text"]) for label in intent.split("#")}
        tally.update(hits=len(wanted & found), wanted=len(wanted), found=len(found))
    report(f"NLU++ {domain}, precision of labels", tally["hits"], tally["found"])
    report("  recall", tally["hits"], tally["wanted"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds intents/")
    data = parser.parse_args().data / "intents"
    train, questions = (read_table(data / f"clinc150_{part}.tsv") for part in ("train", "val"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        desk = Desk(shots(train, 10), folder)
        met = [*clinc(desk, questions)]
        met += joined("CLINC150", desk, read_table(data / "clinc150_joined_val.tsv"))
        met += small_kiosks(train, questions, folder)
        desk = Desk(shots(read_table(data / "snips_train.tsv"), 10), folder)
        met += joined("SNIPS", desk, read_table(data / "snips_joined_val.tsv"))
        for domain in ("banking", "hotels"):
            nlu_plus_plus(data, domain, folder)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
