"""Who spoke when: RTTM for diarisation tools, and WebVTT for players."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from avatar.research.annotations import Annotation
from avatar.research.exports.base import TierExport
from avatar.research.spurts import PAUSE_MS
from avatar.research.wording import printable

Tiers = dict[str, list[Annotation]]
_ENDING = re.compile(r" ?\((stopped|failed)\)$")  # The tier's note, which nobody said.


class Rttm(TierExport):
    def _text(self, tiers: Tiers) -> str:
        name = _field(self._replay.path.stem)
        return "".join(
            f"SPEAKER {name} 1 {each.start_ms / 1000:.3f} "
            f"{(each.end_ms - each.start_ms) / 1000:.3f} "
            f"<NA> <NA> {_field(each.speaker or 'unknown')} <NA> <NA>\n"
            for each in _with_avatar(_spurts(tiers), tiers)
        )


class WebVtt(TierExport):
    def _text(self, tiers: Tiers) -> str:
        cues = (
            f"{_clock(each.start_ms)} --> {_clock(each.end_ms)}\n{_voice(each)}\n"
            for each in _with_avatar(tiers.get("voice: words", []), tiers)
            if each.text.strip()
        )
        return "\n".join(["WEBVTT\n", *cues])


def _spurts(tiers: Tiers) -> list[Annotation]:
    """Voice in which words were heard, so no coughs. The briefest silences do not part it."""
    spurts: list[Annotation] = []
    last: dict[str, Annotation] = {}
    for each in _worded(tiers):
        before = last.get(each.speaker)
        if before and each.start_ms - before.end_ms < PAUSE_MS:
            before.end_ms = each.end_ms
        else:
            last[each.speaker] = replace(each)
            spurts.append(last[each.speaker])
    return spurts


def _worded(tiers: Tiers) -> Iterator[Annotation]:
    coming, begun = tiers.get("voice: words", [])[::-1], list[Annotation]()
    for each in tiers.get("voice: activity", []):
        while coming and coming[-1].start_ms < each.end_ms:
            begun.append(coming.pop())
        begun = [words for words in begun if words.end_ms > each.start_ms]
        if any(words.speaker == each.speaker and words.start_ms < each.end_ms for words in begun):
            yield each


def _with_avatar(voices: list[Annotation], tiers: Tiers) -> list[Annotation]:
    avatar = [
        replace(each, speaker="avatar", text=_ENDING.sub("", each.text))
        for each in tiers.get("speaker: speech", [])
    ]
    lasting = (each for each in voices + avatar if each.end_ms > each.start_ms)
    return sorted(lasting, key=lambda each: each.start_ms)


def _field(text: str) -> str:
    """Spaces part the fields of a line."""
    return "_".join(printable(text).split()) or "_"


def _voice(words: Annotation) -> str:
    text = html.escape(words.text, quote=False)
    return f"<v {html.escape(words.speaker, quote=False)}>{text}</v>" if words.speaker else text


def _clock(ms: int) -> str:
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
