"""Finds what is wrong in the files of a kiosk's own pack, before any of it is used."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from datetime import date
from typing import Any

import msgspec
from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from languages.entries import OPEN_TABLES, PIPER_VOICE, About, Entries, Reading, alternatives
from languages.numbers import has_rule_set
from languages.packs import PARTS, Files, built_in, parsed, with_files

_BLANK = re.compile(r"\{\w*\}")
_OPTIONAL_BLANK = {"quote": "{source}", "untranslated": "{language}"}
_REQUIRED = {"lexicon": ("yes", "no"), "reading": ("to", "minus")}
_OVER_WRITTEN_TEXT = ("pointing_back", "named_day")
_READING_PATTERNS = ("time_cues", "oclock", "after_time")
_READING_TEMPLATES = ("price", "of", "hour", "time", "date", "date_with_year")
_A_DAY = date(2001, 1, 1)


class PackError(Exception):
    """Its text begins with the name of the file, in the pack's folder."""


class _Wrong(Exception):
    """Its text follows the name of a key."""


def check(code: str, own: Files) -> None:
    """Raises `PackError` for the first fault."""
    for part, data in own:
        if part not in PARTS:
            hint = _hint(f"{part}.toml", [f"{each}.toml" for each in PARTS])
            raise PackError(f"{part}.toml is not a file of a language pack. {hint}")
        try:
            _check_part(code, part, parsed(data))
        except UnicodeDecodeError as error:
            cure = "Save it again with that encoding."
            raise PackError(f"{part}.toml is not UTF-8. {cure}") from error
        except (tomllib.TOMLDecodeError, _Wrong) as error:
            raise PackError(f"{part}.toml: {error}") from error
    for part, keys in _REQUIRED.items():
        written = with_files(code, own).written(part)
        for key in (key for key in keys if not written.get(key, "").strip()):
            example = built_in("en", part)[key].strip().split("|")[0]
            raise PackError(f'{part}.toml: "{key}" is missing. Add the word for "{example}".')


def wrong_blanks(name: str, text: str, model: str) -> str:
    """What `text` must hold, if it does not have the blanks of `model`."""
    optional = {_OPTIONAL_BLANK.get(name)}
    blanks = set(_BLANK.findall(model)) - optional
    if text.strip() and set(_BLANK.findall(text)) - optional == blanks:
        return ""
    return " and ".join(sorted(blanks)) or "some words and nothing in braces"


def is_locale(name: str) -> bool:
    try:
        Locale.parse(name)
    except (ValueError, UnknownLocaleError):
        return False
    return True


def _check_part(code: str, part: str, entries: Entries) -> None:
    for table, key, entry, kind in _typed(entries, _kinds(part)):
        try:
            msgspec.convert(entry, kind)
            if part == "pack":
                _check_about(key, entry)
            elif part == "reading":
                _check_reading(code, key, entry)
            elif part in ("phrases", "page"):
                _check_blanks(key, entry, built_in("en", part)[key])
            elif table == "said":
                _check_said(key, entry)
            elif table != "glossary":
                _check_words(part, table, key, entry)
        except (msgspec.ValidationError, re.error, _Wrong) as error:
            cause = str(error)
            if isinstance(error, re.error):
                cause = f"is not a regular expression: {error.msg}"
            elif isinstance(error, msgspec.ValidationError):
                cause = f"has the wrong kind of value: {cause}"
            raise _Wrong(f"{_place(table, key)} {cause}. Correct it or delete it.") from error


def _kinds(part: str) -> Entries:
    """The type of each key, or a table of them."""
    if part in ("pack", "reading"):
        fields = msgspec.structs.fields(About if part == "pack" else Reading)
        return {field.encode_name: field.type for field in fields}
    return {
        key: dict.fromkeys(entry, str)
        if isinstance(entry, dict)
        else list[str]
        if isinstance(entry, list)
        else type(entry)
        for key, entry in built_in("en", part).items()
    }


def _typed(
    entries: Entries, kinds: Entries, table: str = ""
) -> Iterator[tuple[str, str, Any, Any]]:
    for key, entry in entries.items():
        if key not in kinds:
            raise _Wrong(f"{_place(table, key)} is not a key of this file. {_hint(key, kinds)}")
        if not isinstance(kinds[key], dict):
            yield table, key, entry, kinds[key]
        elif not isinstance(entry, dict):
            raise _Wrong(f'"{key}" must be a table. Begin it with the line [{key}].')
        elif key in OPEN_TABLES:
            yield from _typed(entry, dict.fromkeys(entry, OPEN_TABLES[key]), key)
        else:
            yield from _typed(entry, kinds[key], key)


def _check_about(key: str, entry: Any) -> None:
    if key in ("voice", "test_voice") and entry and not re.fullmatch(PIPER_VOICE, entry):
        raise _Wrong('must name a Piper voice, such as "en_GB-cori-high"')
    if key == "locale" and not is_locale(entry):
        raise _Wrong('must name a locale of Unicode\'s CLDR, such as "en_GB"')
    if key in ("name", "espeak") and not entry.strip():
        raise _Wrong("is empty")


def _check_reading(code: str, key: str, entry: Any) -> None:
    if key in _READING_PATTERNS:
        _check_pattern(entry, is_plain=False)
    elif key in _READING_TEMPLATES:
        _check_template(entry, getattr(Reading(to="", minus=""), key))
    elif key == "ordinals":
        for ending, rule_set in entry.items():
            _check_pattern(ending, is_plain=False)
            if not has_rule_set(code, rule_set):
                raise _Wrong(f'names "{rule_set}", and CLDR has no such rules for this language')
    elif isinstance(entry, dict) and not all(map(str.strip, entry)):
        raise _Wrong("has an empty key")
    elif key == "currencies" and not all(name.strip() for noun in entry.values() for name in noun):
        raise _Wrong("has an empty name")


def _check_said(key: str, text: str) -> None:
    if key != "date":
        return _check_template(text, built_in("en", "tables")["said"][key])
    try:
        format_date(_A_DAY, text, locale="en")
    except (ValueError, KeyError, AttributeError) as error:
        raise _Wrong('must be a date pattern of CLDR, such as "EEEE d MMMM"') from error
    return None


def _check_words(part: str, table: str, key: str, entry: Any) -> None:
    if table in ("spellings", "idioms"):
        re.sub(f"(?:{key})", entry, "")
    elif table in OPEN_TABLES:
        _check_pattern(entry if table == "units" else key)
        if not key.strip():
            raise _Wrong("is an empty key")
        if table == "feasts":
            try:
                _A_DAY.replace(month=entry[0], day=entry[1])
            except ValueError as error:
                raise _Wrong("must be the [month, day] of a day in every year") from error
    elif part == "quantities" and key in ("past", "to"):
        for form in entry:
            named = form.replace("HOUR", "(?P<hour>1)").replace("MINUTE", "(?P<minute>1)")
            if set(re.compile(f"(?:{named})").groupindex) != {"hour", "minute"}:
                raise _Wrong("must hold HOUR and MINUTE in each of its forms")
    elif not isinstance(entry, bool):
        for lines in entry if isinstance(entry, list) else [entry]:
            _check_pattern(lines, is_plain=key not in _OVER_WRITTEN_TEXT)


def _check_pattern(lines: str, *, is_plain: bool = True) -> None:
    """It is put inside longer patterns, so its groups can have no names or fixed numbers."""
    if "\b" in lines:
        raise _Wrong("has \\b in double quotes, where it is a backspace. Use single quotes")
    pattern = re.compile(alternatives(lines))
    re.compile(pattern.pattern[3:-1])  # The group around it would hide the fault of "a)|(b".
    if pattern.groupindex or re.search(r"\\[1-9]", lines):
        raise _Wrong("may not name a group or refer back to one")
    if pattern.fullmatch(""):
        raise _Wrong('matches even where there is no word, as with a "|" at its end')
    for letter in re.sub(r"\\.", "", lines) if is_plain else "":
        if unicodedata.normalize("NFKD", letter.casefold()) != letter:
            raise _Wrong(f'has "{letter}", but is matched in lower case with no accents')


def _check_blanks(key: str, text: str, model: str) -> None:
    if wanted := wrong_blanks(key, text, model):
        raise _Wrong(f"must hold {wanted}")


def _check_template(text: str, model: str) -> None:
    """For `str.format`, which a stray brace would stop."""
    blanks = sorted(_BLANK.findall(model))
    if sorted(_BLANK.findall(text)) != blanks or re.search("[{}]", _BLANK.sub("", text)):
        raise _Wrong(f"must hold {' and '.join(blanks) or 'nothing in braces'}")


def _place(table: str, key: str) -> str:
    return f'"{key}" of [{table}]' if table else f'"{key}"'


def _hint(wrong: str, right: Collection[str]) -> str:
    nearest = difflib.get_close_matches(wrong, right, n=1)
    return f'Did you mean "{nearest[0]}"?' if nearest else f"Use one of: {', '.join(right)}."
