"""Reads a kiosk's content, and draws from it what the page and the other agents need."""

import hashlib
import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import get_args

from agents.nlp.content import Content
from agents.nlp.language.lexicon import lexicon, plain
from agents.nlp.matching.cache import Cache
from agents.nlp.matching.tables.columns import Columns
from agents.nlp.matching.tables.labels import row_names
from agents.nlp.matching.tables.schedule import read_schedule
from agents.nlp.matching.tables.vocabulary import vocabulary
from agents.nlp.responders.skills.declaration import Skill
from avatar.errors import InputError
from avatar.kiosk.documents import read_documents
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.phrases import BLANK, kiosk_phrases
from avatar.kiosk.sheet import Sheet, link_faults, read_sheet
from avatar.kiosk.skills import read_skills
from avatar.kiosk.tables import of_kiosk, read_tables
from models.runtime import Runtime

Suggestions = dict[str, tuple[str, ...]]  # By language, with "" for the default.

_MAX_NAMES = 8  # Each costs Whisper time, and tempts it to hear that name in noise.
_MAX_SUGGESTIONS = 4
_MAX_LOGGED_WARNINGS = 5  # `avatar check` lists them all.
_INNER_CAPITALS = re.compile(r"(?<=[a-zà-ÿ,] )[A-ZÀ-Þ][a-zà-ÿ]{2,}(?: [A-ZÀ-Þ][a-zà-ÿ]{2,})*")

_log = logging.getLogger(__name__)


def read_content(kiosk: Kiosk) -> Content:
    """Without skills or documents. Raises `InputError` for the first fault."""
    return _content(kiosk, kiosk_sheet(kiosk))


def read_whole_content(kiosk: Kiosk, cache: Cache) -> Content:
    """This runs the kiosk's skills."""
    skills, sheet = read_skills(kiosk.folder), kiosk_sheet(kiosk)
    content = _content(kiosk, sheet)
    for fault in link_faults(sheet, [skill.id for skill in skills]):
        raise InputError(fault)
    for warning in sheet.warnings[:_MAX_LOGGED_WARNINGS]:
        _log.warning('event="the sheet may be misread" cause=%r', warning)
    passages, tables = read_documents(kiosk.folder, cache)
    tables = (*content.tables, *(of_kiosk(table, kiosk) for table in tables))
    return replace(with_skills(content, skills), passages=passages, tables=tables)


def kiosk_sheet(kiosk: Kiosk) -> Sheet:
    """Empty in the modes in which a model or the client answers."""
    if kiosk.settings.nlp.mode != "kiosk":
        return Sheet({}, {}, (), ())
    return read_sheet(kiosk.folder, kiosk.settings.language, kiosk.settings.languages[1:])


def with_skills(content: Content, skills: tuple[Skill, ...]) -> Content:
    kinds = (parameter.kind for skill in skills for parameter in skill.parameters)
    values = (value for kind in kinds for value in get_args(kind) if isinstance(value, str))
    examples = tuple(text for skill in skills for text in (*skill.examples, *skill.keywords))
    return replace(content, skills=skills, values=tuple(dict.fromkeys(values)), examples=examples)


def _content(kiosk: Kiosk, sheet: Sheet) -> Content:
    if sheet.faults:
        raise InputError(sheet.faults[0])
    rows = tuple(sheet.rows.values())
    phrases, tables = kiosk_phrases(kiosk), read_tables(kiosk)
    default, *others = kiosk.settings.languages
    translated = {language: kiosk_phrases(kiosk, language) for language in others}
    return Content(kiosk.name, default, phrases, rows, tables=tables, other_phrases=translated)


def folder_cache(folder: Path, runtime: Runtime) -> Cache:
    return Cache(runtime.cache / "nlp" / hashlib.sha256(os.fsencode(folder)).hexdigest()[:16])


def fixed_texts(content: Content, further: str = "") -> tuple[str, ...]:
    """What may be said word for word, and so can be cached: phrases, then answers.

    They are the default language's, unless a `further` one is named.
    """
    phrases = content.other_phrases[further] if further else content.phrases
    whole = (text for text in phrases.values() if not BLANK.search(text))
    answers = (row.translation(further).answer if further else row.answer for row in content.rows)
    return tuple(dict.fromkeys(filter(None, (*whole, *answers))))


def kiosk_names(kiosk: Kiosk, content: Content | None = None) -> tuple[str, ...]:
    """The proper names that visitors are likeliest to say, for the recogniser to expect.

    They are the `names` setting, or else words that example questions capitalise in mid-sentence,
    and then the names of the tables' first rows.
    """
    if kiosk.settings.nlp.names is not None:
        return kiosk.settings.nlp.names
    return all_names(kiosk, content or read_content(kiosk))[:_MAX_NAMES]


def all_names(kiosk: Kiosk, content: Content) -> tuple[str, ...]:
    """Those of `kiosk_names`, and then the rest, which a second reading may need."""
    words = lexicon(kiosk.settings.language)
    common = re.compile("|".join((*words.weekdays, *words.months, words.common_names)))
    questions = (question for row in content.rows for question in row.questions)
    names = Counter(name for question in questions for name in _INNER_CAPITALS.findall(question))
    unusual = [name for name, _ in names.most_common() if not common.fullmatch(plain(name))]
    if kiosk.pack(kiosk.settings.language).about.capitalises_nouns:
        unusual = []
    chosen = kiosk.settings.nlp.names or ()
    return tuple(dict.fromkeys((*chosen, *unusual, *_table_names(content))))


def _table_names(content: Content) -> Iterator[str]:
    words = vocabulary(content.language)
    for table in content.tables:
        if not table.source and read_schedule(table, words) is None:
            names = row_names(table, Columns(table, words, content.phrases))
            yield from (name for name in names if name[:1].isupper())


def suggestions(content: Content) -> Suggestions:
    """Questions to offer on the screen: the first example of each of the first lasting rows.

    A further language gets only examples of its own, since any other would change the language.
    """
    rows = [row for row in content.rows if not row.is_dated]
    offered = {"": _firsts(row.questions for row in rows)}
    asked = (question for row in content.rows for question in row.questions)
    in_default = set(map(plain, asked)) if content.other_phrases else set()
    for code in content.other_phrases:
        offered[code] = _firsts(
            [each for each in row.translation(code).questions if plain(each) not in in_default]
            for row in rows
        )
    return offered


def _firsts(examples: Iterable[Sequence[str]]) -> tuple[str, ...]:
    return tuple(islice((each[0] for each in examples if each), _MAX_SUGGESTIONS))
