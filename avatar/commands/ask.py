"""`avatar ask`: the kiosk's answer to a typed question, with no microphone, camera or broker."""

import json
import secrets
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from avatar.drivers.stamping import ARBITRATOR
from avatar.drivers.virtual import VirtualDriver
from avatar.errors import InputError
from avatar.factories import recipe
from avatar.factories.fetching import fetch_models
from avatar.kiosk.content import read_content
from avatar.kiosk.folder import open_kiosk
from bus.core import Agent
from bus.events import Decision, Event, Proposal, Reply, Selection, TypedText
from models.runtime import Runtime

_LONG_ENOUGH_MS = 60_000  # Of virtual time, which costs nothing.
_READ_BACK_MS = 3000


def ask(
    text: Annotated[
        str | None, typer.Argument(help="Without it, each line of input is a new visitor's.")
    ] = None,
    kiosk: Annotated[Path | None, typer.Option(help="Its folder. The museum by default.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON line for each.")] = False,
    act: Annotated[bool, typer.Option("--act", help="Confirm and run a skill that acts.")] = False,
) -> None:
    """Print the kiosk's answer to a typed question."""
    opened, runtime, nlp = open_kiosk(kiosk), Runtime(), recipe("nlp")
    read_content(opened)  # A broken sheet should not have to wait for a download.
    fetch_models(nlp.models(opened), runtime.store)
    agents = {name: recipe(name).load(opened, runtime) for name in ("nlp", ARBITRATOR)}
    if act:
        agents["nlp"].go_live()
    limit = opened.settings.limits.text_chars
    for question in _lines() if text is None else [text]:
        if len(question) > limit:
            cure = "Shorten it, or raise text_chars under [limits]."
            print(f"A question is over {limit} characters. {cure}", file=sys.stderr)
            if text is not None:
                raise typer.Exit(2)
            question = ""  # Each line of output still stands for its line of input.
        reply, proposal = answer(agents, question, confirms=act)
        print(
            _json_line(reply, proposal, opened.settings.language) if as_json else reply.text,
            flush=True,
        )


def answer(
    agents: Mapping[str, Agent], question: str, *, confirms: bool = False
) -> tuple[Reply, Proposal]:
    """A new visitor's reply from nlp and the arbitrator, and the proposal behind it."""
    events: list[Event] = []
    session = f"ask-{secrets.token_hex(8)}"  # The keys of what skills do are made from it.
    driver = VirtualDriver(agents, events.append, session)
    driver.publish(TypedText(text=question.encode(errors="replace").decode()))
    driver.run_until(_READ_BACK_MS)
    if confirms and any(map(_is_read_back, events)):
        events[:] = [event for event in events if isinstance(event, Proposal)]
        driver.publish(Selection(choice="yes"))
    driver.run_until(_LONG_ENOUGH_MS)
    proposal = next((event for event in events if isinstance(event, Proposal)), None)
    if proposal is None:
        raise InputError("The kiosk could not read a question. Run `avatar check` on it.")
    decisions = (event for event in events if isinstance(event, Decision))
    parts = [d.reply for d in decisions if d.reply and d.action in ("say", "say_more")] or [Reply()]
    text = " ".join(part.text for part in parts if part.text)
    answers = tuple(name for part in parts for name in part.answers)
    return replace(parts[0], text=text, answers=answers), proposal


def _is_read_back(event: Event) -> bool:
    said = event.reply if isinstance(event, Decision) else None
    return bool(said and any(option.reply.key for option in said.options))


def _lines() -> Iterator[str]:
    return (line.decode("utf-8-sig", "replace").strip() for line in sys.stdin.buffer)


def _json_line(reply: Reply, proposal: Proposal, default_language: str) -> str:
    fields = {"text": reply.text, "answers": reply.answers, "asks": reply.asks}
    fields["language"] = reply.language or default_language
    is_declined = not reply.level or proposal.reply.level == "handoff"
    level, confidence = reply.level or "handoff", 0.0 if is_declined else proposal.certainty
    return json.dumps(fields | {"level": level, "confidence": confidence, "steps": proposal.steps})
