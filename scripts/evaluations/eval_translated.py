"""Asks the same requests in English and German of a kiosk with English examples. Exits 1 on a miss.

Each of several kiosks draws its five examples an intent by chance, and is asked all the others.
"""

import argparse
import csv
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from avatar.commands.ask import answer
from scripts.targets import report
from tests.agents.nlp.desk import load_agents
from tests.agents.voice.room import read_table

EXAMPLES = 5


def kiosk(folder, examples, languages):
    (folder / "kiosk.toml").write_text(f"languages = {languages}")
    with (folder / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [[name, "|".join(texts), f"Answer {name}."] for name, texts in examples.items()]
        csv.writer(file).writerows([["id", "questions", "answer"], *rows])
    return load_agents(folder, folder / "cache")


def trial(requests, seed, folder):
    """Counts outcomes by setup. An intent with too few requests is out of scope."""
    by_intent = defaultdict(list)
    for row in random.Random(seed).sample(requests, len(requests)):
        by_intent[row["intent"]].append(row)
    examples, asked = {}, []
    for number, rows in enumerate(by_intent.values()):
        name = f"r{number}" if len(rows) > EXAMPLES else None
        if name:
            examples[name] = [row["en"] for row in rows[:EXAMPLES]]
        asked += [(name, row) for row in rows[EXAMPLES if name else 0 :]]
    counts = Counter(asked=len(asked))
    for setups, languages in ((["alone"], ["en"]), (["en", "de"], ["en", "fr", "de", "es"])):
        agents = kiosk(folder, examples, languages)
        for setup in setups:
            language = "de" if setup == "de" else "en"
            for name, row in asked:
                reply, _ = answer(agents, row[language])
                counts[setup, "right"] += reply.answers == (name,)
                counts[setup, "wrong"] += reply.answers not in ((), (name,))
                counts[setup, "offered"] += name in reply.asks
                counts[setup, "language"] += (reply.language or "en") == language
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds languages/")
    parser.add_argument("--kiosks", type=int, default=3)
    args = parser.parse_args()
    requests = read_table(args.data / "languages/requests.tsv")
    with tempfile.TemporaryDirectory() as folder:
        got = sum((trial(requests, seed, Path(folder)) for seed in range(args.kiosks)), Counter())
    total = got["asked"]

    def share(setup, outcome):
        return got[setup, outcome] / total

    limits = {
        ("en", "right"): {"at_least": share("alone", "right") - 0.005},
        ("en", "language"): {"at_least": 0.99},
        ("de", "right"): {"at_least": 0.9 * share("en", "right")},
        ("de", "wrong"): {"at_most": share("en", "wrong")},
        ("de", "language"): {"at_least": 0.9},
    }
    names = {"alone": "English, one language", "en": "English, four", "de": "German, four"}
    met = [
        report(f"{name}: {each}", got[setup, each], total, **limits.get((setup, each), {}))
        for setup, name in names.items()
        for each in ("right", "wrong", "offered", "language")
    ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
