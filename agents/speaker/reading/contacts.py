"""Addresses of web sites and mail, and phone numbers."""

import re

from agents.speaker.reading.languages import Language
from agents.speaker.reading.rewrite import Rule, rule

_HOST = r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}"
_ENDINGS = "com|org|net|edu|gov|info|io|eu|uk|fr|de|es|ch|at|be|ca|ie|nl|au|museum|example"
_ADDRESS = (
    rf"(?<![\w.@-])(?:(?:https?://|www\.|[\w.+-]{{1,64}}@){_HOST}|{_HOST}\.(?:{_ENDINGS})\b)"
    r"(?:[/?]\S*[\w/])?"
)
_PHONE = r"(?<![\w.,:/+-])[+(]{0,2}\d(?:[ ().-]{0,2}\d){6,16}(?![\w:]|[.,]\d)"
_DIALLED = re.compile(r"[+0]|\(\d+\) ?\d|(?:1-)?\d{3}[ .-]\d{3}[ .-]\d{4}$|\d{3}-\d{4}(?<!00)$")
_CALL = re.compile(r"(?i)\b(?:call|dial|(?:t[eé]l[eé])?(?:phone|fon)|t[eé]l\b|llam|appel)\D*$")
_CALL_WITHIN_CHARS = 30


def address_rule(language: Language) -> Rule:
    def read(match: re.Match[str]) -> str:
        address = re.sub(r"^https?://|[?#].*", "", match[0]).rstrip("/")
        parts = re.split(r"([./_@-])", address)
        return " ".join(language.signs.get(part) or _spell_if_short(part) for part in parts if part)

    return rule(_ADDRESS, read)


def _spell_if_short(part: str) -> str:
    return "-".join(part.upper()) if part in ("www", "uk", "eu", "fr", "de", "es") else part


def phone_rule(language: Language) -> Rule:
    def read(match: re.Match[str]) -> str | None:
        before = match.string[max(0, match.start() - _CALL_WITHIN_CHARS) : match.start()]
        if not (_DIALLED.match(match[0]) or _CALL.search(before)):
            return None
        groups = [_dial(group, language) for group in re.findall(r"\d+", match[0])]
        return "plus " * ("+" in match[0]) + ", ".join(groups)

    return rule(_PHONE, read)


def _dial(digits: str, language: Language) -> str:
    in_pairs = language.code == "fr" and len(digits) == 2 and digits[0] != "0"
    return digits if in_pairs else " ".join(digits)
