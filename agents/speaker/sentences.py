"""Cuts a text into the sentences that are synthesised and cached one by one."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Sentence:
    written: tuple[str, ...]
    spoken: tuple[str, ...]  # What to say for each written word: any number of words, or none.


def sentences(text: str, language: str, pronounce: dict[str, str]) -> list[Sentence]:
    result = []
    words: list[str] = []
    for word in text.split():
        words.append(word)
        if word[-1] in ".!?" or len(words) > 30:
            result.append(Sentence(tuple(words), tuple(words)))
            words = []
    return [*result, Sentence(tuple(words), tuple(words))] if words else result
