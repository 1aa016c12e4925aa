"""Divides a reply between its own language and the kiosk's default."""

import re
from collections.abc import Iterator
from itertools import groupby

from bus.events import Reply


def stretches(reply: Reply) -> Iterator[tuple[str, str]]:
    """Each text with its language, "" for the default. No word is cut in two, or left out."""
    text = reply.text
    is_default = bytearray(len(text))
    for piece in filter(str.split, reply.untranslated):
        pattern = r"\s+".join(map(re.escape, piece.split()))
        for found in re.finditer(rf"(?<!\w){pattern}(?!\w)", text):
            is_default[found.start() : found.end()] = b"\1" * len(found[0])

    def language_of(word: re.Match[str]) -> str:
        return "" if any(is_default[word.start() : word.end()]) else reply.language

    for language, group in groupby(re.finditer(r"\S+", text), language_of):
        words = list(group)
        yield text[words[0].start() : words[-1].end()], language
