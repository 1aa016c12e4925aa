"""Measures one replay: its turns, and the session as a whole."""

import dataclasses
from collections.abc import Iterator
from statistics import median

from avatar.research.annotations import Annotation, Annotator
from avatar.research.decisions import Difference
from avatar.research.recording import Recording
from avatar.research.replay import Replay
from avatar.research.stand_in import UNKNOWN_ANSWER
from avatar.research.study.rows import SessionRow, TurnRow, Visit
from avatar.research.study.spans import Span, shared_ms, spans_of, total_ms
from avatar.research.wording import printable
from avatar.telemetry.turns import TimedTurn, TurnFinder
from bus.events import Decision, Event, Media, Playback, Reply

VOICE_TIER = "voice: activity"
SPEECH_TIER = "speaker: speech"
_WORDS_TIER = "voice: words"
_CHANNEL = "channel"  # How the name of a speaker with a channel of their own begins.
_OUTCOMES = {"ignore": "ignored", "refer": "operator", "relay": "client"}
_REPLYING = ("say", "think", "sense")


class Watched:
    """Measures a replay while something else runs it, since perception is too slow to run twice."""

    def __init__(self, replay: Replay, *, observed: bool = False) -> None:
        self._observed = observed
        self.replay = dataclasses.replace(replay, run=self._run)
        self._original = replay
        self._visit: Visit | None = None

    def visit(self) -> Visit:
        if self._visit is None:
            for _ in self._run(False):
                pass
        assert self._visit
        return self._visit

    def _run(self, media: bool) -> Iterator[Event | Difference]:
        meter = _Meter(self._original)
        for item in self._original.run(media):
            meter.follow(item)
            yield item
        self._visit = meter.finish(self._observed)


class _Meter:
    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._is_variant = bool(replay.decisions and replay.decisions.is_variant)
        self._annotator = Annotator(replay.start_ms)
        self._finder = TurnFinder()
        self._rows: dict[str, TurnRow] = {}  # By the id of the decision.
        self._replies: dict[int, TurnRow] = {}  # By utterance.
        self._reports: dict[str, TurnRow] = {}  # By the id of a report of playback.
        self._in_visit = True
        self._diverged_ms: int | None = None

    def follow(self, item: Event | Difference) -> None:
        if isinstance(item, Difference):
            if item.diverges and self._diverged_ms is None:
                self._diverged_ms = item.at_ms - self._replay.start_ms
            return
        if isinstance(item, Media):
            return
        self._annotator.follow(item)
        if isinstance(item, Decision):
            self._decided(item)
        if self._is_variant:  # Its playback is borrowed or simulated, and no measurement.
            return
        if isinstance(item, Playback):
            self._played(item)
        for turn in self._finder.follow(item):
            self._timed(turn)

    def _decided(self, decision: Decision) -> None:
        if decision.action in ("begin_visit", "end_visit"):
            self._in_visit = decision.action == "begin_visit"
        is_reply = decision.action in _REPLYING
        if decision.turn or (is_reply and decision.utterance not in self._replies):
            self._rows[decision.id] = row = self._new_row(decision)
            if is_reply:
                self._replies[decision.utterance] = row
        is_part = decision.action in ("say", "say_more")
        if is_part and decision.reply and (own := self._replies.get(decision.utterance)):
            _hear(own, decision.reply)

    def _new_row(self, decision: Decision) -> TurnRow:
        row = TurnRow(
            turn=len(self._rows) + 1,
            at_ms=decision.published_ms - self._replay.start_ms,
            input="other",
            rule=decision.rule,
            action=decision.action,
            outcome=_OUTCOMES.get(decision.action, "no_reply"),
        )
        if turn := decision.turn:
            row.input, row.text = "typed" if turn.typed else "spoken", printable(turn.text)
            row.decision_ms = decision.published_ms - turn.end_ms
            row.end_ms = turn.end_ms - self._replay.start_ms
            row.speaker = f"face {turn.speaker.face}" if turn.speaker and turn.speaker.face else ""
        return row

    def _played(self, playback: Playback) -> None:
        if row := self._replies.get(playback.utterance):
            self._reports[playback.id] = row
            is_audible = playback.status in ("started", "resumed")
            status: str = "playing" if is_audible else playback.status
            if status == "stopped" and not row.playback:
                return  # Before it had made a sound.
            if status == "stopped" and not self._in_visit:
                status = "visit_ended"
            breaks_off = row.playback == "playing" and status in ("paused", "stopped")
            row.playback, row.interruptions = status, (row.interruptions or 0) + breaks_off

    def _timed(self, turn: TimedTurn) -> None:
        if (row := self._rows.get(turn.commit.id)) and turn.reply_ms is not None:
            row.reply_ms = turn.reply_ms
            for stage, took_ms in turn.stages_ms.items():
                setattr(row, f"{stage}_ms", took_ms)

    def finish(self, observed: bool) -> Visit:
        tiers = self._annotator.tiers()
        voices = tiers.get(VOICE_TIER, [])
        session = self._session()
        session.voice_ms = total_ms(spans_of(voices))
        if observed:
            rows = list(_heard(tiers.get(_WORDS_TIER, []), voices))
            session.replay, session.turns = "observed", len(rows)
            session.overlap_ms = _crosstalk_ms(voices)
        else:
            rows = list(self._rows.values())
            _count(session, rows)
            if not self._is_variant:
                self._add_sound(session, rows, tiers.get(SPEECH_TIER, []), spans_of(voices))
        for row in rows:
            row.participant, row.condition = session.participant, session.condition
            row.diverged = self._diverged_ms is not None and row.at_ms >= self._diverged_ms
        return Visit(session, rows)

    def _session(self) -> SessionRow:
        replay = self._replay
        kind = "other rules" if self._is_variant else "recorded"
        session = SessionRow(
            replay=kind if replay.decisions else "perception",
            duration_ms=duration_ms(replay, self._annotator),
            diverged_ms=self._diverged_ms,
            faults="; ".join(replay.faults),
        )
        if isinstance(replay.source, Recording):
            header = replay.source.header
            session.participant = printable(header.participant)
            session.condition = printable(header.condition)
            session.session, session.kiosk = printable(header.session), printable(header.kiosk)
        return session

    def _add_sound(
        self, session: SessionRow, rows: list[TurnRow], speech: list[Annotation], voice: list[Span]
    ) -> None:
        for row in rows:
            if row.playback:
                own = spans_of(each for each in speech if self._reports.get(each.event) is row)
                row.avatar_speech_ms, row.overlap_ms = total_ms(own), shared_ms(own, voice)
        waits_ms = [r.reply_ms for r in rows if r.input != "other" and r.reply_ms is not None]
        if waits_ms:
            session.median_reply_ms = float(median(waits_ms))
            session.longest_reply_ms = max(waits_ms)
        session.interruptions = sum(row.interruptions or 0 for row in rows)
        session.cut_short = sum(row.playback == "stopped" for row in rows)
        session.avatar_speech_ms = total_ms(spans_of(speech))
        session.overlap_ms = shared_ms(spans_of(speech), voice)


def _count(session: SessionRow, rows: list[TurnRow]) -> None:
    words = [row for row in rows if row.input != "other"]
    session.turns, session.replies = len(words), sum(row.action in _REPLYING for row in rows)
    for outcome in ("answered", "asked_back", "handed_off", "ignored", "unknown"):
        setattr(session, outcome, sum(row.outcome == outcome for row in rows))
    if waits_ms := [row.decision_ms or 0 for row in words if row.action in _REPLYING]:
        session.median_decision_ms = float(median(waits_ms))


def _heard(transcripts: list[Annotation], voices: list[Annotation]) -> Iterator[TurnRow]:
    """With no avatar nothing is decided, so each transcript is a turn."""
    floor: Annotation | None = None  # The one so far that ends last.
    for number, said in enumerate(transcripts, 1):
        row = TurnRow(turn=number, at_ms=said.start_ms, input="spoken", text=said.text)
        row.speaker, row.end_ms = said.speaker, said.end_ms
        if said.speaker.startswith(_CHANNEL):
            during = [a for a in voices if a.start_ms < said.end_ms and a.end_ms > said.start_ms]
            others = spans_of(each for each in during if each.speaker not in ("", said.speaker))
            row.overlap_ms = shared_ms(spans_of([said]), others)
        if said.speaker and floor and floor.speaker not in ("", said.speaker):
            row.gap_ms = said.start_ms - floor.end_ms
        if floor is None or said.end_ms > floor.end_ms:
            floor = said
        yield row


def _crosstalk_ms(voices: list[Annotation]) -> int | None:
    """Voices in one channel cannot be heard apart, so their overlap is unknown."""
    if not any(each.speaker.startswith(_CHANNEL) for each in voices):
        return None
    shared, reached_ms = [], 0
    for start_ms, end_ms in sorted(spans_of(voices)):  # A speaker's own never overlap.
        shared.append(Span(start_ms, min(end_ms, reached_ms)))
        reached_ms = max(reached_ms, end_ms)
    return total_ms(shared)


def duration_ms(replay: Replay, annotator: Annotator) -> int:
    """A replay of perception runs on past the end of its file."""
    return (None if replay.decisions else replay.source.duration_ms) or annotator.end_ms


def _hear(row: TurnRow, part: Reply) -> None:
    row.reply = printable(f"{row.reply} {part.text}".strip())
    row.answers = " ".join(dict.fromkeys((*row.answers.split(), *part.answers)))
    row.level = row.level or part.level or ""
    offers_rows = part.level in ("intent", "keyword") and not row.answers
    if UNKNOWN_ANSWER in row.reply and not row.level:
        row.outcome = "unknown"
    elif part.asks or offers_rows or (part.pending and not part.level):
        row.outcome = "asked_back"
    elif row.outcome != "asked_back":
        row.outcome = {"": "phrase", "handoff": "handed_off"}.get(row.level, "answered")
