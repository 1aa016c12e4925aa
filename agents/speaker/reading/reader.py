"""Puts the rules of one language in order."""

import re
from collections.abc import Mapping

from agents.speaker.reading import amounts, contacts, dates, markup, ordinals, times
from agents.speaker.reading.languages import LANGUAGES, Language
from agents.speaker.reading.rewrite import GAP, JOINER, Rule, any_of, rewrite, rule


class Reader:
    def __init__(self, language_code: str, pronounce: Mapping[str, str]) -> None:
        language = LANGUAGES[language_code]
        self._rules = [
            _pronounce_rule(pronounce),
            contacts.address_rule(language),
            *dates.date_rules(language),
            *times.rules(language),
            *amounts.rules(language),
            contacts.phone_rule(language),
            *dates.year_rules(language),
            *ordinals.rules(language),
            *(_english_rules(language) if language.code == "en" else ()),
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
        return language.abbreviations[match[1]] + "." * ends_sentence

    return [
        rule(r"(?<!\w)(?:[A-Z]\. ){2,4}(?=[A-Z])", lambda m: m[0].replace(".", "")),  # Initials.
        rule(rf"(?<!\w)({any_of(language.abbreviations)})(?=(\s[A-Z]|\Z)?)", abbreviation),
        rule(rf"(?<!\w)(?:{any_of(language.titles)})(?!\w)", lambda m: language.titles[m[0]]),
    ]


def _english_rules(language: Language) -> list[Rule]:
    weekdays = {day[:length]: day for day in language.weekdays.split() for length in (3, 4, 5)}
    short_day = rf"(?:{any_of(weekdays)})\b"

    def weekday(match: re.Match[str]) -> str:
        return " to ".join(weekdays[day] for day in match.groups() if day)

    return [
        rule(rf"\b({short_day})\.?(?: ?[-\u2013] ?| to )({short_day})", weekday),
        # "Sun" and "Sat" are also words, so alone they are days only before a figure.
        rule(rf"\b({short_day})\.?(?=[,:]? \d)", weekday),
        rule(r"(?<=[a-z] )A(?=[ ,]|\.?\Z)(?! [A-Z])", "eigh"),  # The letter, not the article.
        rule(r"\b([A-Z]\w{1,20}(?<!The)(?<!Visit)) St\b(?:\.(?=,| [a-z]))?", r"\1 Street"),
        rule(r"\bSt\b\.?(?= [A-Z])", "Saint"),
        rule(r"\bc\.(?= ?\d)", "about "),
        rule(r"\b24/7\b", "24 7"),
    ]


def _sign_rules(language: Language) -> list[Rule]:
    names = any_of([*language.weekdays.split(), *language.months.split()])
    ends_figure = r"(?:(?<=\d)|(?<=\d[aph€])|(?<=[\d ][ap]m)|(?<=[ap]\.m\.)|(?<=\d [h€]))"
    return [
        rule(rf"{ends_figure} ?[-\u2013] ?(?=[€$£]?\d)", f" {language.to} "),
        rule(rf"(?i)(?<=\w) ?[-\u2013] ?(?=(?:{names})\b)", lambda m: _to(m, names, language)),
        rule(r"(?<!\w)(?:#|(?:No\.|Nr\.|[Nn]\.?[°º]))(?= ?\d)", f"{language.number} "),
        rule("~", f"{language.about} "),
        rule(r"(?<![\w,] )\(|(?<=[.!?])\)|\)(?=[.,;:!?])", ""),
        rule(r"(?<= )[-\u2013\u2014](?= )|\u2014|[()]", ", "),  # The voice pauses only at these.
        rule("[_<>#]", " "),
    ]


def _to(dash: re.Match[str], names: str, language: Language) -> str | None:
    before = dash.string[max(0, dash.start() - 12) : dash.start()]
    return f" {language.to} " if re.search(rf"(?i)(?:{names})$", before) else None
