"""Cuts a text into the sentences that are synthesised and cached one by one."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from agents.speaker.reading.reader import TextReader
from languages.prose import sentence_ends

# The wait for a sentence's first sound, and the memory it takes, grow with its length.
LONGEST_CHARS = 160
_SHORTEST_CLAUSE_CHARS = 30
_SHORTEST_OPENING_CHARS = 15  # About a second of speech, in which the rest is begun.
_CHARS_A_DIGIT = 7  # About what a digit takes, written out.
_CLAUSE_ENDS = (",", ";", ":")
_FULL_STOP_MS = 200  # On top of the tenth of a second that a voice leaves by itself.


@dataclass(frozen=True)
class Sentence:
    written: tuple[str, ...]
    spoken: tuple[str, ...]  # What to say for each written word: any number of words, or none.

    @property
    def pause_ms(self) -> int:
        return _FULL_STOP_MS if _ends_sentence("".join(self.spoken)) else 0


@dataclass(frozen=True)
class Line:
    sentence: Sentence
    language: str = ""  # Empty for the kiosk's default.


def sentences(text: str, reader: TextReader | None) -> list[Sentence]:
    """Together they hold every item of `text.split()`, in order. A caption needs no reader."""
    written = text.split()
    spoken = [word[:LONGEST_CHARS] for word in (reader.read(text) if reader else written)]
    line_ends = set(itertools.accumulate(len(line.split()) for line in text.splitlines()))
    for last in (end - 1 for end in line_ends - {0, len(written)}):
        if spoken[last][-1:].isalnum() and not spoken[last + 1][:1].islower():
            spoken[last] += "."  # A heading or an item of a list, rather than a wrapped line.
    ends = set(sentence_ends(" ".join(spoken), has_abbreviations=reader is None))
    result = []
    start = 0
    for stop, place in enumerate(itertools.accumulate(len(word) + 1 for word in spoken), 1):
        if stop == len(written) or place - 1 in ends:
            for end in _cuts(spoken, start, stop):
                result.append(Sentence(tuple(written[start:end]), tuple(spoken[start:end])))
                start = end
    return result


def opening_and_rest(sentence: Sentence) -> list[Sentence]:
    """Cuts it after its first clause, if both parts are long enough to gain by that."""
    written, spoken = sentence.written, sentence.spoken
    for end in range(1, len(spoken)):
        shorter = min(len(" ".join(spoken[:end])), len(" ".join(spoken[end:])))
        if spoken[end - 1].endswith(_CLAUSE_ENDS) and shorter >= _SHORTEST_OPENING_CHARS:
            return [Sentence(written[:end], spoken[:end]), Sentence(written[end:], spoken[end:])]
    return [sentence]


def _ends_sentence(spoken: str) -> bool:
    return spoken.rstrip("\"'\u201d\u2019», ").endswith((".", "!", "?", "…"))


def _cuts(spoken: Sequence[str], start: int, stop: int) -> Iterator[int]:
    """Where the parts of a sentence end. A long one is cut after a clause, if it has one."""
    chars = 0
    clause: tuple[int, int] | None = None  # The latest: where it ends, and the length up to there.
    for index in range(start, stop):
        word = spoken[index]
        size = len(word) + 1 + (_CHARS_A_DIGIT - 1) * len(re.findall(r"\d", word))
        if chars and chars + size > LONGEST_CHARS:
            end, chars_cut = clause or (index, chars)
            yield end
            chars, clause = chars - chars_cut, None
        chars += size
        if word.endswith(_CLAUSE_ENDS) and chars >= _SHORTEST_CLAUSE_CHARS:
            clause = index + 1, chars
    yield stop
