"""Word error rate of the voice agent, against stock faster-whisper on the same clips.

Ours hears each clip as a stream, expecting a kiosk's words. Stock gets the whole clip, and its own
defaults: a 30 s window and a beam of 5. The coffee orders have no transcripts, so there the figure
is the share of slots missed.
"""

import argparse
import json
import re
import time
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import Path

from agents.voice.agent import VoiceAgent
from agents.voice.settings import VoiceSettings
from avatar.factories import voice
from avatar.kiosk.content import read_content, with_skills
from avatar.kiosk.folder import open_kiosk
from avatar.kiosk.skills import read_skills
from models.runtime import Runtime
from models.whisper.sources import whisper_model
from scripts.benchmarks.stock_whisper import stock_whisper
from tests.agents.voice.room import Room, read_clip, read_labels

SETTINGS = VoiceSettings(threads=1)
RUNTIME = Runtime(device="cpu")
UNITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
DIGITS = {word: str(n) for n, word in [*enumerate(UNITS), *enumerate(TENS, 2)]}
DIGITS |= {"twelve": "1 2", "sixteen": "1 6", "hundred": "", "thousand": "", "mister": "mr"}


def words(text):
    """Without case or punctuation, and with numbers digit by digit however they were written."""
    found = re.findall(r"\d|[^\W\d]+", text.lower())
    return " ".join(DIGITS.get(word, word) for word in found).split()


def edits(said, heard):
    row = list(range(len(heard) + 1))
    for word in said:
        diagonal, row[0] = row[0], row[0] + 1
        for i, other in enumerate(heard, 1):
            diagonal, row[i] = row[i], min(row[i] + 1, row[i - 1] + 1, diagonal + (word != other))
    return row[-1]


def errors(label, text):
    """How many there are, and of how many."""
    if label["transcript"]:
        said = words(label["transcript"])
        return edits(said, words(text)), len(said)
    slots = json.loads(label["slots"]).values()
    return sum("".join(words(slot)) not in "".join(words(text)) for slot in slots), len(slots)


@cache
def our_agent(language, folder):
    RUNTIME.store.fetch(whisper_model(SETTINGS.model))
    agent = VoiceAgent(RUNTIME, SETTINGS, language)
    kiosk = open_kiosk(folder) if folder else open_kiosk()
    voice.reload(agent, kiosk, with_skills(read_content(kiosk), read_skills(kiosk.folder)))
    return agent


def ours(clip, language, kiosk=None):
    room = Room({"voice": our_agent(language, kiosk)})
    room.hear(clip, then_ms=2000)
    return room.words()


@cache
def stock_model():
    from faster_whisper import WhisperModel

    folder = str(RUNTIME.store.fetch(stock_whisper(SETTINGS.model)))
    return WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=SETTINGS.threads)


def stock(clip, language):
    segments, _ = stock_model().transcribe(clip, language=language)
    return "".join(segment.text for segment in segments)


def report(totals):
    print(f"{'set':10}{'words':>7}{'ours %':>9}{'stock %':>9}{'CPU ratio':>11}")
    for name, total in totals.items():
        rates = "".join(f"{100 * total[who] / total['of']:9.1f}" for who in ("ours", "stock"))
        print(f"{name:10}{total['of']:7}{rates}{total['ours_s'] / total['stock_s']:11.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds speech/")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth clip")
    parser.add_argument("--verbose", action="store_true", help="print what each one heard")
    parser.add_argument("--kiosk", type=Path, help="whose words to expect, if not the museum's")
    arguments = parser.parse_args()
    totals = defaultdict(Counter)
    for label in read_labels(arguments.data / "speech")[:: arguments.every]:
        clip = read_clip(arguments.data / "speech" / label["file"])
        total = Counter()
        for who, transcribe in {
            "ours": partial(ours, kiosk=arguments.kiosk),
            "stock": stock,
        }.items():
            started_s = time.process_time()
            text = transcribe(clip, label["language"])
            total[f"{who}_s"] = time.process_time() - started_s
            total[who], total["of"] = errors(label, text)
            if arguments.verbose:
                print(f"{label['file']} {who} {total[who]}: {text}", flush=True)
        totals[label["set"] if label["language"] == "en" else label["language"]].update(total)
        if label["transcript"]:
            totals["all words"].update(total)
    report(dict(sorted(totals.items(), key=lambda item: item[0] == "all words")))


if __name__ == "__main__":
    main()
