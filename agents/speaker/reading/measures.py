"""Units, sizes and fractions."""

import re
import unicodedata
from functools import partial

from agents.speaker.reading.numerals import START, before, is_count, word_before
from agents.speaker.reading.rewrite import Rule, any_of, rule
from agents.speaker.reading.vocabulary import Language
from languages.entries import Noun
from languages.numbers import spelt

_TIMES = "[x\N{MULTIPLICATION SIGN}]"
# An abbreviation's dot is left in place where it may also end the sentence.
_DOT = r"(?:\.(?=,| [a-zà-ÿ(])|(?<=Std|Min|Sek)\.(?= (?!D(?:er|ie|as)\b)))?"
_DENOMINATORS = (2, 3, 4, 5, 6, 8, 10, 16)
_NAMED_PARTS = {
    "en": {2: "half", 4: "quarter"},
    "fr": {2: "demi", 3: "tiers", 4: "quart"},
    "de": {2: "halb"},
    "es": {2: "medio", 3: "tercio"},
}
_BEFORE_NO_FRACTION = re.compile(
    r"(?i)\b(?:on|from|until|till|closed|le|du|au|am|vom|bis|el|del|al"  # A date.
    r"|rooms?|gates?|platforms?|lines?|bus|page|salle|raum|gleis|sala) $"
)
_SCORE = re.compile(r" (?:stars|étoiles|Sternen?|estrellas|points|Punkten?|puntos)\b")


def rules(language: Language) -> list[Rule]:
    thousands = "" if language.code == "en" else r"(?: \d{3}(?!\d)){0,4}"
    figure = rf"\d{{1,12}}{thousands}(?:[.,]\d{{1,9}}){{0,4}}"
    symbol = rf"(?P<unit>{any_of(language.units)})(?![\w'\u2019]){_DOT}"
    names = {name: noun for noun in language.units.values() for name in noun}
    nouns = language.units | names
    fraction = r"(?P<part>\d\d?[/\u2044]\d\d?(?![\d/]|[.,]\d)|[¼-¾⅓-⅞])"

    def duration(match: re.Match[str]) -> str:
        hours = language.count(match[1], language.units["h"])
        return f"{hours} {language.count(str(int(match[2])), language.units['min'])}"

    return [
        rule(
            rf"{START}(?<!/)(?:(?P<whole>\d{{1,3}})(?:[ -]|(?=[¼-¾⅓-⅞])))?{fraction}"
            rf"(?: ?(?P<unit>{any_of(nouns)})(?![\w'\u2019]){_DOT})?",
            lambda match: _fraction(language, match, nouns.get(match["unit"])),
        ),
        rule(
            rf"{START}(?P<sides>(?:{figure} ?{_TIMES} ?){{1,3}})(?P<last>{figure})(?: ?{symbol})?",
            partial(_size, language),
        ),
        rule(rf"{START}(\d\d?) ?h(?:rs?)? ?([0-5]\d)(?:(?: ?mins?|m)\b|(?<=h\d\d)\b)", duration),
        rule(rf"{START}(?P<figure>{figure})(?P<gap>[ -]?){symbol}", partial(_measure, language)),
        rule(
            rf"(?<=\d){_TIMES}\b|(?<=\d ){_TIMES}(?= [\d€$£])", lambda _: f" {language.words.times}"
        ),
        *(_ENGLISH if language.code == "en" else ()),
        rule(
            rf"{START}\d{{1,3}}(?: \d{{3}}){{1,4}}(?!\d)",
            lambda match: match[0].replace(" ", "") if thousands else None,
        ),
    ]


def per_rule(language: Language) -> Rule:
    """The slash of "£5/person" and of "2 l/h"."""
    names = [*language.units, *(name for noun in language.currencies.values() for name in noun)]
    amount = re.compile(rf"(?:[€$£¥] ?[\d.,]+[km]?|\d ?(?:[€$£¥p]|CHF|EUR|{any_of(names)}))$")

    def read(match: re.Match[str]) -> str | None:
        if not amount.search(before(match)):
            return None
        noun = language.units.get(match[1])
        name = noun[0] if noun else language.words.after_per.get(match[1], match[1])
        return f" {language.words.per} {name}"

    return rule(rf" ?/ ?([^\W\d]{{1,20}}){_DOT}", read)


_ENGLISH = (
    rule(rf"{START}([2-9])['\u2032] ?(\d\d?)[\"\u2033]", r"\1 foot \2"),
    rule(r"(?<=\d)in\b", " inch"),
    rule(r"(?<=\d) ?bn\b", " billion"),
)


def _measure(language: Language, match: re.Match[str]) -> str:
    figure, noun = match["figure"].replace(" ", ""), language.units[match["unit"]]
    if language.code == "en":
        if match["gap"] == "-" or word_before(match) in ("a", "an"):
            return f"{figure} {noun[0]}"  # A 5 km walk.
        if match["unit"] == "m" and not match["gap"] and is_count(match):
            return f"{figure} million"
    return language.count(figure, noun)


def _size(language: Language, match: re.Match[str]) -> str | None:
    if " " in match[0] and not match["unit"] and match["sides"].count(" ") < 3:
        return None  # Two figures set apart are more often a sum.
    sides = [side.strip() for side in re.split(_TIMES, match["sides"])[:-1]]
    noun = language.units.get(match["unit"])
    last = language.count(match["last"], noun) if noun else match["last"]
    return f" {language.words.by} ".join((*sides, last))


def _fraction(language: Language, match: re.Match[str], noun: Noun | None) -> str | None:
    top, bottom = map(int, re.findall(r"\d+", unicodedata.normalize("NFKC", match["part"])))
    if len(match["part"]) > 1 and not (noun or match["whole"]):
        if _SCORE.match(match.string, match.end()):
            return f"{top} {language.words.out_of} {bottom}"
        if _BEFORE_NO_FRACTION.search(before(match)):
            return None
    if not (0 < top < bottom and bottom in _DENOMINATORS):
        return None
    code, whole = language.code, match["whole"]
    words = language.words
    part = words.fractions.get(f"{top}/{bottom}") or _part(code, top, bottom)
    if part is None:
        return None
    is_feminine = bool(noun and noun[0] in language.words.feminine)
    if code == "de":
        if whole:
            part = f"{spelt(int(whole), code, 'cardinal-neuter')}{part.replace(' ', '').lower()}"
        elif noun and bottom == 2:
            part = "eine halbe" if is_feminine else "ein halber"
        return f"{part} {noun[bool(whole)]}" if noun else part
    if code == "en":
        if whole:
            return f"{whole} and {part} {noun[1] if noun else ''}".strip()
        if not noun:
            return "half" if bottom == 2 else part
        one = f"{'an' if re.match('[aeio]|hour', noun[0]) else 'a'} {noun[0]}"
        return f"half {one}" if bottom == 2 else f"{part} of {one}"
    half = words.half[is_feminine] if words.half else part
    if whole:
        count = language.count(whole, noun) if noun else whole
        return f"{count} {words.and_} {half if bottom == 2 else part}"
    if noun and bottom == 2:
        return f"un{'e' * is_feminine} demi-{noun[0]}" if code == "fr" else f"{half} {noun[0]}"
    return f"{part} {language.of(noun[0])}" if noun else part


def _part(code: str, top: int, bottom: int) -> str | None:
    if code not in _NAMED_PARTS:
        return None
    form = "ordinal" if code in ("en", "de") else "ordinal-masculine"
    name = _NAMED_PARTS[code].get(bottom) or spelt(bottom, code, form) + "l" * (code == "de")
    if top > 1:
        return f"{top} {name}" if code == "de" else f"{top} {name.removesuffix('s')}s"
    one = {"en": "an" if bottom == 8 else "a", "de": "ein"}.get(code, "un")
    return f"{one} {name}"
