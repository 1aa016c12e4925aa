"""Scores answers from documents, through the code of `avatar ask`. Exits 1 on a miss."""

import argparse
import csv
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from avatar.commands.ask import answer
from avatar.factories import arbitrator, nlp
from avatar.kiosk.folder import open_kiosk
from models.runtime import Runtime
from scripts.targets import report

ROOT = Path(__file__).parents[2]
SHEET = "id,questions,answer\ntoilets,Where are the toilets?,By the lifts.\n"
MAX_WORDS = 45
MAX_MS = 150
MIN_BAND = 20  # Fewer answers say too little about a confidence.


@dataclass(frozen=True)
class Outcome:
    is_covered: bool
    said: str  # Empty for a refusal or a question back.
    is_right: bool
    confidence: float
    cpu_ms: float


def read_questions(file):
    with file.open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [(row["question"], json.loads(row["answers"])) for row in rows]


def outcomes(documents, questions, folder, settings=""):
    shutil.copytree(documents, folder / "documents", copy_function=shutil.copyfile)
    (folder / "answers.csv").write_text(SHEET)
    (folder / "kiosk.toml").write_text(settings)
    kiosk, runtime = open_kiosk(folder), Runtime(device="cpu", cache=folder / "cache")
    for model in nlp.models(kiosk):
        runtime.store.fetch(model)
    agents = {"nlp": nlp.load(kiosk, runtime), "arbitrator": arbitrator.load(kiosk, runtime)}
    for question, wanted in questions:
        start = time.process_time()
        reply, proposal = answer(agents, question)
        cpu_ms = 1000 * (time.process_time() - start)
        said = reply.text if (reply.level == "documents" or reply.answers) else ""
        said = "" if reply.asks else said
        is_right = any(each.casefold() in said.casefold() for each in wanted)
        yield Outcome(bool(wanted), said, is_right, proposal.certainty, cpu_ms)


def score(name, results, least_right=0.72):
    covered = [each for each in results if each.is_covered]
    right = sum(each.is_right for each in covered)
    yield report(f"{name}, right", right, len(covered), at_least=least_right)
    wrong = sum(bool(each.said) for each in covered) - right
    yield report("  wrong", wrong, len(covered), at_most=0.1)
    refused = [not each.said for each in results if not each.is_covered]
    yield report("  not covered, no answer", sum(refused), len(refused), at_least=0.8)
    given = [each for each in results if each.said]
    for low, high in ((0, 0.75), (0.75, 0.9), (0.9, 1.01)):
        band = [each for each in given if low <= each.confidence < high]
        if len(band) >= MIN_BAND:
            sure = statistics.mean(each.confidence for each in band)
            hits = sum(each.is_right for each in band)
            limits = {"at_least": sure - 0.1, "at_most": sure + 0.1}
            yield report(f"  right, at a mean confidence of {sure:.2f}", hits, len(band), **limits)
    words = statistics.median([len(each.said.split()) for each in given] or [0])
    cpu_ms = statistics.quantiles((each.cpu_ms for each in results), n=20)[-1]
    for label, value, most in (("median words", words, MAX_WORDS), ("CPU ms, p95", cpu_ms, MAX_MS)):
        print(f"  {label:42}{value:5.0f}{'':18}at most {most}{'  MISSED' * (value > most)}")
        yield value <= most


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds documents/")
    parser.add_argument("--sample", type=int, metavar="N", help="ask only N of its questions")
    arguments = parser.parse_args()
    data = arguments.data / "documents"
    questions = read_questions(data / "questions.tsv")
    if arguments.sample:
        questions = random.Random(0).sample(questions, min(arguments.sample, len(questions)))
    rules = read_questions(ROOT / "tests/agents/nlp/house_rules.tsv")
    met = []
    for name, documents, asked in (
        ("Articles", data / "articles", questions),
        ("House rules", ROOT / "configs/museum/documents", rules),
    ):
        with tempfile.TemporaryDirectory() as folder:
            met += score(name, [*outcomes(documents, asked, Path(folder))])
    german = read_questions(ROOT / "tests/agents/nlp/house_rules_de.tsv")  # Model-made.
    with tempfile.TemporaryDirectory() as folder:
        documents, settings = ROOT / "configs/museum/documents", 'languages = ["en", "de"]'
        results = [*outcomes(documents, german, Path(folder), settings)]
        met += score("House rules in German", results, least_right=0)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
