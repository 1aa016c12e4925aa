"""`avatar test`: whether the kiosk still answers the operator's questions as they should be."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from avatar.drivers.stamping import ARBITRATOR
from avatar.factories import recipe
from avatar.factories.fetching import fetch_models
from avatar.kiosk.content import read_content
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.testing.cases import Visit, read_visits, tests_file
from avatar.testing.results import LastRun, Result, changes, describe, summary
from avatar.testing.visitor import Visitor
from avatar.testing.wanted import judge, outcome_of
from bus.core import Agent
from models.runtime import Runtime
from models.store import ModelError

if TYPE_CHECKING:
    from avatar.testing.speech import Room


def test(
    kiosk: Annotated[Path | None, Argument(help="Its folder. The museum by default.")] = None,
    file: Annotated[Path | None, Option(help="Tests to run instead of its tests.csv.")] = None,
    spoken: Annotated[
        bool, Option("--spoken", help="Say the questions, over noise, to the recogniser.")
    ] = False,
    voice: Annotated[
        list[str] | None, Option(help="The Piper voice that says them. One for each language.")
    ] = None,
    snr: Annotated[
        float, Option(min=-20, max=100, help="How far the noise is below that voice, in dB.")
    ] = 20,
    strict: Annotated[
        bool, Option("--strict", help="Fail on any question back that is not wanted.")
    ] = False,
    act: Annotated[bool, Option("--act", help="Really run skills that act.")] = False,
) -> None:
    """Ask the questions in tests.csv, and exit 1 if a reply is not the one wanted."""
    opened, runtime = open_kiosk(kiosk), Runtime()
    file = file or tests_file(opened.folder)
    visits = read_visits(file, opened)
    read_content(opened)  # A broken sheet should not have to wait for a download.
    room, unspoken = None, []
    if spoken or voice:
        from avatar.testing.speech import with_languages

        visits = with_languages(visits, opened.settings.languages)
        room = _room(opened, runtime, visits, voice or (), snr)
        unspoken = [each for each in visits if {case.language for case in each} - {*room.voices}]
        visits = [each for each in visits if each not in unspoken]
    names = ["nlp", ARBITRATOR, *(["voice"] if room else [])]
    fetch_models([model for name in names for model in recipe(name).models(opened)], runtime.store)
    agents = {name: recipe(name).load(opened, runtime) for name in names}
    if act:
        agents["nlp"].go_live()
    results = []
    for visit in visits:
        for result in _run(visit, agents, room, strict=strict):
            results.append(result)
            if result.verdict != "right":
                print(describe(result), flush=True)
    _compare(LastRun(opened.folder, file.resolve(), room and (voice, snr), strict, act), results)
    print(summary(results))
    if unspoken:
        places = "; ".join(case.place for visit in unspoken for case in visit)
        print(f"Not run, for lack of a voice: {places}.")
    raise typer.Exit(0 if all(result.passed for result in results) and not unspoken else 1)


def _room(
    kiosk: Kiosk, runtime: Runtime, visits: Sequence[Visit], chosen: Sequence[str], snr_db: float
) -> "Room":
    from avatar.testing.speech import Room, visitors_voice
    from models.piper.synthesiser import Piper
    from models.piper.voices import voice_model

    voices = {}
    for language in dict.fromkeys(case.language for visit in visits for case in visit):
        try:
            if not (name := visitors_voice(kiosk.settings, language, chosen)):
                raise ModelError("Its pack names none. Name a Piper voice with --voice.")
            fetch_models([model := voice_model(name)], runtime.store)
        except ModelError as error:
            if language == kiosk.settings.language:
                raise
            print(f'There is no voice for the questions in "{language}". {error}', file=sys.stderr)
            continue
        print(f"Spoken by {name}, with noise {snr_db:g} dB below it.", file=sys.stderr)
        voices[language] = Piper(runtime.store.path(model), runtime)
    return Room(voices, kiosk.settings, snr_db)


def _run(
    visit: Visit, agents: Mapping[str, Agent], room: "Room | None", *, strict: bool
) -> Iterator[Result]:
    if room:
        room.start_over()
    visitor = Visitor(agents, room)
    for count, case in enumerate(visit, 1):
        reply, heard = visitor.ask(case.question, case.language)
        if case.wanted:
            verdict, passed = judge(case.wanted, reply)
            yield Result(
                place=case.place,
                questions=tuple(each.question for each in visit[:count]),
                wanted=case.written,
                verdict=verdict,
                passed=verdict == "right" if strict else passed,
                outcome=outcome_of(reply),
                said=reply.text,
                heard=heard,
            )
    visitor.leave()


def _compare(last_run: LastRun, results: list[Result]) -> None:
    if (before := last_run.read()) is None:
        print("There is no earlier run to compare with.")
    elif changed := list(changes(before, results)):
        print("Changed since the last run:", *changed, sep="\n  ")
    else:
        print("Nothing has changed since the last run.")
    last_run.keep(results)
