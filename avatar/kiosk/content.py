"""The kiosk's sheet and phrases, and what other agents draw from them. No skill is run here."""

import hashlib
import os
import re
from collections import Counter

from agents.nlp.cache import Cache
from agents.nlp.content import Content
from agents.nlp.lexicon import lexicon, plain
from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.phrases import BLANK, kiosk_phrases
from avatar.kiosk.sheet import read_sheet
from models.runtime import Runtime

_MAX_NAMES = 8  # Each costs Whisper time, and tempts it to hear that name in noise.
_MAX_SUGGESTIONS = 4
_INNER_CAPITALS = re.compile(r"(?<=[a-zà-ÿ,] )[A-ZÀ-Þ][a-zà-ÿ]{2,}(?: [A-ZÀ-Þ][a-zà-ÿ]{2,})*")


def read_content(kiosk: Kiosk) -> Content:
    """Without skills or documents. Raises `InputError` for the first fault."""
    sheet = read_sheet(kiosk.folder, kiosk.settings.language)
    if sheet.faults:
        raise InputError(sheet.faults[0])
    rows = tuple(sheet.rows.values())
    return Content(kiosk.name, kiosk.settings.language, kiosk_phrases(kiosk), rows)


def kiosk_cache(kiosk: Kiosk, runtime: Runtime) -> Cache:
    return Cache(runtime.cache / "nlp" / hashlib.sha256(os.fsencode(kiosk.folder)).hexdigest()[:16])


def fixed_texts(kiosk: Kiosk) -> tuple[str, ...]:
    """What may be said word for word, and so can be rendered ahead: phrases, then answers."""
    content = read_content(kiosk)
    phrases = [text for text in content.phrases.values() if not BLANK.search(text)]
    return tuple(dict.fromkeys((*phrases, *(row.answer for row in content.rows))))


def kiosk_names(kiosk: Kiosk) -> tuple[str, ...]:
    """The proper names that visitors are likeliest to say, for the recogniser to expect.

    They are the `names` setting, or else words that example questions capitalise in mid-sentence.
    """
    if kiosk.settings.nlp.names is not None:
        return kiosk.settings.nlp.names
    if kiosk.settings.language == "de":  # It capitalises every noun.
        return ()
    words = lexicon(kiosk.settings.language)
    common = re.compile("|".join((*words.weekdays, *words.months, words.common_names)))
    questions = (question for row in read_content(kiosk).rows for question in row.questions)
    names = Counter(name for question in questions for name in _INNER_CAPITALS.findall(question))
    unusual = [name for name, _ in names.most_common() if not common.fullmatch(plain(name))]
    return tuple(unusual[:_MAX_NAMES])


def suggestions(kiosk: Kiosk) -> tuple[str, ...]:
    """Questions to offer on the screen: the first example of each of the first lasting rows."""
    rows = (row for row in read_content(kiosk).rows if row.questions and not row.is_dated)
    return tuple(row.questions[0] for row in rows)[:_MAX_SUGGESTIONS]
