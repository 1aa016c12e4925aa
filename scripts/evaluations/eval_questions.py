"""How the benchmarks' questions fare when each of three synthetic voices asks them.

Every agent but vision runs on the virtual clock, for the bundled museum. Each take begins at
another point of a frame, which is enough to change what a doubtful word is heard as.
"""

import argparse
import itertools
import sys
from collections import Counter

from agents.voice.frame import FRAME_MS
from scripts.benchmarks.questions import FOR_A_DOCUMENT, FOR_A_SKILL, QUESTIONS
from scripts.evaluations.eval_turns import SETTLE_MS, Lobby, replies
from tests.visitor import speak

VOICES = ("en_US-john-medium", "en_US-ljspeech-medium", "en_GB-cori-high")
KINDS = {"sheet": QUESTIONS, "skill": FOR_A_SKILL, "document": FOR_A_DOCUMENT}
LEAST_RIGHT = 0.98


def outcome(question, reply):
    if reply and (
        all(words in reply.text for words in question.holds)
        if question.holds
        else reply.answers == (question.answer,)
    ):
        return "right"
    return "wrong" if reply and (reply.answers or reply.level == "documents") else "not answered"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--takes", type=int, default=3)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    options = parser.parse_args()
    lobby, tallies = Lobby(None, 1), {kind: Counter() for kind in options.kinds}
    for kind, tally in tallies.items():
        for voice, question in itertools.product(VOICES, KINDS[kind]):
            sound = speak(question.text, voice=voice) / 2**15
            for take in range(options.takes):
                room = lobby.enter()
                room.start(sound, after_ms=take * FRAME_MS // options.takes)
                room.wait(len(sound) // 16 + SETTLE_MS)
                last = next(reversed(replies(room)), None)
                tally[result := outcome(question, last)] += 1
                if result != "right":
                    story = f"heard {room.words()!r}, said {last and last.text!r}"
                    print(f"  {result}: {question.text} ({voice}) {story}")
        print(f"{kind}: {dict(tally)}", flush=True)
    sheet = tallies.get("sheet", Counter())
    return sheet["wrong"] > 0 or sheet["right"] < LEAST_RIGHT * sheet.total()


if __name__ == "__main__":
    sys.exit(main())
