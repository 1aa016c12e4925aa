"""Pulls the terms out of a lease, in English or French. Whatever is in doubt is left as None."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

PLAUSIBLE_EUROS = (50, 50_000)  # Outside this, a digit was lost or gained.

_EUROS = r"(?:€|eur(?:os?)?\b)"
_FIGURE = r"(?:\d{1,3}(?:[ ,.]\d{3})+|\d+)(?:[.,]\d\d)?(?![.,]?\d)"
_AMOUNT = re.compile(
    rf"{_EUROS} ?({_FIGURE})(?!\w)|(?<![\w.,\ufffd])({_FIGURE})\s?{_EUROS}"
    rf"|(?::|\bis) ?((?=[\d ,.]{{3}}){_FIGURE})(?= ?(?:[.,?]?$|[.,] |per\b|a month|and\b))",
    re.MULTILINE,
)
_MONTHS = r"(one|two|three|four|five|six|[1-6])\smonths?(?:['\u2019]s?)?(?: of)?\s(?:the )?rent"
_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
_WITHOUT_CHARGES = (
    r"(?:excl(?:uding|usive of|\.)?|without|before|not including|net of|hors)\s(?:\w+ )?charges"
    r"|charges (?:excluded|not included|non comprises)"
)
_WITH_CHARGES = (
    r"(?:incl(?:uding|usive of|\.)?|with)\s(?:\w+ )?charges|charges (?:included|comprises)"
)
_LABELS = {  # The first that a clause holds says what its amount is.
    "deposit": r"deposit|d[ée]p[ôo]t de garantie|caution",
    "other": r"penalt|\bfees?\b|\bfine\b|annual|yearly|per year|previous|insurance|honoraires",
    "total": rf"total|{_WITH_CHARGES}",
    "charges": r"charges",
    "rent": r"\brent\b|loyer",
}
_UNFURNISHED = (
    r"\bun-?\s?furnished|(?:not|non)[ -]furnished|furnished ?[:?] ?no\b|non[ -]meubl|\bvide\b"
)
_FURNISHED = r"furnished|meubl[ée]"

# Clauses that French law treats as unwritten in the lease of a main home.
RISKS = {
    "a penalty for late payment": r"(?<!no )penalt|late (?:payment )?fee|p[ée]nalit",
    "a ban on pets": r"no pets|pets are (?:not|forbidden|prohibited)|animaux interdits",
    "entry without notice": r"(?:enter|visit|access)[^.]{0,60}(?:any time|without notice)",
    "a ban on guests": r"no (?:overnight )?(?:guests|visitors)|guests are (?:not|forbidden)",
    "compulsory direct debit": r"(?:must|only)[^.]{0,40}direct debit",
}  # fmt: skip


@dataclass(frozen=True)
class Lease:
    rent: float | None = None  # A month, without charges.
    deposit: float | None = None
    furnished: bool | None = None
    risks: tuple[str, ...] = ()


def read_lease(text: str) -> Lease:
    text = re.sub(r"[^\S\n]+", " ", text.lower())
    found = defaultdict(set)
    for label, euros in _amounts(re.sub(f"{_WITHOUT_CHARGES}|{_MONTHS}", "", text)):
        found[label].add(euros)
    if not found["rent"] and len(found["total"]) == len(found["charges"]) == 1:
        found["rent"] = {min(found["total"]) - min(found["charges"])}
    rent = _the_one(found["rent"])
    months = re.search(rf"deposit[^.\n]*\n?[^.\n]*?\b{_MONTHS}", text)
    if rent and months and not found["deposit"] and "\ufffd" not in text:
        found["deposit"] = {rent * (_NUMBERS.get(months[1]) or int(months[1]))}
    prose = " ".join(text.split())
    risks = tuple(risk for risk, pattern in RISKS.items() if re.search(pattern, prose))
    return Lease(rent, _the_one(found["deposit"]), _is_furnished(prose), risks)


def _amounts(text: str) -> Iterator[tuple[str, float]]:
    start = 0
    for amount in _AMOUNT.finditer(text):
        before, after = text[start : amount.start()], text[amount.end() :].partition("\n")[0]
        start = amount.end()
        figure = re.sub(r"[ ,.](?=\d{3})", "", next(filter(None, amount.groups())))
        yield _label(before, after), float(figure.replace(",", "."))


def _label(before: str, after: str) -> str:
    """From the amount's own clause, or else the words after it, or else the clause above."""
    *above, own = re.split(r"\n|(?<=[a-z]{3})\. ", before.rpartition("\ufffd")[2])
    follows = re.match(
        r" ?(?:a month |per month )?(?:as |of |in |for |de )?(?:an? |the )?\w+", after
    )
    for clause in (own, follows[0] if follows else "", *reversed(above[-2:])):
        for label, pattern in _LABELS.items():
            if re.search(pattern, clause):
                is_gross = label == "rent" and re.match(
                    rf"[^.\d]{{0,16}}(?:{_WITH_CHARGES})", after
                )
                return "total" if is_gross else label
    return "other"


def _the_one(amounts: set[float]) -> float | None:
    least, most = PLAUSIBLE_EUROS
    return min(amounts) if len(amounts) == 1 and least <= min(amounts) <= most else None


def _is_furnished(prose: str) -> bool | None:
    prose = re.sub(r"if (?:\w+ ){0,3}(?:un)?furnished", "", prose)
    rest, denials = re.subn(f"(?:{_UNFURNISHED})\\w*", "", prose)
    affirmed = bool(re.search(_FURNISHED, rest))
    return affirmed if affirmed != bool(denials) else None
