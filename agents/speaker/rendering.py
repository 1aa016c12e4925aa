"""A sentence as sound and marks."""

from collections.abc import Iterator

from agents.speaker.marks import visemes, word_times
from agents.speaker.sentences import Sentence
from bus.events import Value, Viseme, Word
from models.speech import Synthesiser


class Piece(Value, frozen=True, kw_only=True):
    """A stretch of a sentence. The first has all the marks, timed from the sentence's start."""

    pcm: bytes
    visemes: tuple[Viseme, ...] = ()
    words: tuple[Word, ...] = ()
    is_stand_in: bool = False


def render(voice: Synthesiser, sentence: Sentence, speed: float) -> Iterator[Piece]:
    synthesis = voice.synthesise(sentence.spoken, speed)
    chunks = (chunk.astype("<i2").tobytes() for chunk in synthesis.chunks)
    yield Piece(
        pcm=next(chunks, b""),
        visemes=visemes(synthesis.phones),
        words=word_times(sentence.written, synthesis.phones),
        is_stand_in=synthesis.is_stand_in,
    )
    for pcm in chunks:
        yield Piece(pcm=pcm)
