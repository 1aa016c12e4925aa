"""What an action works with: the text, reply, option or place that its rule and cues give."""

from collections.abc import Mapping
from typing import Any

from arbitrator.evaluator import Match
from arbitrator.screen import Screen
from bus.events import Option, Reply


def text(match: Match, phrases: Mapping[str, str], language: str = "") -> str:
    """`phrases` has the default language's by name, and another's as in "de.greeting"."""
    rule = match.rule
    phrase = phrases.get(f"{language}.{rule.phrase}") or phrases.get(rule.phrase or "")
    value = phrase if rule.phrase else rule.text or _argument(match)
    return str(value).strip() if isinstance(value, str | int | float) else ""


def chosen_reply(match: Match, screen: Screen) -> Reply | None:
    find = screen.option if match.rule.action == "choose" else screen.option_towards
    option: Option | None = find(_argument(match))
    return option.reply if option else None


def has_content(reply: Reply | None) -> bool:
    return bool(reply and (reply.text or reply.deferred))


def proposed(match: Match) -> Reply | None:
    return next((cue.reply for cue in match.cues if cue.reply), None)


def question_back(match: Match) -> Reply | None:
    return next((cue.question_back for cue in match.cues if cue.reply), None)


def field(match: Match, name: str) -> Any:
    return next((cue.get(name) for cue in match.cues if cue.get(name) is not None), None)


def _argument(match: Match) -> Any:
    return field(match, match.rule.from_field) if match.rule.from_field else match.rule.value


def coordinate(match: Match, name: str) -> float:
    value = field(match, name)
    return float(min(1, max(-1, value))) if isinstance(value, int | float) else 0.0
