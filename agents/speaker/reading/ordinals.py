"""Ordinals and Roman numerals, in the forms that the voice would otherwise get wrong."""

import re
from functools import partial

from agents.speaker.reading.numerals import START, before, word_before
from agents.speaker.reading.rewrite import Rule, any_of, rule
from agents.speaker.reading.vocabulary import Language
from languages.entries import alternatives
from languages.numbers import spelt

_ROMAN = r"(X{0,3}(?:IX|IV|V?I{0,3}))(?<=[XVI]{2})"  # One letter alone is more often a letter.
_COUNTED_IN_ROMAN = ("War", "Room", "Hall", "Gallery", "Part", "Chapter", "Act", "Level", "Type")
_ANY_ROMAN = r"(?=[XVI])(X{0,3}(?:IX|IV|V?I{0,3}))(?<=[XVI])"
_NAME = r"\b([A-ZÉ][a-zà-ÿ]{2,20})"
# After these, one letter is a numeral too.
_NUMBERED = re.compile(r"(?:World War|Part|Chapter|Act|Phase|Volume|Grade|Teil)$")
_CROWNED = re.compile(
    r"(?:(?:King|Queen|Pope|Emperor|Tsar|König|Königin|Kaiser|Papst|roi|reine|rey|reina) \w+"
    r"|Elizabeth|Charles|Henry|George|Edward|James|Louis|Napoleon|Ludwig|Karl|Wilhelm|Friedrich"
    r"|Carlos|Felipe|Isabel|Alfonso|Fernando)$"
)
_QUEENS = ("Isabel", "Juana", "María", "Elisabeth", "Elizabeth", "Katharina", "Maria")
_GERMAN_BEFORE_EN = ("am", "im", "vom", "zum", "zur", "beim", "den", "dem", "des", "ab", "bis")
_GERMAN_BEFORE_E = ("der", "die", "das")


def rules(language: Language) -> list[Rule]:
    endings = language.words.ordinals.items()
    return [*(_ending_rule(language.code, *each) for each in endings), *_grammar_rules(language)]


def _ending_rule(code: str, ending: str, form: str) -> Rule:
    pattern = rf"{START}([1-9]\d{{0,2}}){alternatives(ending)}(?!\w)"
    return rule(pattern, lambda m: spelt(int(m[1]), code, form))


def _grammar_rules(language: Language) -> list[Rule]:
    dot = r"(?P<dot>\.(?=,| [a-zäöü]))?" if language.code == "de" else ""
    named = rule(
        rf"{_NAME} {_ANY_ROMAN}(?![\w-]|'[mdlv]){dot}", partial(_after_name, language.code)
    )
    match language.code:
        case "en":
            return [
                rule(
                    r"\bWW(II?|[12])\b",
                    lambda m: f"World War {m[1] if m[1].isdigit() else len(m[1])}",
                ),
                named,
            ]
        case "fr":
            return [
                rule(rf"{START}[1I](?:re|ère)\b", "première"),
                rule(rf"{START}[1I]er\b", "premier"),
                rule(rf"{START}(\d{{1,3}})(?:e|ème)\b", lambda m: _french(int(m[1]))),
                rule(rf"\b{_ROMAN}(?:e|ème)\b", lambda m: _french(_from_roman(m[1]))),
                rule(r"\b([VX])e(?= siècle)", lambda m: _french(_from_roman(m[1]))),
                named,
                rule(rf"\b{_ROMAN}\b", lambda m: str(_from_roman(m[1]))),
            ]
        case "de":
            nouns = any_of([*language.months, "Jahrhundert", "Jahrhunderts", "Jh", "OG", "UG"])
            short = any_of(name[:3] for name in language.months)
            day = rf"{START}([12]?\d|3[01])\."
            return [
                rule(rf"{day}(?= (?:(?:{nouns}|Stock|Etage)\b|(?:{short})t?\.))", _german),
                rule(rf"{day}(?= (?:bis|und) (?:zum )?\d\d?\.)", _german),
                rule(rf"{START}(\d{{1,3}})\.(?= \w)", _german_after_article),
                named,
            ]
        case "es":
            return _spanish_rules(named)
    return []  # Languages differ in how they say Roman numerals, so those are left to the voice.


def _spanish_rules(named: Rule) -> list[Rule]:
    forms = {"º": "masculine", "ª": "feminine", "er": "masculine-adjective"}
    return [
        rule(
            rf"{START}([13])\.?º(?= (?:piso|sótano|premio)\b)",
            lambda m: spelt(int(m[1]), "es", f"ordinal-{forms['er']}"),
        ),
        rule(
            rf"{START}([1-9]\d?)\.?(º|ª|er)(?!\w)",
            lambda m: spelt(int(m[1]), "es", f"ordinal-{forms[m[2]]}"),
        ),
        rule(rf"(?<=[Ss]iglo ){_ANY_ROMAN}\b", lambda m: str(_from_roman(m[1]))),
        named,
        rule(rf"\b{_ROMAN}\b", lambda m: str(_from_roman(m[1]))),
    ]


def english_ordinal(number: int) -> str:
    last = 0 if 11 <= number % 100 <= 13 else number % 10
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(last, "th")


def german_ordinal(number: int, match: re.Match[str]) -> str:
    """Its ending agrees with the word before the match."""
    word = word_before(match)
    ending = "n" if word in _GERMAN_BEFORE_EN else "" if word in _GERMAN_BEFORE_E else "r"
    return spelt(number, "de", "ordinal") + ending


def _german(match: re.Match[str]) -> str:
    return german_ordinal(int(match[1]), match)


def _german_after_article(match: re.Match[str]) -> str | None:
    """Elsewhere a number and a dot more often end a sentence."""
    articles = {*_GERMAN_BEFORE_EN, *_GERMAN_BEFORE_E} - {"ab", "bis"}
    return _german(match) if word_before(match) in articles else None


def _french(number: int) -> str:
    return spelt(number, "fr", "ordinal-masculine")


def _after_name(code: str, match: re.Match[str]) -> str | None:
    name, number = match[1], _from_roman(match[2])
    lead = before(match) + name
    is_crowned = _CROWNED.search(lead)
    if len(match[2]) == 1 and not (is_crowned or _NUMBERED.search(lead)):
        return None
    if code == "en" and name not in _COUNTED_IN_ROMAN and not _NUMBERED.search(lead):
        return f"{name} the {english_ordinal(number)}"
    if code == "de" and (is_crowned or match["dot"]):
        return f"{name} {'die' if name in _QUEENS else 'der'} {spelt(number, code, 'ordinal')}"
    if code == "es" and is_crowned and number <= 10:
        gender = "feminine" if name in _QUEENS else "masculine"
        return f"{name} {spelt(number, code, f'ordinal-{gender}')}"
    return f"{name} {number}"


def _from_roman(numeral: str) -> int:
    value = sum({"I": 1, "V": 5, "X": 10}[letter] for letter in numeral)
    return value - 2 * numeral.endswith(("IV", "IX"))
