"""`avatar replay`."""

import gc
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from avatar.errors import InputError

if TYPE_CHECKING:
    from avatar.research.corpus.task import Performer, Task


def replay(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Recordings, sound or video files, or folders of them."),
    ],
    kiosk: Annotated[
        Path | None, Option(help="The museum by default. A recording brings its own rules.")
    ] = None,
    matrix: Annotated[
        Path | None, Option(help="Decide by this matrix. For a recording, print what changes.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print every event, one a line.")] = False,
    verify: Annotated[
        bool, Option("--verify", help="Exit 1 unless the decisions equal the recorded ones.")
    ] = False,
    perceive: Annotated[
        bool, Option("--perceive", help="Run a recording's media through the agents again.")
    ] = False,
    observe: Annotated[
        bool, Option("--observe", help="Only perceive, with no avatar: who spoke when, and what.")
    ] = False,
    export: Annotated[
        list[Path] | None,
        Option(
            help="Also write a .html, .csv, .jsonl, .eaf, .TextGrid, .rttm, .vtt, .mp4, .webm or "
            ".mcap file. May be repeated. {name} stands for the replayed file's name."
        ),
    ] = None,
    broker: Annotated[
        str | None,
        Option(metavar="URL", help="Play, in real time, to the engine that uses this broker."),
    ] = None,
    act: Annotated[bool, Option("--act", help="Really run skills that act.")] = False,
    anonymise: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="Copy recordings here with no faces, sound or visitor's words, and replay the "
            "copies.",
        ),
    ] = None,
    summary: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write sessions.csv and turns.csv here, and print no timeline."),
    ] = None,
    against: Annotated[
        Path | None,
        Option(help="With --summary: a second matrix or kiosk, to compare with on every file."),
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="How many files at a time. One for each core by default.")
    ] = None,
    afresh: Annotated[
        bool, Option("--afresh", help="Also replay the files that an earlier run finished.")
    ] = False,
) -> None:
    """Replay a recording, or any sound or video file, and explain each decision."""
    from avatar.research.anonymising import LIMITS, copy_paths
    from avatar.research.batch import export_paths, find_corpus
    from avatar.research.corpus.runner import run_corpus
    from avatar.research.corpus.task import Options, Performer, Task
    from avatar.research.study.summary import check_folder, part_path, write_summary

    if broker and (matrix or as_json or verify or export or summary):
        raise InputError(
            "With --broker the running engine decides. Leave out --matrix, --json, --verify, "
            "--export and --summary."
        )
    if anonymise and (broker or perceive or observe):
        raise InputError(
            "An anonymised copy has nothing to perceive. Leave out --perceive, --observe and "
            "--broker."
        )
    if against and not summary:
        raise InputError("--against writes its comparison into a summary. Add --summary DIR.")
    if against and observe:
        raise InputError("With --observe there is no avatar to compare. Leave out --against.")
    if against and act:
        raise InputError("With --against, skills that act would act twice. Leave out --act.")
    options = Options(
        kiosk=kiosk,
        matrix=matrix,
        perceive=perceive,
        observe=observe,
        act=act,
        as_json=as_json,
        verify=verify,
        against=against,
    )
    corpus = find_corpus(files, [folder for folder in (anonymise, summary) if folder])
    is_alone = len(corpus.files) == 1
    targets = export_paths(export or [], corpus.files)
    copies = copy_paths(anonymise, corpus.files) if anonymise else {}
    tasks = [
        Task(
            file,
            "replay" if is_alone else file.name,
            tuple(targets[file]),
            copy=copies.get(file),
            part=part_path(summary, file) if summary else None,
        )
        for file in corpus.files
    ]
    gc.freeze()  # Or every full collection walks all that was imported.
    performer = Performer(options)  # A fault in the rules is told once, before any work.
    if summary:
        check_folder(summary, [path for paths in targets.values() for path in paths])
    for note in corpus.notes():
        print(note, file=sys.stderr)
    if broker:
        if not act:
            _refuse_to_act(performer.replayer.kiosk.folder)
        raise typer.Exit(max(_play(performer, task, broker) for task in tasks))
    if is_alone:
        results = [performer.perform(tasks[0])]
    else:
        results = run_corpus(tasks, options, jobs, afresh=afresh)
    if summary:
        failed = {file: r.error for file, r in zip(corpus.files, results, strict=True) if r.error}
        done = [file for file in corpus.files if file not in failed]
        if done:  # A mistyped name must not empty the tables of an earlier run.
            write_summary(summary, done, corpus.passed_over | failed, options.rule_names)
    if anonymise and not all(result.error for result in results):
        print(LIMITS, file=sys.stderr)
    raise typer.Exit(max(result.status for result in results))


def _refuse_to_act(folder: Path) -> None:
    from avatar.kiosk.skills import read_skills

    if any(skill.acts for skill in read_skills(folder)):
        raise InputError(
            f"{folder} has skills that act, and the running engine would run them. "
            "Add --act if you mean it to."
        )


def _play(performer: "Performer", task: "Task", broker: str) -> int:
    from avatar.commands.options import reachable_broker
    from avatar.research.broadcast import broadcast

    try:
        opened = performer.open(task)
        broadcast(opened.events(), reachable_broker(broker), performer.replayer.kiosk.id)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    for fault in opened.faults:
        print(f"{opened.path}: {fault}.", file=sys.stderr)
    return 0
