"""What the two number libraries can do in a language. Neither knows every one."""

from functools import cache

from text_to_num import find_numbers  # type: ignore[import-untyped]
from unicode_rbnf import RbnfEngine

_engine = cache(RbnfEngine.for_language)


def spelt(number: int, code: str, form: str) -> str:
    """`form` names one of CLDR's rule sets, such as "ordinal-feminine"."""
    return _engine(code).format_number(number, ruleset_names=[f"spellout-{form}"]).text


@cache
def has_rule_set(code: str, form: str) -> bool:
    try:
        return f"spellout-{form}" in _engine(code).rulesets
    except ValueError:
        return False


@cache
def reads_number_words(code: str) -> bool:
    try:
        find_numbers([], code, 0)
    except ValueError:
        return False
    return True
