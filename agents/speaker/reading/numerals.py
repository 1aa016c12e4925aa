"""Numbers in words, by Unicode's rules, where their form depends on the words around them."""

import re

START = r"(?<![\w.,])"  # Of a number, rather than somewhere inside one.
END = r"(?![\w:]|[.,]\d)"
_BEFORE_PLURAL = re.compile(r" (?!(?:was|is|as|has|its|his|this)\b)(?:[a-z]+s|people)\b")


def before(match: re.Match[str], chars: int = 30) -> str:
    return match.string[max(0, match.start() - chars) : match.start()]


def word_before(match: re.Match[str]) -> str:
    return "".join(before(match, 12).lower().split()[-1:])


def is_count(match: re.Match[str]) -> bool:
    """Whether an English plural follows."""
    return bool(_BEFORE_PLURAL.match(match.string, match.end()))
