"""Hands each event to its reducer, and yields the cues that follow from it."""

from collections.abc import Callable, Iterator

from arbitrator.actions import Actions, Why
from arbitrator.memory import Memory
from arbitrator.settings import TurnSettings
from arbitrator.signals import DERIVED, Signal, turn_signal
from arbitrator.utterance import Utterance
from bus.events import (
    Answer,
    ClientCommand,
    Cue,
    Event,
    Faces,
    Gesture,
    LanguageChoice,
    Lips,
    Noise,
    OperatorCommand,
    Playback,
    Presence,
    Proposal,
    Release,
    Selection,
    SessionEnd,
    StartOver,
    Status,
    Talk,
    Touch,
    Transcript,
    TypedText,
    VoiceActivity,
)

MOST_HOPS = 5  # The longest honest chain (sense, think, say) has 3.
_LOOP_OVER_MS = 30_000  # The fallback may feed the loop, so it is said once, not once a round.
_SEEN_IDS = 256  # A broker repeats only what was in flight.
_LONGEST_HOLD_MS = 30_000  # In case a gesture's release is lost.


class Intake:
    def __init__(
        self,
        memory: Memory,
        settings: TurnSettings,
        actions: Actions,
        heeds: Callable[[Signal], bool],
    ) -> None:
        """`heeds` says whether the matrix would act on a turn, if it were over."""
        self._heeds = heeds
        self._memory = memory
        self._settings = settings
        self._actions = actions

    def refuses(self, event: Event) -> bool:
        """Drops an event that must change nothing, and records why."""
        memory = self._memory
        keys = [event.id] if event.id else []
        if isinstance(event, Gesture):  # Published twice, it has two ids but one onset.
            keys.append(f"{event.gesture} {event.direction} {event.count} {event.start_ms}")
        if any(key in memory.seen for key in keys):
            self._ignore(event, "duplicate", "duplicate: it has been received before")
            return True
        memory.seen += keys
        del memory.seen[:-_SEEN_IDS]
        if isinstance(event, Cue) and event.hops > MOST_HOPS:
            looped_ms, memory.looped_ms = memory.looped_ms, memory.now_ms
            if memory.now_ms - looped_ms < _LOOP_OVER_MS:
                return True  # Any decision, even to ignore it, could cause the next round.
        if _meant_for_visit(event) not in (None, memory.visit.current):
            self._ignore(event, "stale", "stale: it was meant for another visit")
            return True
        if event.type in DERIVED:
            self._ignore(event, "reserved", f"only the arbitrator derives {event.type}")
            return True
        return False

    def signals(self, event: Event) -> Iterator[Signal]:
        memory, settings, now_ms = self._memory, self._settings, self._memory.now_ms
        if isinstance(event, TypedText | Selection | Talk):
            memory.visit.touch(now_ms)
        if isinstance(event, Talk | Touch):
            memory.speakers.touch(now_ms, is_talk_button=isinstance(event, Talk))
        match event:
            case Lips():
                yield from self._lips(event)
            case VoiceActivity() if memory.spoken.hear_voice(event, now_ms, settings):
                yield Signal.of(event, now_ms, "voice.began")
            case Transcript() | Noise():
                memory.spoken.hear_result(event, now_ms, settings)
            case Proposal():
                yield from self._proposal(event)
            case Playback():
                yield from self._playback(event)
            case Faces():
                yield from self._faces(event)
            case Presence() if not memory.visit.is_outdated(event):
                yield from self._presence(event)
            case Touch() | LanguageChoice(by="button"):
                yield from self._sign_of_someone(event, "touch")
                memory.visit.touch(now_ms)
                memory.visit.attended = True
            case Release():
                self._release(event)
            case Answer():
                yield from self._answer(event)
            case TypedText():
                memory.typed.hear_text(event, now_ms)
            case Talk():
                memory.spoken.press(event, now_ms)
            case OperatorCommand():
                self._command(event)
            case Status():
                yield from self._status(event)
            case SessionEnd():
                self._drop_open_turns("stale: the client has left")
            case StartOver():
                self._drop_open_turns("stale: the visitor has started over")
                memory.spoken.lose_voice()
                memory.spoken.closed_ms = max(memory.spoken.closed_ms, event.end_ms)

    def own_signal(self, event: Event) -> Signal:
        """The event as a cue in its own right."""
        memory = self._memory
        signal = Signal.of(event, memory.now_ms)
        signal.owed = isinstance(event, Gesture | Selection | OperatorCommand | ClientCommand | Cue)
        if isinstance(event, Gesture) and event.held:
            signal.held_until_ms = event.end_ms + _LONGEST_HOLD_MS
        if isinstance(event, Cue) and memory.utterance and event.type in memory.utterance.missing:
            memory.utterance.take_evidence(event)
            memory.visit.keep(memory.now_ms, self._settings.linger_ms)
            signal.owed = False
        return signal

    def _lips(self, lips: Lips) -> Iterator[Signal]:
        speakers, spoken, now_ms = self._memory.speakers, self._memory.spoken, self._memory.now_ms
        had_rested = speakers.rested_ms(now_ms)
        speakers.see(lips)
        if spoken.open and spoken.voice_on:
            # Lips that start to move are a new onset: the voice so far was someone else's.
            is_onset = had_rested and not speakers.rested_ms(now_ms)
            yield Signal.of(lips, now_ms, "voice.began" if is_onset else "voice.continues")

    def _faces(self, event: Faces) -> Iterator[Signal]:
        memory = self._memory
        visitors = [face for face in event.faces if face.engaged]
        if visitors and memory.visit.identity.watched_ms is not None:
            memory.visit.identity.watched_ms = event.end_ms
        askers = [face for face in event.faces if face.id == memory.speakers.focus != 0]
        for face in (*askers, *visitors)[:1]:
            yield Signal.of(event, memory.now_ms, "visitor.moved", x=face.x, y=face.y)

    def _presence(self, presence: Presence) -> Iterator[Signal]:
        visit, now_ms = self._memory.visit, self._memory.now_ms
        had_face = visit.identity.had_face
        is_new_face = visit.follow_face(presence, self._settings)
        arrived = visit.see(presence, now_ms, self._settings)
        if is_new_face:
            was_blind, visit.identity.blind = visit.identity.blind, False
            if visit.open and visit.identity.doubted:
                replaces = had_face and not was_blind
                yield Signal.of(presence, now_ms, "visitor.unknown", by="face", replaces=replaces)
            arrived |= not (visit.open or was_blind)  # After a fault, nobody is greeted twice.
        if arrived:
            yield Signal.of(presence, now_ms, "visitor.arrived")

    def _sign_of_someone(self, event: Event, by: str) -> Iterator[Signal]:
        memory, gap_ms = self._memory, self._settings.same_person_ms
        if memory.visit.is_doubted_after(event.start_ms, event.end_ms, gap_ms):
            yield Signal.of(event, memory.now_ms, "visitor.unknown", by=by, replaces=True)

    def _command(self, command: OperatorCommand) -> None:
        memory = self._memory
        if memory.now_ms < memory.operator_until_ms:
            memory.operator_until_ms = memory.now_ms + self._settings.take_over_ms
        if command.command == "stop":
            for cue in memory.recent:
                if cue.type == command.type and cue.waits:
                    cue.waits = {}
                    self._actions.drop(cue, "stale", "stale: the operator has said stop")

    def _status(self, status: Status) -> Iterator[Signal]:
        memory, now_ms = self._memory, self._memory.now_ms
        has_returned = memory.nlp_down and "nlp" not in status.down
        memory.down = status.down
        if has_returned:
            yield Signal.of(status, now_ms, "nlp.returned")
        memory.visit.set_camera(status.camera, now_ms, self._settings)
        if "voice" in status.down:
            memory.spoken.lose_voice()
        if not status.camera:
            for cue in memory.recent:
                cue.held_until_ms = cue.held_until_ms and min(cue.held_until_ms, now_ms)
        first, memory.started = not memory.started, True
        if first:
            memory.language = status.language
        if first and (status.last_utterance or status.last_visit):
            memory.spoken.joined_ms = now_ms
            memory.visit.carry_on(status, self._settings)
            memory.visit.touch(now_ms)
            memory.told_state = None
            memory.last_utterance = status.last_utterance
            if status.last_utterance:
                number = status.last_utterance
                memory.utterance = Utterance(number=number, stage="playing", news_ms=now_ms)
                memory.utterance.audible = status.playing or None
            cause = Signal.of(status, now_ms)
            yield Signal.at(now_ms, "arbitrator.restarted", cause, playing=status.playing)
            if status.unfinished:
                self._actions.reopen(status.unfinished, Why("restart", cause.causes, cause.hops))
                if not memory.nlp_down:  # When the broker was lost, nlp has started afresh too.
                    yield Signal.of(status, now_ms, "nlp.returned")

    def _proposal(self, proposal: Proposal) -> Iterator[Signal]:
        memory = self._memory
        if (
            memory.typed.is_closed(proposal)
            if proposal.typed
            else proposal.end_ms <= memory.spoken.closed_ms
        ):
            self._ignore(proposal, "stale", "stale: its turn has ended")
            return
        is_muted = not proposal.typed and memory.spoken.is_muted(proposal, self._settings)
        if not is_muted and self._heeds(turn_signal(proposal, memory.now_ms)):
            yield from self._sign_of_someone(proposal, "words")
        if proposal.visit not in (0, memory.visit.current):
            self._ignore(proposal, "stale", "stale: it draws on a visit that has ended")
        elif proposal.typed:
            yield memory.typed.hear_proposal(proposal, memory.now_ms)
        elif muted := memory.spoken.hear_proposal(proposal, memory.now_ms, self._settings):
            yield muted
        elif (revision := memory.spoken.revision) and self._heeds(revision):
            assert revision.turn
            yield Signal.of(proposal, memory.now_ms, "turn.revised", text=revision.turn.text)

    def _answer(self, answer: Answer) -> Iterator[Signal]:
        memory, utterance = self._memory, self._memory.utterance
        if not (
            utterance
            and utterance.number == answer.utterance
            and utterance.stage in ("thinking", "streaming")
        ):
            self._ignore(answer, "stale", "stale: its utterance has ended")
        elif answer.hops > MOST_HOPS:
            yield Signal.of(answer, memory.now_ms, "arbitrator.loop")
        elif answer.last and not (answer.reply.text or utterance.said):
            yield Signal.of(answer, memory.now_ms, "answer.failed", stage=utterance.stage)
        else:
            first = not utterance.said
            self._actions.relay(utterance, answer)
            if first and memory.spoken.open:  # The visitor began while the avatar was thinking.
                yield Signal.at(memory.now_ms, "voice.began", Signal.of(answer, memory.now_ms))

    def _playback(self, playback: Playback) -> Iterator[Signal]:
        memory, utterance = self._memory, self._memory.utterance
        if not (utterance and utterance.said and utterance.number == playback.utterance):
            return
        if not utterance.follow(playback):
            memory.spoken.playback.begin(playback.end_ms)
        else:
            memory.utterance = None
            memory.spoken.playback.end(playback.end_ms)
            if utterance.farewell:
                yield Signal.of(playback, memory.now_ms, "visitor.parted")

    def _release(self, release: Release) -> None:
        for cue in self._memory.recent:
            if cue.held_until_ms is not None and cue.start_ms == release.start_ms:
                cue.held_until_ms = release.end_ms

    def _drop_open_turns(self, reason: str) -> None:
        memory = self._memory
        turns = [cue for cue in memory.recent if cue.turn]
        memory.recent = [cue for cue in memory.recent if not cue.turn]
        if spoken := memory.spoken.close(memory.now_ms, self._settings):
            turns.append(spoken)
        while memory.typed.unread:
            turns.append(memory.typed.give_up())
        for turn in turns:
            self._actions.drop(turn, "stale", reason)

    def _ignore(self, event: Event, rule: str, reason: str) -> None:
        self._actions.ignore(Why(rule, (event.id,) if event.id else (), event.hops), reason)


def _meant_for_visit(event: Event) -> object:
    if isinstance(event, Cue) and event.type.startswith("staff."):
        return event.fields.get("visit")
    return event.visit if isinstance(event, OperatorCommand) else None
