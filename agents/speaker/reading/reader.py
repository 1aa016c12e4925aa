"""Puts the rules of one language in order."""

import re
from collections.abc import Mapping
from functools import cache

from agents.speaker.reading import amounts, contacts, dates, markup, measures, ordinals, times
from agents.speaker.reading.rewrite import GAP, JOINER, Rule, any_of, rewrite, rule
from agents.speaker.reading.vocabulary import Language
from languages.packs import pack

_language = cache(Language)


class TextReader:
    def __init__(self, language_code: str, pronounce: Mapping[str, str]) -> None:
        language = _language(pack(language_code))
        self._rules = [
            _pronounce_rule(pronounce),
            contacts.address_rule(language),
            *dates.date_rules(language),
            *times.rules(language),
            *amounts.rules(language),
            *measures.rules(language),
            measures.per_rule(language),
            contacts.phone_rule(language),
            *contacts.code_rules(language),
            *dates.year_rules(language),
            *ordinals.rules(language),
            *_weekday_rules(language),
            *(_ENGLISH if language.code == "en" else ()),
            *_abbreviation_rules(language),
            *_sign_rules(language),
        ]

    def read(self, text: str) -> list[str]:
        """What to say for each item of `text.split()`: any number of words, or none."""
        lines = [" ".join(words) for line in text.splitlines() if (words := line.split())]
        if not lines:
            return []
        spoken = rewrite(rewrite("\n".join(lines), markup.RULES), self._rules)
        return [word.replace(JOINER, " ").strip() for word in GAP.split(spoken)]


def _pronounce_rule(pronounce: Mapping[str, str]) -> Rule:
    spelling = {written.lower(): spoken for written, spoken in pronounce.items() if written}
    return rule(rf"(?i)(?<!\w)(?:{any_of(spelling)})(?!\w)", lambda m: spelling.get(m[0].lower()))


def _abbreviation_rules(language: Language) -> list[Rule]:
    def abbreviation(match: re.Match[str]) -> str:
        ends_sentence = match[2] is not None
        return language.words.abbreviations[match[1]] + "." * ends_sentence

    return [
        rule(r"(?<!\w)(?:[A-Z]\. ){2,4}(?=[A-Z])", lambda m: m[0].replace(".", "")),  # Initials.
        rule(rf"(?<!\w)({any_of(language.words.abbreviations)})(?=(\s[A-Z]|\Z)?)", abbreviation),
        rule(
            rf"(?<!\w)(?:{any_of(language.words.titles)})(?!\w)",
            lambda m: language.words.titles[m[0]],
        ),
        rule(r"(?<=[a-zß])str\.(?= \d)", "straße"),
    ]


def _weekday_rules(language: Language) -> list[Rule]:
    days = language.weekdays
    cuts = {day[:length]: day for day in days for length in language.weekday_letters}
    weekdays = {cut: day for cut, day in cuts.items() if sum(d.startswith(cut) for d in days) == 1}
    weekdays |= {short.capitalize(): day for short, day in weekdays.items()}
    day = rf"({any_of(weekdays)})\b"
    dot = r"(?:\.(?=[,:]| [^A-Z]))?"
    return [
        rule(
            rf"\b{day}\.?(?: ?[-\u2013] ?| {re.escape(language.words.to)} ){day}{dot}",
            lambda m: f"{weekdays[m[1]]} {language.words.to} {weekdays[m[2]]}",
        ),
        # "Sun", "So" and "mar" are also words, so alone they are days only before a figure.
        rule(
            rf"\b{day}\.?(?=(?:(?:, | ?[&/] ?| (?:and|und|et|y) ){day}\.?){{0,6}}[,:]? \d)",
            lambda m: weekdays[m[1]],
        ),
    ]


_ENGLISH = [
    # After a name and before none, it is no doctor.
    rule(
        r"\b([A-Z]\w{1,20}(?<!The)) Dr\b(?!\.? (?:v[ao]n|d[aeiu]l?|al|el|l[ae]|bin|ter)\b)"
        r"(?:\.(?=,| [a-z\d])|(?=[.,]?\Z|,| [a-z]|\. (?:The|It|We|You|Our|There)\b))",
        r"\1 Drive",
    ),
    rule(r"(?<=\d)A\b", " eigh"),
    rule(r"(?<=[a-z] )A(?=[ ,]|\.?\Z)(?! [A-Z])", "eigh"),  # The letter, not the article.
    rule(r"\b([A-Z]\w{1,20}(?<!The)(?<!Visit)) St\b(?:\.(?=,| [a-z]))?", r"\1 Street"),
    rule(r"\bSt\b\.?(?= [A-Z])", "Saint"),
    rule(r"\bc\.(?= ?\d)", "about "),
    rule(r"\b24/7\b", "24 7"),
]


def _sign_rules(language: Language) -> list[Rule]:
    names = any_of([*language.weekdays, *language.months])
    ends_figure = (
        r"(?:(?<=\d)|(?<=\d[aph€%km])|(?<=\d[ck]m)|(?<=°[CF])|(?<=\d Uhr)"
        r"|(?<=[\d ][ap]m)|(?<=[ap]\.m\.)|(?<=\d [h€]))"
    )
    return [
        rule(rf"{ends_figure} ?[-\u2013] ?(?=[€$£]?\d)", lambda _: f" {language.words.to} "),
        rule(r"(?<![^\s(])[-\u2212\u2013](?=[€$£]?\d)", lambda _: f"{language.words.minus} "),
        rule(r"(?<=\d)\+(?![\w+])", lambda _: f" {language.words.plus}"),
        rule(rf"(?i)(?<=\w) ?[-\u2013] ?(?=(?:{names})\b)", lambda m: _to(m, names, language)),
        rule(
            r"(?<!\w)(?:#|(?:No\.|Nr\.|[Nn]\.?[°º]))(?= ?\d)", lambda _: f"{language.words.number} "
        ),
        rule("~", lambda _: f"{language.words.about} "),
        rule(r"(?<![\w,] )\(|(?<=[.!?])\)|\)(?=[.,;:!?])", ""),
        rule(r"(?<= )[-\u2013\u2014](?= )|\u2014|[()]", ", "),  # The voice pauses only at these.
        rule("[_<>#]", " "),
    ]


def _to(dash: re.Match[str], names: str, language: Language) -> str | None:
    before = dash.string[max(0, dash.start() - 12) : dash.start()]
    return f" {language.words.to} " if re.search(rf"(?i)(?:{names})$", before) else None
