"""Addresses of web sites and mail, phone numbers and codes."""

import re

from agents.speaker.reading.numerals import END, START, before, is_count
from agents.speaker.reading.rewrite import Rule, rule
from agents.speaker.reading.vocabulary import Language

_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}"
_ENDINGS = "com|org|net|edu|gov|info|io|eu|uk|fr|de|es|ch|at|be|ca|ie|nl|au|museum|example"
_ADDRESS = (
    rf"(?<![\w.@-])(?:(?:https?://|www\.|[\w.+-]{{1,64}}@){_HOST}|{_HOST}\.(?:{_ENDINGS})\b)"
    r"(?:[/?]\S*[\w/])?"
)
_PHONE = r"(?<![\w.,:/+-])[+(]{0,2}\d(?:[ ().-]{0,2}\d){6,16}(?![\w:]|[.,]\d)"
_DIALLED = re.compile(r"[+0]|\(\d+\) ?\d|(?:1-)?\d{3}[ .-]\d{3}[ .-]\d{4}$|\d{3}-\d{4}(?<!00)$")
_CALL = re.compile(r"(?i)\b(?:call|dial|(?:t[eé]l[eé])?(?:phone|fon)|t[eé]l\b|llam|appel)\D*$")
_SHORT_CALL = re.compile(
    r"(?i)\b(?:call|dial|ring|phone|text|wählen?|rufen?|notruf|llam[ae]r?|mar(?:que|ca))"
    r"(?: (?:us|on|at|Sie|die|den|al|el)){0,2}:? (?:\d{3}(?:,| or| oder| o) )*$"
)
_EMERGENCY_NUMBERS = ("000", "101", "110", "111", "112", "911", "988", "999")
_EMERGENCY = re.compile(
    r"(?i)emergenc|police|polizei|policía|ambulan|fire|feuerwehr|not(?:ruf|fall)"
)
_CODE = re.compile(
    r"(?:(?i:\b(?:ext\.?|extension|zip|(?:post|pass)?code|pin|plz|postleitzahl|durchwahl)"
    r"(?: number| is| ist| lautet){0,2}:?)) $"
)
_BEFORE_POSTCODE = re.compile(r"(?:, [A-Z]{2}|(?:tr\.|traße|eg|latz|llee) \d{1,3}[a-z]?,) $")


def address_rule(language: Language) -> Rule:
    def read(match: re.Match[str]) -> str:
        address = re.sub(r"^https?://|[?#].*", "", match[0]).rstrip("/")
        parts = re.split(r"([./_@-])", address)
        return " ".join(
            language.words.signs.get(part) or _spell_if_short(part) for part in parts if part
        )

    return rule(_ADDRESS, read)


def _spell_if_short(part: str) -> str:
    return "-".join(part.upper()) if part in ("www", "uk", "eu", "fr", "de", "es") else part


def phone_rule(language: Language) -> Rule:
    def read(match: re.Match[str]) -> str | None:
        if not (_DIALLED.match(match[0]) or _CALL.search(before(match))):
            return None
        groups = [_dial(group, language) for group in re.findall(r"\d+", match[0])]
        return "plus " * ("+" in match[0]) + ", ".join(groups)

    return rule(_PHONE, read)


def code_rules(language: Language) -> list[Rule]:
    """Short numbers that name rather than count. French says these as numbers too."""

    def read(match: re.Match[str]) -> str | None:
        digits, lead = match[0], before(match)
        is_urgent = digits in _EMERGENCY_NUMBERS and _EMERGENCY.search(
            match.string, max(0, match.start() - 40), match.end() + 40
        )
        is_dialled = (is_urgent or _SHORT_CALL.search(lead)) and not is_count(match)
        is_postcode = len(digits) == 5 and _BEFORE_POSTCODE.search(lead)
        return " ".join(digits) if is_dialled or is_postcode or _CODE.search(lead) else None

    def british_postcode(match: re.Match[str]) -> str:
        return ", ".join("-".join(re.findall(r"\d+|\w", half)) for half in match.groups())

    return (
        []
        if language.code == "fr"
        else [
            rule(rf"{START}\d{{3,8}}{END}", read),
            rule(r"\b([A-Z]{1,2}\d[A-Z\d]?) (\d[A-Z]{2})\b", british_postcode),
        ]
    )


def _dial(digits: str, language: Language) -> str:
    in_pairs = language.code == "fr" and len(digits) == 2 and digits[0] != "0"
    return digits if in_pairs else " ".join(digits)
