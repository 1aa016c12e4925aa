"""A comparison as one page, with no script and nothing to fetch."""

from collections.abc import Callable
from html import escape
from pathlib import Path
from string import Template

from avatar.research.study.paired import MEASURES, Comparison, ComparisonRow

_PAGE = Path(__file__).with_name("plots.html")
_MARGIN = 4  # Percent of a plot's width, on each side.
_STACK = 7  # Equal differences are piled this high.

Scale = Callable[[float], float]


def page(comparison: Comparison, names: tuple[str, str], cautions: list[str]) -> str:
    changed, same, unknown = [], [], []
    for row in comparison.rows():
        pairs = comparison.pairs(row.measure)
        if any(a != b for a, b in pairs):
            changed.append(_figure(row, pairs))
        elif pairs:
            same.append(f"{MEASURES[row.measure]}: {_amount(row.mean_a or 0, row.measure)}")
        else:
            unknown.append(MEASURES[row.measure])
    return Template(_PAGE.read_text("utf-8")).substitute(
        a=escape(names[0]),
        b=escape(names[1]),
        files=comparison.files,
        cautions=_section("What this can and cannot say", cautions),
        figures="".join(changed) or "<p>No measure differs in any pair.</p>",
        same=_section("The same in every pair, with the mean for a file", same),
        unknown=_section("Not compared, as a side has no value", unknown),
    )


def _section(title: str, items: list[str]) -> str:
    listed = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<section><h2>{title}</h2><ul>{listed}</ul></section>" if items else ""


def _figure(row: ComparisonRow, pairs: list[tuple[float, float]]) -> str:
    def amount(value: float | None, sign: str = "") -> str:
        return _amount(value or 0, row.measure, sign)

    if row.low is not None:
        interval = f"95% interval {amount(row.low, '+')} to {amount(row.high, '+')}"
    else:
        interval = "no interval: " + ("one pair" if row.pairs == 1 else "all pairs differ alike")
    return (
        f"<figure><h2>{escape(MEASURES[row.measure])}</h2>"
        f"<p><b>{amount(row.difference, '+')}</b> <span>{interval}</span></p>"
        f"<h3>Each pair. Means: A {amount(row.mean_a)}, B {amount(row.mean_b)}</h3>"
        f"{_slopes(row, pairs)}<h3>B minus A, n = {row.pairs}</h3>{_differences(row, pairs)}"
        "</figure>"
    )


def _slopes(row: ComparisonRow, pairs: list[tuple[float, float]]) -> str:
    ends = 0, max(max(pair) for pair in pairs)
    x = _scale(min(0, *(min(pair) for pair in pairs)), ends[1])
    marks = [
        f'<line class="pair" x1="{a}%" x2="{b}%" y1="14" y2="62"/>'
        f'<circle class="a" cx="{a}%" cy="14" r="4"/><circle class="b" cx="{b}%" cy="62" r="4"/>'
        for a, b in sorted({(x(a), x(b)) for a, b in pairs})
    ]
    sides = '<text x="-12" y="18">A</text><text x="-12" y="66">B</text>'
    return _plot("Each pair, from A to B", [sides, *marks], x, ends, row.measure)


def _differences(row: ComparisonRow, pairs: list[tuple[float, float]]) -> str:
    differences = sorted(b - a for a, b in pairs)
    reach = max(map(abs, (*differences, row.low or 0, row.high or 0)))
    x = _scale(-reach, reach)
    marks = ['<line class="zero" x1="50%" x2="50%" y1="0" y2="74"/>']
    piles: dict[int, int] = {}
    for at in map(x, differences):
        piles[round(at / 2)] = height = piles.get(round(at / 2), 0) + 1
        if height <= _STACK:
            marks.append(f'<circle class="b" cx="{at}%" cy="{54 - 7 * height}" r="3"/>')
    if row.low is not None and row.high is not None:
        marks.append(f'<line class="span" x1="{x(row.low)}%" x2="{x(row.high)}%" y1="62" y2="62"/>')
    marks.append(f'<circle cx="{x(row.difference or 0)}%" cy="62" r="5"/>')
    title = "The differences, their mean and its interval"
    return _plot(title, marks, x, (-reach, 0, reach), row.measure)


def _plot(title: str, marks: list[str], x: Scale, ticks: tuple[float, ...], measure: str) -> str:
    axis = [f'<line class="axis" x1="{_MARGIN}%" x2="{100 - _MARGIN}%" y1="74" y2="74"/>']
    for tick in ticks:
        anchor = "start" if x(tick) < 25 else "end" if x(tick) > 75 else "middle"
        axis.append(
            f'<line class="axis" x1="{x(tick)}%" x2="{x(tick)}%" y1="74" y2="78"/>'
            f'<text x="{x(tick)}%" y="91" text-anchor="{anchor}">{_amount(tick, measure)}</text>'
        )
    return f'<svg role="img" aria-label="{title}">{"".join(axis + marks)}</svg>'


def _scale(low: float, high: float) -> Scale:
    width = 100 - 2 * _MARGIN
    return lambda value: round(_MARGIN + width * (value - low) / (high - low or 1), 1)


def _amount(value: float, measure: str, sign: str = "") -> str:
    digits, unit = (0, "\N{NO-BREAK SPACE}ms") if measure.endswith("_ms") else (2, "")
    number = f"{value:{sign},.{digits}f}".removesuffix(".00")
    return number.replace("-", "\N{MINUS SIGN}") + unit
