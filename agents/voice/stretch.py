"""Speech that is decoded as one piece, and the words found in it so far."""

from dataclasses import dataclass, field, replace

from agents.voice.confidence import Recognised, is_clearly_speech
from agents.voice.frame import FRAME_MS, SILENCE_DB, Frame
from bus.events import Noise, Transcript, VoiceActivity

_AFTER_VOICE_MS = 200  # A final "s" or "t" can outlast what counts as voice.
_SENTENCE_MS = 900


@dataclass
class Stretch:
    number: int
    start_ms: int
    frames: list[Frame]
    end_ms: int = 0  # Of the last voiced frame.
    closed: bool = False
    undecoded: bool = True  # It holds voice that `words` takes no account of.
    words: Recognised = field(default_factory=Recognised)
    words_end_ms: int = 0
    reads_addition: bool = False  # The awaited reading is of `added_sound` alone.
    partial: Recognised = field(default_factory=Recognised)  # For captions, piece by piece.
    partial_end_ms: int = 0

    @property
    def length_ms(self) -> int:
        return self.end_ms - self.start_ms

    def sound(self, from_ms: int = 0) -> list[Frame]:
        until_ms = self.end_ms + _AFTER_VOICE_MS
        return [f for f in self.frames if f.end_ms > from_ms and f.start_ms < until_ms]

    def added_sound(self) -> list[Frame]:
        """What came after `words`, if there are any."""
        return self.sound(self.words_end_ms) if self.words.text else []

    def lacks_a_sentence(self, whole: Recognised) -> bool:
        """Whether a reading of the whole gained no words, though much was said after `words`."""
        voiced = [frame for frame in self.added_sound() if frame.speech >= 0.5]
        is_long = len(voiced) * FRAME_MS >= _SENTENCE_MS and is_clearly_speech(voiced)
        return is_long and 0 < whole.count <= self.words.count

    def with_addition(self, added: Recognised) -> Recognised:
        text = f"{self.words.text} {added.text}"
        return replace(added, text=text, alternatives=()) if added.text else added

    def activity(self, speaking: bool, since_ms: int) -> VoiceActivity:
        return VoiceActivity(
            stretch=self.number, speaking=speaking, start_ms=since_ms, end_ms=self.end_ms
        )

    def settle(self, words: Recognised) -> list[Transcript | Noise]:
        """Takes a reading of the whole, and answers the last pause."""
        self.undecoded = False
        if not self._adds_to_what_was_heard(words):
            noise = Noise(
                stretch=self.number,
                start_ms=max(self.start_ms, self.words_end_ms),
                end_ms=self.end_ms,
            )
            return [noise, *self.last_word()] if self.closed else [noise]
        self.words = self.partial = words
        self.words_end_ms = self.partial_end_ms = self.end_ms
        return [self._transcript(words, self.end_ms, final=self.closed)]

    def extend_partial(self, piece: Recognised, end_ms: int) -> list[Transcript]:
        self.partial_end_ms = end_ms
        if not piece.text:
            return []
        # Whisper ends every piece as if it were a sentence, but the visitor is still speaking.
        text = f"{self.partial.text} {piece.text.rstrip('.?!…')}".lstrip()
        self.partial = replace(piece, text=text)
        return [self._transcript(self.partial, end_ms, final=False)]

    def last_word(self) -> list[Transcript]:
        """The final transcript, if there were words."""
        if not self.words.text:
            return []
        return [self._transcript(self.words, self.words_end_ms, final=True)]

    def _adds_to_what_was_heard(self, words: Recognised) -> bool:
        if words.count > self.words.count:
            return True
        is_reworded = words.text not in ("", self.words.text)
        return is_reworded and is_clearly_speech(self.added_sound())

    def _transcript(self, words: Recognised, end_ms: int, final: bool) -> Transcript:
        return Transcript(
            stretch=self.number,
            text=words.text,
            confidence=words.confidence,
            alternatives=words.alternatives,
            language=words.language,
            language_chance=words.language_chance,
            final=final,
            level_db=round(max((frame.level_db for frame in self.frames), default=SILENCE_DB), 1),
            start_ms=self.start_ms,
            end_ms=end_ms,
        )
