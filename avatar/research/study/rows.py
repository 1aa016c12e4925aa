"""The rows of sessions.csv and turns.csv, as docs/studies.md describes them."""

import msgspec


class _Row(msgspec.Struct):
    file: str = ""
    side: str = ""
    participant: str = ""
    condition: str = ""


class SessionRow(_Row):
    """A measure is None if this kind of replay cannot know it."""

    session: str = ""
    kiosk: str = ""
    rules: str = ""
    replay: str = ""
    duration_ms: int = 0
    turns: int = 0
    replies: int | None = None
    answered: int | None = None
    asked_back: int | None = None
    handed_off: int | None = None
    ignored: int | None = None
    unknown: int | None = None
    median_decision_ms: float | None = None
    median_reply_ms: float | None = None
    longest_reply_ms: int | None = None
    interruptions: int | None = None
    cut_short: int | None = None
    voice_ms: int = 0
    avatar_speech_ms: int | None = None
    overlap_ms: int | None = None
    diverged_ms: int | None = None
    faults: str = ""


class TurnRow(_Row):
    turn: int = 0
    at_ms: int = 0
    end_ms: int | None = None
    input: str = ""
    speaker: str = ""
    text: str = ""
    rule: str = ""
    action: str = ""
    outcome: str = ""
    level: str = ""
    answers: str = ""
    reply: str = ""
    decision_ms: int | None = None
    reply_ms: int | None = None
    hearing_ms: int | None = None
    understanding_ms: int | None = None
    waiting_ms: int | None = None
    thinking_ms: int | None = None
    synthesis_ms: int | None = None
    delivery_ms: int | None = None
    playback: str = ""
    interruptions: int | None = None
    avatar_speech_ms: int | None = None
    overlap_ms: int | None = None
    gap_ms: int | None = None
    diverged: bool = False


class Visit(msgspec.Struct):
    """What one replay of one file gave."""

    session: SessionRow
    turns: list[TurnRow]


class SkippedRow(msgspec.Struct):
    file: str
    reason: str
