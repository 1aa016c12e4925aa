"""Each language in its own voice, or in none. A voice here hums its own number."""

import numpy as np

from agents.speaker.agent import Choice, Speaker
from agents.speaker.captions import CaptionsOnFailure
from agents.speaker.settings import SpeakerSettings
from avatar.drivers.virtual import VirtualDriver
from bus.events import Decision, Introduction, Marks, Reply, Speech
from models.lazy_voice import LazyVoice, Shelf
from models.speech import Phone, Synthesis

ENGLISH, GERMAN, CHOSEN = 1000, 2000, 3000
MIXED = Reply(
    text="Nur auf Englisch, für 2 €. It is\n€2. Noch etwas?",
    language="de",
    untranslated=("It is €2.", "och", ""),
)


class Voice:
    """Takes 100 ms for each word."""

    fingerprint = "the same for all"

    def __init__(self, level, rate=16_000, is_stand_in=False):
        self.level, self.rate, self.is_stand_in, self.said = level, rate, is_stand_in, []

    def synthesise(self, words, speed):
        self.said.append(" ".join(words))
        phones = [Phone("a", index, 100 * index, 100 * index + 100) for index in range(len(words))]
        sound = np.full(len(words) * self.rate // 10, self.level, np.int16)
        return Synthesis(phones, iter([sound]), self.is_stand_in)


def speaker_with(folder, **further):
    choices = {code: Choice(voice) for code, voice in further.items()}
    chosen = {"chosen": Choice(Voice(CHOSEN))}
    return Speaker(Voice(ENGLISH), "en", SpeakerSettings(), folder, chosen, choices)


def say(speaker, reply, voice=""):
    """Returns the marks, and the level of the sound in the middle of each word."""
    events = []
    driver = VirtualDriver({"speaker": speaker}, events.append)
    driver.publish(Introduction(voice=voice), "gateway")
    decision = Decision(rule="test", action="say", channel="speech", utterance=1, reply=reply)
    driver.publish(decision, "arbitrator")
    driver.run_until(60_000)
    marks = [each for each in events if isinstance(each, Marks)]
    pcm = np.frombuffer(b"".join(each.pcm for each in events if isinstance(each, Speech)), "<i2")
    words = [word for each in marks for word in each.words]
    assert [word.word for word in words] == reply.text.split()
    return marks, [round(int(pcm[(word.start_ms + word.end_ms) * 8]), -2) for word in words]


def test_one_reply_has_two_voices_each_with_its_own_rules(tmp_path):
    german = Voice(GERMAN, rate=8000)
    speaker = speaker_with(tmp_path, de=LazyVoice(lambda: german, 16_000, "german"))
    assert say(speaker, MIXED)[1] == [GERMAN] * 6 + [ENGLISH] * 3 + [GERMAN] * 2
    assert "Euro" in " ".join(german.said)
    assert say(speaker, MIXED, "chosen")[1] == [GERMAN] * 6 + [CHOSEN] * 3 + [GERMAN] * 2
    assert say(speaker, Reply(text="Hello.", language="en"))[1] == [ENGLISH]


def test_with_no_voice_the_words_are_silent_and_last_long_enough_to_read(tmp_path):
    failing = CaptionsOnFailure(Voice(ENGLISH, is_stand_in=True))
    for speaker in speaker_with(tmp_path), speaker_with(tmp_path, de=failing):
        marks, levels = say(speaker, MIXED)
        assert levels == [0] * 6 + [ENGLISH] * 3 + [0] * 2
        assert {each.viseme for each in marks[0].visemes} == {"sil"}
        assert marks[0].words[-1].end_ms >= 60 * len("Nur auf Englisch, für 2 €.")


def test_a_further_language_is_cached_when_first_said_and_apart_from_the_rest(tmp_path):
    german = Voice(GERMAN)
    speaker = speaker_with(tmp_path, de=german)
    speaker.set_fixed_texts(["Hotel."], {"de": ["Hotel."], "fr": ["Hotel."]})
    list(speaker.chores())
    assert not german.said
    heard = [say(speaker, Reply(text="Hotel.", language=c))[1] for c in ("de", "", "fr", "de")]
    assert (heard, german.said) == ([[GERMAN], [ENGLISH], [0], [GERMAN]], ["Hotel."])


def test_the_voice_that_spoke_longest_ago_makes_way():
    loads, shelf = [], Shelf(2)

    def lazy(name):
        return LazyVoice(lambda: loads.append(name) or Voice(1), 16_000, name, shelf)

    voices = {name: lazy(name) for name in "abc"}
    for name in "abacab":
        voices[name].synthesise(["word"], 1)
    assert "".join(loads) == "abcb"
