"""What a kiosk knows, as frozen values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import msgspec

from agents.nlp.matching.passages import Passage
from agents.nlp.matching.tables import Table
from agents.nlp.responders.skills.declaration import Skill
from agents.nlp.responders.skills.translating import translated_skill
from bus.events import Card


@dataclass(frozen=True)
class Translation:
    """What the sheet has of a row in another language. Any of it may be missing."""

    language: str
    questions: tuple[str, ...] = ()
    answer: str = ""
    title: str = ""
    keywords: tuple[str, ...] = ()
    card_text: str = ""
    not_questions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    """One answer of the sheet. `cards`, `choices`, `yes` and `no` hold ids of rows or skills."""

    id: str
    questions: tuple[str, ...]
    answer: str
    title: str = ""
    keywords: tuple[str, ...] = ()
    card: Card | None = None
    cards: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    yes: str = ""
    no: str = ""
    expression: str = ""
    urgent: bool = False
    notify: bool = False  # Staff are called when it is said.
    not_questions: tuple[str, ...] = ()  # It must not take these, or any like them.
    valid_from: date = date.min
    valid_until: date = date.max
    translations: tuple[Translation, ...] = ()

    def translation(self, language: str) -> Translation:
        found = (each for each in self.translations if each.language == language)
        return next(found, Translation(language))

    def translated(self, language: str) -> "Row":
        """What it has in the default language fills the gaps, and its examples still count."""
        own = self.translation(language)
        title = own.title or ("" if own.questions else self.title)
        card = self.card and msgspec.structs.replace(
            self.card, title=own.title or self.title, text=own.card_text or self.card.text
        )
        return replace(
            self,
            questions=tuple(dict.fromkeys((*own.questions, *self.questions))),
            answer=own.answer or self.answer,
            title=title,
            keywords=(*own.keywords, *self.keywords),
            card=card,
            not_questions=(*own.not_questions, *self.not_questions),
        )

    @property
    def label(self) -> str:
        """What it is called in a choice."""
        return self.title or next(iter(self.questions), self.id)

    @property
    def links(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.cards, *self.choices, self.yes, self.no)))

    @property
    def is_dated(self) -> bool:
        return (self.valid_from, self.valid_until) != (date.min, date.max)

    def is_valid(self, day: date) -> bool:
        return self.valid_from <= day <= self.valid_until


@dataclass(frozen=True)
class Content:
    name: str
    language: str
    phrases: Mapping[str, str]
    rows: tuple[Row, ...]
    skills: tuple[Skill, ...] = ()
    passages: tuple[Passage, ...] = ()
    tables: tuple[Table, ...] = ()
    # The skills' `Literal` values and examples, for the processes that do not run the skills.
    values: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    other_phrases: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # By language.
    written_in: str = ""  # The kiosk's default language, if this is its content in another.

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language, *self.other_phrases)

    def translated(self, language: str) -> "Content":
        if language == self.language:
            return self
        return replace(
            self,
            language=language,
            phrases=self.other_phrases[language],
            rows=tuple(row.translated(language) for row in self.rows),
            skills=tuple(translated_skill(each, self.language, language) for each in self.skills),
            other_phrases={},
            written_in=self.language,
        )
