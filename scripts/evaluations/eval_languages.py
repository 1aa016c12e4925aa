"""Whether the museum takes the language of a visitor's first words, and keeps English for English.

Voice, nlp and the arbitrator run on the virtual clock, and each clip is a new visitor. A clip is
right if the visit ends up in its language and never was in a third. An English clip or a noise has
switched if the visit ever left English. Noisy clips are the short English ones again, in turn in a
kitchen and in a hall with babble.
"""

import argparse
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from agents.voice.frame import SAMPLES_PER_MS
from avatar.factories import recipe
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import open_kiosk
from bus.events import Decision, Status
from models.runtime import Runtime
from models.whisper.recogniser import Recogniser
from scripts.evaluations.eval_orders import mixed
from scripts.targets import report
from tests.agents.voice.room import Room, read_clip, read_labels

NOISE_SAMPLES = 8000 * SAMPLES_PER_MS
SPARE = 2000 * SAMPLES_PER_MS  # Of the noise that `mixed` puts on each side.
FIRST_REQUEST = ("languages, fr", "fleurs", "languages, en")


def clips(data):
    """Each with its set, name and language."""
    short = []
    for folder in (data / "languages", data / "speech"):
        for label in read_labels(folder):
            name, language = label["file"], label["language"]
            kind = label.get("set") or f"languages, {language}"
            clip = read_clip(folder / name)
            yield kind, name, language, clip
            if language == "en" and name.startswith(("en_", "accent_", "command_")):
                short.append((name, clip))
    for number, (name, clip) in enumerate(short):
        sound = mixed(data, clip, number, ("kitchen", "hall")[number % 2])
        yield "noisy", name, "en", sound[SPARE:-SPARE]
    for label in read_labels(data / "noise"):
        yield (
            "noise",
            label["file"],
            "en",
            read_clip(data / "noise" / label["file"])[:NOISE_SAMPLES],
        )


def load_agents():
    kiosk, runtime = open_kiosk(), Runtime(device="cpu")
    agents = {"gateway": PresenterAgent()}
    for name in ("voice", "nlp", "arbitrator"):
        for model in recipe(name).models(kiosk):
            runtime.store.fetch(model)
        agents[name] = recipe(name).load(kiosk, runtime)
    return agents


def time_detection():
    """A list that gains the processor milliseconds of every detection from now on."""
    spent_ms, detect = [], Recogniser.languages

    def timed(*arguments):
        started_s = time.process_time()
        chances = detect(*arguments)
        spent_ms.append(1000 * (time.process_time() - started_s))
        return chances

    Recogniser.languages = timed
    return spent_ms


def visit(agents, clip):
    """The languages that it was in, in order, and its final transcripts."""
    room = Room(agents, chunk_ms=64)
    room.driver.publish(Status(down=("speaker",)))
    room.wait(300)
    room.hear(clip, then_ms=1800)
    return ["en", *(each.language or "en" for each in room.of(Decision))], room.finals()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds languages/ and speech/")
    parser.add_argument("--sets", nargs="+", help="only the sets whose names begin so")
    arguments = parser.parse_args()
    agents, spent_ms = load_agents(), time_detection()
    right, english_ms, read_otherwise = defaultdict(list), [], 0
    for kind, name, language, clip in clips(arguments.data):
        if arguments.sets and not kind.startswith(tuple(arguments.sets)):
            continue
        spent_ms.clear()
        were, finals = visit(agents, clip)
        right[kind].append(were[-1] == language and {*were} <= {"en", language})
        if language == "en":
            english_ms += spent_ms[-1:]  # A reply waits only for the last reading.
            read_otherwise += any(each.language != "en" for each in finals)
        if not right[kind][-1]:
            heard = [(each.text, each.language, each.language_chance) for each in finals]
            print(f"  {kind} {name}: {' > '.join(dict.fromkeys(were))}, {heard}", flush=True)
    for kind, each in right.items():
        report(f"{kind}: right", sum(each), len(each))
    first = [each for kind in FIRST_REQUEST for each in right[kind]]
    english = [each for kind in right if kind not in FIRST_REQUEST[:2] for each in right[kind]]
    met = []
    if first:
        met.append(report("Right from the first request", sum(first), len(first), at_least=0.9))
    if english:
        switched = english.count(False)
        met.append(report("English or noise: switched", switched, len(english), at_most=0.01))
        report("English or noise: read in another language", read_otherwise, len(english))
    if english_ms:
        median, slow = np.percentile(english_ms, (50, 95))
        print(f"Detection on English: median {median:.0f} ms of CPU, 95th percentile {slow:.0f}")
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
