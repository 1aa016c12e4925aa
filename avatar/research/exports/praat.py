"""Praat's TextGrid, in its long text form, with the same tiers as ELAN gets."""

from collections.abc import Iterator

from avatar.research.annotations import Annotation, without_overlap
from avatar.research.exports.base import TierExport


class TextGrid(TierExport):
    def _text(self, tiers: dict[str, list[Annotation]]) -> str:
        tiers = without_overlap(tiers)
        end_ms = max([1, self._annotator.end_ms, *(tier[-1].end_ms for tier in tiers.values())])
        lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
        lines += [*_span(0, end_ms), "tiers? <exists>", f"size = {len(tiers)}", "item []:"]
        for number, (name, annotations) in enumerate(tiers.items(), 1):
            lines.append(f"    item [{number}]:")
            lines += (f"        {line}" for line in _tier(name, annotations, end_ms))
        return "".join(f"{line}\n" for line in lines)


def _tier(name: str, annotations: list[Annotation], end_ms: int) -> Iterator[str]:
    intervals = [each for each in _intervals(annotations, end_ms) if each[0] < each[1]]
    yield from ('class = "IntervalTier"', f"name = {_quoted(name)}", *_span(0, end_ms))
    yield f"intervals: size = {len(intervals)}"
    for number, (from_ms, until_ms, text) in enumerate(intervals, 1):
        yield f"intervals [{number}]:"
        yield from (
            f"    {line}" for line in (*_span(from_ms, until_ms), f"text = {_quoted(text)}")
        )


def _intervals(annotations: list[Annotation], end_ms: int) -> Iterator[tuple[int, int, str]]:
    """They cover the whole tier, and no text means that nothing happened."""
    at_ms = 0
    for each in annotations:
        yield at_ms, each.start_ms, ""
        yield each.start_ms, each.end_ms, each.text or "..."
        at_ms = each.end_ms
    yield at_ms, end_ms, ""


def _span(start_ms: int, end_ms: int) -> tuple[str, str]:
    return f"xmin = {start_ms / 1000:.3f}", f"xmax = {end_ms / 1000:.3f}"


def _quoted(text: str) -> str:
    return '"{}"'.format(text.replace('"', '""'))
