"""The public Python API. Skills, plug-ins and research scripts import only from here."""

from importlib import import_module
from typing import TYPE_CHECKING

from agents.nlp.responders.skills.declaration import Ask, Request, Result, Translated, Words, skill
from avatar.errors import InputError
from avatar.factories.plugin import Setup
from bus.core import (
    Agent,
    Cancel,
    Core,
    Done,
    Failed,
    Input,
    Job,
    Listen,
    Output,
    Part,
    Tick,
    Timer,
)
from bus.events import (
    Audio,
    Card,
    Cue,
    Decision,
    Event,
    Evidence,
    Faces,
    Gesture,
    Line,
    Playback,
    PlayedAudio,
    Presence,
    Proposal,
    Transcript,
    Video,
)

if TYPE_CHECKING:
    from avatar.research.anonymising import anonymise
    from avatar.research.decisions import Difference
    from avatar.research.exports import export
    from avatar.research.recording import Recording
    from avatar.research.replay import Replay, Replayer
    from avatar.running.embedding import Engine
    from avatar.telemetry.turns import TimedTurn, find_turns

__all__ = [
    "Agent",
    "Ask",
    "Audio",
    "Cancel",
    "Card",
    "Core",
    "Cue",
    "Decision",
    "Difference",
    "Done",
    "Engine",
    "Event",
    "Evidence",
    "Faces",
    "Failed",
    "Gesture",
    "Input",
    "InputError",
    "Job",
    "Line",
    "Listen",
    "Output",
    "Part",
    "Playback",
    "PlayedAudio",
    "Presence",
    "Proposal",
    "Recording",
    "Replay",
    "Replayer",
    "Request",
    "Result",
    "Setup",
    "Tick",
    "TimedTurn",
    "Timer",
    "Transcript",
    "Translated",
    "Video",
    "Words",
    "anonymise",
    "export",
    "find_turns",
    "skill",
]

# Imported on first use, so that a skill does not load the engine or the research tools.
_LAZY = {
    "Difference": "avatar.research.decisions",
    "Engine": "avatar.running.embedding",
    "Recording": "avatar.research.recording",
    "Replay": "avatar.research.replay",
    "Replayer": "avatar.research.replay",
    "TimedTurn": "avatar.telemetry.turns",
    "anonymise": "avatar.research.anonymising",
    "export": "avatar.research.exports",
    "find_turns": "avatar.telemetry.turns",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
