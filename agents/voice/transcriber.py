"""Frames in, words out: tells the recogniser what to expect, and looks again if in doubt."""

import math
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from agents.voice.confidence import Recognised, believe, is_clearly_speech, may_be_a_sentence
from agents.voice.expectation import Expectation, OpenQuestion, words_of
from agents.voice.frame import FRAME_MS, Frame
from agents.voice.language import Choice, Visit, choose
from agents.voice.reverberation import sound_of
from bus.core import GIVE_WAY
from bus.events import Alternative
from models.recognition import Hint, Hypothesis, SpeechToText, Utterance

_WORD_MS = 1100  # With the quiet before and after it.
_CLEAR = 0.74  # The accuracy of a reading that is taken at once,
_CERTAIN = 0.97  # and of one that is even if it all but has a name.
_NEAR_NAME = 0.65  # The similarity in sound that is meant by "all but".
_FAIRLY_SURE, _FAINTLY_NEAR, _VERY_NEAR = 0.91, 0.5, 0.85
_OTHER_SPEECH = 0.4  # The share of unknown words in speech that is not about the kiosk.
_MISHEARD_NAME_WORDS = 3  # So many unknown words may all be one name.
_LONG_WORDS = 9  # From here, one wrong ordinary word seldom changes the answer.
_LONGEST_REQUEST_WORDS = 32
_RECITED_SHARE, _SLOWEST_WORD_MS = 0.65, 700
_SENTENCE_WORDS = 4
_LEGIBLE = 0.42  # The accuracy under which a reading shows nothing of whether it is speech.
_SOME_OTHER_SPEECH = 0.2
_TELLING_LETTERS = 4  # The shorter words of a term, such as "of", are in all speech.
_MOST_NEAR_MISSES = 6
_PER_UNKNOWN_WORD = 1.0  # Log odds against a reading, for each word that the kiosk does not know.
_PER_STRAY_WORD = 2.5  # The same in a request that names something of the kiosk's.
_FOR_AN_EXAMPLE = 0.7  # And for one that is an example question, word for word.
_LEAST_SHARE = 0.05
_LED_ASTRAY = 0.25  # A second reading that is so much less accurate was harmed by its terms.


@dataclass(frozen=True)
class _Sound:
    """An utterance in one language, with the words that suit that."""

    utterance: Utterance
    expected: Expectation
    offered: Sequence[str]

    def first_terms(self) -> Sequence[str]:
        return self.utterance.fitting((*self.offered, *self.expected.first))


class Transcriber:
    """Shared by all sessions."""

    def __init__(self, recogniser: SpeechToText, languages: Sequence[str] = ("",)) -> None:
        """The first of the `languages` is the default."""
        self._recogniser = recogniser
        self._languages = languages
        self._expected = dict.fromkeys(languages, Expectation())

    def expect(self, expected: Expectation, language: str = "") -> None:
        self._expected[language or self._languages[0]] = expected
        self._recogniser.expect(expected.sentences, expected.known, language or self._languages[0])

    def transcribe(
        self,
        frames: Sequence[Frame],
        added: Sequence[Frame] = (),
        is_partial: bool = False,
        question: OpenQuestion | None = None,
    ) -> Iterator[Recognised | str | None]:
        """Yields None wherever stale work can be given up, and at last the words.

        `added` is the end of `frames`, if the part before it has been understood already. A cough
        there would change the reading of that part at random, so a doubtful sound is tried alone.
        A partial transcript is only a caption, and is read once so as not to delay the whole.
        """
        offered, visit = (question.terms, question.visit) if question else ((), Visit())
        if added and not is_partial and not is_clearly_speech(added):
            alone = yield from self._hear(added, offered, visit, is_partial)
            if not alone.text:
                yield alone
                return
            yield None
        yield (yield from self._hear(frames, offered, visit, is_partial))

    def _hear(
        self, frames: Sequence[Frame], offered: Sequence[str], visit: Visit, is_partial: bool
    ) -> Generator[str | None, None, Recognised]:
        utterance = self._recogniser.listen(sound_of(frames))
        yield None
        default, *others = self._languages

        def bare(language: str) -> Hypothesis:
            """With no terms: a recital of them would score well in any speech."""
            return utterance.in_language(language).read(None)[0]

        choice = Choice()
        if others:
            choice = yield from choose(utterance.languages(), self._languages, visit, frames, bare)
            utterance = utterance.in_language(choice.language)
            offered = offered if choice.language == (visit.language or default) else ()
        sound = _Sound(utterance, self._expected[choice.language or default], offered)
        words = _glance(sound, frames) if is_partial else (yield from _read(sound, frames))
        chance = round(choice.chance, 3)
        return replace(
            words, language=choice.language, language_chance=chance, as_echo=choice.as_echo
        )


def _glance(sound: _Sound, frames: Sequence[Frame]) -> Recognised:
    is_clear = is_clearly_speech(frames)
    terms = sound.first_terms() if is_clear else ()
    reading = sound.utterance.read(Hint(terms, is_word=not is_clear))[0]
    return Recognised() if _is_recited(reading, terms, frames) else believe(reading, frames)


def _read(sound: _Sound, frames: Sequence[Frame]) -> Generator[str | None, None, Recognised]:
    utterance, expected, offered = sound.utterance, sound.expected, sound.offered
    is_word = len(frames) * FRAME_MS <= _WORD_MS
    if not is_clearly_speech(frames):  # The recogniser would hear the terms in a laugh.
        vague = utterance.read(Hint(is_word=True))[0]
        words = believe(vague, frames)
        count = len(words_of(vague.text)) if may_be_a_sentence(frames) else words.count
        if is_word or (count < _SENTENCE_WORDS and not may_be_a_sentence(frames)):
            return words
        yield None  # It may be speech after all, which a room's echoes hid from the detector.
        if count < _SENTENCE_WORDS and not _reads_as_a_sentence(sound, frames):
            return words
    elif is_word:
        return believe(utterance.read(Hint(offered, is_word=True))[0], frames)

    expected = replace(expected, known=expected.known.union(words_of(" ".join(offered))))
    terms = sound.first_terms()
    first = utterance.read(Hint(terms))[0]
    words = believe(first, frames)
    if _is_recited(first, terms, frames):
        yield None
        return believe(utterance.read(None)[0], frames)
    if first.accuracy >= _CERTAIN or not (terms or expected.known):
        return words
    if _is_other_speech(first, words, expected):
        if first.accuracy >= _FAIRLY_SURE and words.text:
            return words
        yield None
        return believe(utterance.read(None)[0], frames)
    if first.accuracy < _FAIRLY_SURE and _may_be_planted(first, terms, expected):
        yield None
        bare = utterance.read(None)[0]
        if _is_better_without(bare, first, expected):
            return believe(bare, frames)
    missed = expected.near_misses(first.text, words_of(" ".join(first.sure_words)))
    slips = expected.slips(words_of(first.text))
    is_ours = _has_stray_words(first, expected)
    has_doubt = is_ours or slips or _has_near_miss(first, missed, expected)
    if first.accuracy >= _CLEAR and not has_doubt:
        return words
    yield GIVE_WAY  # In a crowd, those who were heard clearly should not wait for this.
    near = [*slips, *missed][:_MOST_NEAR_MISSES]
    hint = Hint((*near, *offered, *expected.first), keeps_to_words=is_ours)
    rivals = [
        each
        for each in utterance.read(hint, thorough=True)
        if not (_is_recited(each, hint.terms, frames) or _drops_the_sentence(each, first))
    ]
    if not rivals or first.accuracy - rivals[0].accuracy >= _LED_ASTRAY:
        return words
    second = _weighed(rivals, frames, expected, _PER_STRAY_WORD if is_ours else _PER_UNKNOWN_WORD)
    return second if second.text else words


def _reads_as_a_sentence(sound: _Sound, frames: Sequence[Frame]) -> bool:
    terms = sound.first_terms()
    reading = sound.utterance.read(Hint(terms))[0]
    is_long = believe(reading, frames).count >= _SENTENCE_WORDS
    return is_long and reading.accuracy >= _LEGIBLE and not _is_recited(reading, terms, frames)


def _is_recited(reading: Hypothesis, terms: Sequence[str], frames: Sequence[Frame]) -> bool:
    """Whether it is mostly the hint's words, and either in their order or too few for the sound.

    Any single word may be one of those with which a recogniser ends its list of terms.
    """
    words, listed = words_of(reading.text), set(words_of(" ".join(terms)))
    is_listed = sum(word in listed for word in words) >= _RECITED_SHARE * len(words)
    if not words or not (is_listed or len(words) == 1):
        return False
    said = " ".join(words)
    is_in_order = any(said.startswith(" ".join(words_of(f"{a} {b}"))) for a, b in pairwise(terms))
    voiced_ms = FRAME_MS * sum(frame.speech >= 0.5 for frame in frames)
    return is_in_order or voiced_ms > _SLOWEST_WORD_MS * (len(words) + 1)


def _drops_the_sentence(rival: Hypothesis, first: Hypothesis) -> bool:
    """It would win for having few words to be unsure of, however badly it fits the sound."""
    return 2 * len(words_of(rival.text)) < len(words_of(first.text))


def _unknown_share(reading: Hypothesis, expected: Expectation) -> float:
    return len(expected.unknown(reading.text)) / max(len(words_of(reading.text)), 1)


def _may_be_planted(reading: Hypothesis, terms: Sequence[str], expected: Expectation) -> bool:
    """Whether it has a word of the terms, which the hint alone may have put there."""
    listed = {word for word in words_of(" ".join(terms)) if len(word) >= _TELLING_LETTERS}
    is_odd = reading.accuracy < _CLEAR or _unknown_share(reading, expected) >= _SOME_OTHER_SPEECH
    return is_odd and not listed.isdisjoint(words_of(reading.text))


def _is_better_without(bare: Hypothesis, hinted: Hypothesis, expected: Expectation) -> bool:
    """Whether it reads as well with no help, and has words that are surely not the kiosk's."""
    agreed = set(expected.unknown(bare.text)).intersection(words_of(hinted.text))
    is_foreign = len(agreed) >= _SOME_OTHER_SPEECH * len(set(words_of(bare.text)))
    is_foreign = is_foreign or _unknown_share(bare, expected) >= _OTHER_SPEECH
    return is_foreign and bare.accuracy >= hinted.accuracy


def _has_near_miss(reading: Hypothesis, missed: Mapping[str, float], expected: Expectation) -> bool:
    if any(term in expected.names and missed[term] >= _NEAR_NAME for term in missed):
        return True
    # The surer the reading, the closer an ordinary word must sound to put it in doubt.
    least = np.interp(reading.accuracy, (_FAIRLY_SURE, _CERTAIN), (_FAINTLY_NEAR, _VERY_NEAR))
    is_short = len(words_of(reading.text)) < _LONG_WORDS
    return is_short and max(missed.values(), default=0) >= float(least)


def _has_stray_words(reading: Hypothesis, expected: Expectation) -> bool:
    """Whether it names something of the kiosk's, and has a few unsure words that are not its."""
    stray = set(expected.unknown(reading.text))
    is_unsure = not stray.issubset(words_of(" ".join(reading.sure_words)))
    return is_unsure and len(stray) <= _MISHEARD_NAME_WORDS and expected.has_name(reading.text)


def _is_other_speech(reading: Hypothesis, words: Recognised, expected: Expectation) -> bool:
    """Whether the terms can only have done harm: to talk of other things, or to a noise."""
    is_foreign = _unknown_share(reading, expected) >= _OTHER_SPEECH
    is_foreign &= len(expected.unknown(reading.text)) > _MISHEARD_NAME_WORDS
    return not words.text or is_foreign or words.count >= _LONGEST_REQUEST_WORDS


def _weighed(
    rivals: Sequence[Hypothesis], frames: Sequence[Frame], expected: Expectation, per_unknown: float
) -> Recognised:
    """The likeliest at this kiosk, with the rest. Those that differ only in writing are one."""
    weights: dict[tuple[str, ...], float] = {}
    written: dict[tuple[str, ...], Hypothesis] = {}
    for each in rivals:
        key = tuple(words_of(each.text))
        against = per_unknown * len(expected.unknown(each.text))
        against -= _FOR_AN_EXAMPLE * (key in expected.examples)
        weight = math.exp(each.log_weight - rivals[0].log_weight - against)
        weights[key] = weights.get(key, 0) + weight
        written.setdefault(key, each)
    best, *others = sorted(weights, key=lambda key: -weights[key])
    words, total = believe(written[best], frames), sum(weights.values())
    alternatives = tuple(
        Alternative(text=written[key].text, confidence=round(share, 3))
        for key in others
        if key and (share := weights[key] / total) >= _LEAST_SHARE
    )
    return replace(words, alternatives=alternatives) if words.text else words
