"""Skills: typed Python functions that work an answer out."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from bus.events import Card, Evidence, Line


@dataclass(frozen=True)
class Request:
    """What a skill is asked. A parameter of this type receives it."""

    text: str
    """The visitor's words for this skill: one part, if they asked several things."""
    now: datetime
    """The kiosk's local time."""
    history: tuple[Line, ...] = ()
    """The visit so far, oldest first, without this request."""
    evidence: Mapping[str, Evidence] = field(default_factory=dict)
    """By type, the cues that the skill `needs`. One that did not come is absent."""
    language: str = "en"
    """The visitor's, as a code such as "de"."""


@dataclass(frozen=True)
class Result:
    """What a skill may return in place of plain text."""

    text: str
    cards: tuple[Card, ...] = ()
    expression: str = ""


class Words:
    """In `Annotated[int, Words("child", "kids")]`: what visitors call the thing counted.

    With a `Literal`, they are words that stand before its value, such as "from" or "to".
    """

    def __init__(self, *words: str) -> None:
        self.words = words


@dataclass(frozen=True)
class Ask:
    """How a parameter is asked for, as in `Annotated[str, Ask("Your name?", private=True)]`."""

    question: str = ""
    private: bool | None = None  # By default, an acting skill's text and any date of birth are.


class Translated:
    """A parameter in a further language, as in `Translated("de", "Welche Größe?", label="Größe")`.

    `values` has the words for a `Literal`'s values: the one to say, then others after "|".
    """

    def __init__(
        self,
        language: str,
        question: str = "",
        *,
        label: str = "",
        values: Mapping[str, str] | None = None,
    ) -> None:
        self.language, self.question, self.label = language, question, label
        self.values = dict(values or {})


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Any  # One of `_KINDS`, or a `Literal` of strings.
    words: tuple[str, ...]
    required: bool
    question: str = ""
    is_private: bool = False
    is_answer: bool = False  # A `str` that is asked for, and so is not the request itself.
    is_birth: bool = False
    translations: tuple[Translated, ...] = ()
    # These are set for a visitor whose language is not the default.
    names: tuple[str, ...] = ()  # What it is called there. The first is said.
    spellings: tuple[tuple[str, Any], ...] = ()  # Other words for a `Literal`'s values.
    is_name: bool = False
    untranslated: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        usual = "date of birth" if self.name == "dob" else self.name.replace("_", " ")
        return next(iter(self.names), usual)

    def said(self, value: Any) -> str:
        return next((text for text, each in self.spellings if each == value), str(value))


_KINDS = (Request, str, int, float, date, time)
_BIRTH = re.compile(r"birth|(^|_)(dob|born)($|_)|naissance|geburt|nacimiento")


@dataclass(frozen=True)
class Skill:
    """Made by `@skill`. Calling it calls the function, so it can be tested like any other."""

    function: Callable[..., Any]
    id: str
    description: str
    examples: tuple[str, ...]
    keywords: tuple[str, ...]
    needs: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    acts: bool = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)


def skill(
    *,
    examples: Iterable[str],
    keywords: Iterable[str] = (),
    needs: Iterable[str] = (),
    acts: bool = False,
) -> Callable[[Callable[..., Any]], Skill]:
    """Makes a function, plain or async, into a skill.

    Its name is its id, and its docstring's first line is its description. It returns text, a
    `Result`, or None if it has no answer. `needs` names types of cue to be sensed first.
    One that `acts` changes the world, so it is confirmed first and runs only once.
    """
    if any(isinstance(value, str) for value in (examples, keywords, needs)):
        raise TypeError("examples, keywords and needs are lists of text")

    def declare(function: Callable[..., Any]) -> Skill:
        name, asked = function.__name__, tuple(examples)
        description = (inspect.getdoc(function) or "").partition("\n")[0]
        if not (description and asked):
            raise TypeError(f"the skill {name} needs a docstring and at least one example")
        parameters = _parameters(function, acts)
        return Skill(
            function, name, description, asked, tuple(keywords), tuple(needs), parameters, acts
        )

    return declare


def _parameters(function: Callable[..., Any], acts: bool) -> tuple[Parameter, ...]:
    hints = get_type_hints(function, include_extras=True)
    parameters = []
    for name, parameter in inspect.signature(function).parameters.items():
        kind, notes = _unwrap(hints.get(name))
        if kind not in _KINDS and get_origin(kind) is not Literal:
            raise TypeError(
                f"the parameter {name} of {function.__name__} must be typed as "
                "Request, str, int, float, date, time or a Literal"
            )
        ask = next((note for note in notes if isinstance(note, Ask)), None)
        translations = tuple(note for note in notes if isinstance(note, Translated))
        for value in (value for each in translations for value in each.values):
            if value not in get_args(kind):
                raise TypeError(
                    f'"{value}" is translated, but is no value of the parameter {name} '
                    f"of {function.__name__}"
                )
        is_answer = kind is str and (acts or ask is not None)
        is_birth = kind is date and _BIRTH.search(name) is not None
        is_private = (acts and is_answer) or is_birth
        parameters.append(
            Parameter(
                name,
                kind,
                tuple(word for note in notes if isinstance(note, Words) for word in note.words),
                parameter.default is parameter.empty,
                ask.question if ask else "",
                is_private if ask is None or ask.private is None else ask.private,
                is_answer,
                is_birth,
                translations,
            )
        )
    return tuple(parameters)


def _unwrap(hint: Any) -> tuple[Any, tuple[object, ...]]:
    """The type inside `Annotated` and `| None`, and the notes that it came with."""
    inner = [argument for argument in get_args(hint) if argument is not NoneType]
    if get_origin(hint) is Annotated:
        return _unwrap(inner[0])[0], tuple(inner[1:])
    if get_origin(hint) in (Union, UnionType) and len(inner) == 1:
        return _unwrap(inner[0])
    return hint, ()
