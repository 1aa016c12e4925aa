"""What a kiosk knows, as frozen values."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from agents.nlp.matching.passages import Passage
from agents.nlp.matching.tables import Table
from agents.nlp.responders.skills.declaration import Skill
from bus.events import Card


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
