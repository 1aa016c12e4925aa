"""When a spoken turn is over.

voice and nlp report independently, so their events come in any order. Everything here is
therefore a comparison of when things happened in the room, never of which arrived first.
"""

import msgspec

from arbitrator.settings import TurnSettings
from arbitrator.signals import UNREAD, Signal, turn_signal
from bus.events import Event, Noise, Proposal, Reply, Talk, Transcript, VoiceActivity

NEVER_MS = -(2**50)
FOR_EVER_MS = 2**50


class Span(msgspec.Struct):
    start_ms: int = NEVER_MS
    end_ms: int = NEVER_MS

    @property
    def ongoing(self) -> bool:
        return self.end_ms == FOR_EVER_MS

    def begin(self, at_ms: int) -> None:
        if not self.ongoing:
            self.start_ms, self.end_ms = at_ms, FOR_EVER_MS

    def end(self, at_ms: int) -> None:
        if self.ongoing:
            self.end_ms = at_ms

    def overlaps(self, other: Event | Signal) -> bool:
        return other.start_ms <= self.end_ms and other.end_ms >= self.start_ms


class SpokenTurn(msgspec.Struct):
    began_ms: int | None = None  # None between turns.
    news_ms: int = 0  # When voice or nlp last reported on this turn.
    first_onset_ms: int = NEVER_MS
    onset_ms: int = NEVER_MS
    pause_ms: int = NEVER_MS
    decoded_ms: int = NEVER_MS  # Sound up to here is known to be words or noise.
    closed_ms: int = NEVER_MS  # Words up to here belong to earlier turns.
    joined_ms: int = NEVER_MS  # When this arbitrator began to listen.
    revision: Signal | None = None  # The latest proposal.
    unread: Signal | None = None  # A transcript that is later still.
    answered: Reply | None = None  # What was proposed for the last turn that was acted on.
    level_db: float | None = None  # Of the latest words.
    button: Span = msgspec.field(default_factory=Span)
    playback: Span = msgspec.field(default_factory=Span)

    @property
    def open(self) -> bool:
        return self.began_ms is not None

    @property
    def voice_on(self) -> bool:
        return self.onset_ms > self.pause_ms

    def is_muted(self, speech: Event, settings: TurnSettings) -> bool:
        if self.button.overlaps(speech):
            return False
        echo = self.playback.start_ms < speech.end_ms < self.playback.end_ms + settings.echo_tail_ms
        return settings.push_to_talk or (settings.half_duplex and echo)

    def press(self, talk: Talk, now_ms: int) -> None:
        if talk.down:
            self.button.begin(talk.end_ms)
            self._note(now_ms)
        else:
            self.button.end(talk.end_ms)
            self.news_ms = now_ms

    def hear_voice(self, activity: VoiceActivity, now_ms: int, settings: TurnSettings) -> bool:
        """Whether this is the onset of a voice that counts."""
        if not activity.speaking:
            self.pause_ms = max(self.pause_ms, activity.end_ms)
            self.news_ms = now_ms
            return False
        if activity.end_ms <= self.closed_ms or self.is_muted(activity, settings):
            return False
        if not self.open:
            self.first_onset_ms = activity.start_ms
        self.onset_ms = max(self.onset_ms, activity.end_ms)
        self._note(now_ms)
        return True

    def hear_result(self, result: Transcript | Noise, now_ms: int, settings: TurnSettings) -> None:
        self.decoded_ms = max(self.decoded_ms, result.end_ms)
        if isinstance(result, Noise) or result.final:
            self.pause_ms = max(self.pause_ms, result.end_ms)
        if isinstance(result, Noise) or not result.text or self.is_muted(result, settings):
            return
        if result.final and result.end_ms < self.joined_ms:
            return  # nlp proposes nothing for a repeat, and its proposal may have been lost.
        self.level_db = result.level_db
        latest = self.unread or self.revision
        if result.end_ms > (latest.end_ms if latest else self.closed_ms):
            self.unread = turn_signal(result, now_ms)
            self._note(now_ms)

    def hear_proposal(
        self, proposal: Proposal, now_ms: int, settings: TurnSettings
    ) -> Signal | None:
        """Muted words need no waiting for, so they come back at once as a turn."""
        self.decoded_ms = max(self.decoded_ms, proposal.end_ms)
        if self.revision and proposal.end_ms < self.revision.end_ms:
            return None
        signal = turn_signal(proposal, now_ms)
        if self.unread and self.unread.end_ms <= proposal.end_ms:
            self.unread = None
        if not self.revision and self.is_muted(proposal, settings):
            self.closed_ms = proposal.end_ms
            signal.fields["muted"] = True
            return signal
        reply = proposal.reply if proposal.sure else proposal.question_back or proposal.reply
        extends = proposal.continues or proposal.start_ms < self.closed_ms
        signal.fields["same_answer"] = extends and _same(self.answered, reply)
        self.revision = signal
        self._note(now_ms)
        return None

    def void_revision(self) -> None:
        """A reply that draws on a visit ends with it, and nlp reads the words again."""
        self.answered = None
        if (words := self.revision) and words.visit:
            words.fields |= {"label": UNREAD, "urgent": False, "same_answer": False}
            words.reply = words.question_back = None
            self.unread, self.revision = self.unread or words, None

    def lose_voice(self) -> None:
        """No more will be reported of the sound so far."""
        self.decoded_ms = self.pause_ms = max(self.onset_ms, self.pause_ms, self.decoded_ms)

    def due_ms(self, settings: TurnSettings, nlp_down: bool) -> int | None:
        if self.began_ms is None:
            return None
        limit_ms = self.began_ms + settings.longest_turn_ms
        if self.button.ongoing:
            return limit_ms
        if self.voice_on or self.pause_ms > self.decoded_ms or (self.unread and not nlp_down):
            return min(limit_ms, self.news_ms + settings.words_deadline_ms)
        words = self.unread or self.revision
        if words is None or self.button.overlaps(words):
            return self.news_ms
        # A wordless "er" is not silence, but a string of noises must not hold the turn open.
        quiet_from_ms = min(self.decoded_ms, words.end_ms + settings.longest_silence_ms)
        return min(limit_ms, quiet_from_ms + settings.silence_ms(words.get("completeness")))

    def close(self, now_ms: int, settings: TurnSettings) -> Signal | None:
        """Ends the turn, and returns its words if it had any."""
        if now_ms >= self.news_ms + settings.words_deadline_ms:
            self.lose_voice()
        self.button.end(now_ms)
        nlp_is_silent = self.unread and now_ms >= self.news_ms + settings.longest_silence_ms
        words = self.unread if nlp_is_silent else self.revision or self.unread
        self.began_ms = self.revision = self.unread = None
        if words:
            self.closed_ms = words.end_ms
            words.arrived_ms = now_ms
        return words

    def _note(self, now_ms: int) -> None:
        self.news_ms = now_ms
        if self.began_ms is None:
            self.began_ms = now_ms


def _same(earlier: Reply | None, later: Reply) -> bool:
    """A deferred reply is never the same, since the added words may change what it works out."""
    if earlier is None or earlier.deferred or later.deferred:
        return False
    return (earlier.answers, earlier.text) == (later.answers, later.text)
