"""Chooses, from a kiosk's content, the words that the recogniser should expect."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from agents.nlp.content import Content, Row
from agents.nlp.language.lexicon import content_words, lexicon
from agents.nlp.language.sounds import SoundIndex
from agents.voice.expectation import Expectation, words_of
from avatar.kiosk.content import all_names, kiosk_names
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.slips import Slips

_MOST_FIRST = 40  # More than any prompt holds.
_MOST_CANDIDATES = 400
_MOST_TERMS = 5000  # Each takes a fraction of a millisecond to pronounce, when the kiosk loads.
_LONGEST_TERM_WORDS = 6
_SHORTEST_WORD = 4


def expectation(kiosk: Kiosk, content: Content) -> Expectation:
    values = _sayable(content.values)
    names = _sayable((*values, *all_names(kiosk, content)))
    first = (*kiosk_names(kiosk, content), *_covering(values[:_MOST_CANDIDATES]))
    return _of(content.language, content.rows, content.examples, first, names)


def expectation_in(language: str, kiosk: Kiosk, content: Content) -> Expectation:
    """For a language other than the default, whose words would draw the recogniser back to it.

    So it has no terms for a first reading. Names are kept for the second, where they sound near.
    """
    rows = [
        Row(row.id, own.questions, own.answer, own.title, own.keywords)
        for row in content.rows
        for own in [row.translation(language)]
    ]
    texts = (
        text for row in rows for text in (*row.questions, *row.keywords, row.title, row.answer)
    )
    written = f" {' '.join(words_of(' '.join(texts)))} "

    values = (each for each in content.values if f" {' '.join(words_of(each))} " in written)
    return _of(language, rows, (), (), _sayable((*values, *all_names(kiosk, content))))


def _of(
    language: str,
    rows: Sequence[Row],
    examples: Sequence[str],
    first: Sequence[str],
    names: Sequence[str],
) -> Expectation:
    asked = [text for row in rows for text in (*row.questions, *row.keywords, row.title) if text]
    words = Counter(word for text in (*asked, *examples) for word in words_of(text))
    common = lexicon(language)
    topics = [
        word
        for word, _ in words.most_common()
        if len(word) >= _SHORTEST_WORD and content_words(word, common)
    ]
    labels = (text for row in rows for text in (row.title, *row.keywords))
    topics += [label for label in _sayable(map(str.lower, labels)) if " " in label]
    answered = words_of(" ".join(row.answer for row in rows))
    everyday = re.findall(r"\w+", f"{common.function_words} {common.courtesy} {common.light}")
    questions = frozenset(tuple(words_of(text)) for row in rows for text in row.questions)
    return Expectation(
        first=tuple(first),
        known=frozenset((*words, *everyday, *answered, *words_of(" ".join(names)))),
        names=frozenset(names),
        sounds_like=SoundIndex([*dict.fromkeys((*names, *topics))][:_MOST_TERMS], language).like,
        examples=questions,
        sentences=(*examples, *(text for row in rows for text in row.questions), *names),
        slips=Slips(questions, language),
    )


def _sayable(terms: Iterable[str]) -> list[str]:
    short = (term for term in terms if len(words_of(term)) <= _LONGEST_TERM_WORDS)
    return list(dict.fromkeys(term for term in short if re.search(r"[^\W\d_]{2}", term)))


def _covering(values: Sequence[str]) -> list[str]:
    """Few values that between them have the words of all, those that add the most first."""
    lacking = {value: set(words_of(value)) for value in values}
    chosen: list[str] = []
    while len(chosen) < _MOST_FIRST and any(lacking.values()):
        best = max(lacking, key=lambda each: len("".join(lacking[each])) / (len(each) + 8))
        chosen.append(best)
        added = lacking[best]
        lacking = {value: words - added for value, words in lacking.items()}
    return chosen
