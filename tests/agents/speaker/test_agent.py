"""The agent on the virtual driver. A counting stand-in for the voice shows what was synthesised."""

import numpy as np
import pytest

from agents.speaker.agent import Speaker
from agents.speaker.settings import SpeakerSettings
from avatar.drivers.virtual import VirtualDriver
from bus.core import Job
from bus.events import Decision, Marks, Reply, Speech, SpeechDone
from languages.packs import BUILT_IN
from models.speech import Phone, Synthesis

HOURS = "We open at ten. We close at six."
TICKETS = "Tickets are **£12**."


class Voice:
    """Takes 100 ms, and one chunk, for each word."""

    rate = 10_000
    fingerprint = "first"

    def __init__(self):
        self.said = []

    def synthesise(self, words, speed):
        self.said.append((" ".join(words), speed))
        if "crash" in words:
            raise RuntimeError
        phones = [Phone("a", index, 100 * index, 100 * index + 100) for index in range(len(words))]
        return Synthesis(phones, (np.full(1000, len(word), np.int16) for word in words))


class Scene:
    def __init__(self, folder, fixed=(), **settings):
        self.voice = Voice()
        self.speaker = Speaker(self.voice, "en", SpeakerSettings(**settings), folder)
        self.speaker.set_fixed_texts(fixed)
        self.events = []
        self.driver = VirtualDriver({"speaker": self.speaker}, self.events.append)

    def decide(self, action, text="", utterance=1, more=False, speed=1.0, wait_ms=10_000):
        self.driver.publish(decision(action, text, utterance, more, speed), "arbitrator")
        self.driver.run_until(self.driver.now_ms + wait_ms)
        return self

    def render_ahead(self):
        list(self.speaker.chores())
        return self

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def words(self):
        return [word for marks in self.of(Marks) for word in marks.words]


def decision(action, text, utterance=1, more=False, speed=1.0):
    reply = Reply(text=text, speed=speed)
    return Decision(
        rule="test", action=action, channel="speech", utterance=utterance, reply=reply, more=more
    )


def test_marks_come_before_their_audio_and_the_audio_has_no_gap(tmp_path):
    scene = Scene(tmp_path).decide("say", f"{HOURS} {TICKETS}")
    samples = marked_ms = 0
    for event in scene.events[1:-1]:
        if isinstance(event, Marks):
            marked_ms = event.words[-1].end_ms
        else:
            assert event.first_sample == samples
            samples += len(event.pcm) // 2
            assert samples / 10 <= marked_ms
    assert [word.word for word in scene.words] == f"{HOURS} {TICKETS}".split()
    assert scene.words[4].start_ms - scene.words[3].end_ms == 200
    assert samples / 10 == scene.words[-1].end_ms
    assert isinstance(scene.events[-1], SpeechDone)
    assert scene.events[-1].causes == (scene.events[0].id,)


def test_a_streamed_utterance_is_done_only_after_its_last_text(tmp_path):
    scene = Scene(tmp_path).decide("say", "Well,", more=True)
    scene.decide("say_more", "let me", more=True, wait_ms=0).decide("say_more", "see.", more=True)
    scene.decide("say_more", "Another's.", utterance=7)
    assert not scene.of(SpeechDone)
    scene.decide("say_more")
    assert [(word.word, word.start_ms) for word in scene.words] == [
        ("Well,", 0), ("let", 100), ("me", 200), ("see.", 300),
    ]  # fmt: skip
    assert len(scene.of(SpeechDone)) == 1


def test_a_stop_ends_the_work_and_the_next_utterance_starts_clean(tmp_path):
    scene = Scene(tmp_path).decide("say", HOURS, wait_ms=100).decide("stop")
    assert (len(scene.of(Speech)), len(scene.voice.said), scene.of(SpeechDone)) == (1, 1, [])
    scene.decide("say", "Yes?", utterance=2, wait_ms=0).decide("stop", utterance=1)
    assert (scene.of(Speech)[-1].utterance, scene.of(Speech)[-1].first_sample) == (2, 0)


def test_a_repeated_decision_is_spoken_once(tmp_path):
    core = Scene(tmp_path).speaker.open()
    say = decision("say", HOURS)
    assert core.handle(say, 0)
    assert not core.handle(say, 1)


def test_an_empty_text_and_a_failure_both_end(tmp_path):
    scene = Scene(tmp_path).decide("say", " ").decide("say", "Hi. A crash here. Bye.", utterance=2)
    assert [(done.utterance, done.failed) for done in scene.of(SpeechDone)] == [
        (1, False), (2, True),
    ]  # fmt: skip


@pytest.mark.parametrize(("asked", "used"), [(0.5, 0.75), (0.0, 0.5), (9.0, 2.0)])
def test_a_replys_speed_multiplies_the_setting_within_limits(tmp_path, asked, used):
    scene = Scene(tmp_path, speed=1.5).decide("say", "Hi.", speed=asked)
    assert scene.voice.said == [("Hi.", used)]


def test_joined_answers_come_from_the_cache_exactly_as_if_synthesised(tmp_path):
    cold = Scene(tmp_path / "cold", [HOURS, TICKETS]).decide("say", f"{TICKETS} {HOURS}")
    Scene(tmp_path / "warm", [HOURS, TICKETS]).render_ahead()
    warm = Scene(tmp_path / "warm", [HOURS, TICKETS]).render_ahead()
    assert warm.decide("say", f"{TICKETS} {HOURS}").events == cold.events
    assert (len(cold.voice.said), warm.voice.said) == (3, [])


def test_a_cached_sentence_does_not_queue_behind_synthesis(tmp_path):
    speaker = Scene(tmp_path, [HOURS]).render_ahead().speaker
    outputs = [speaker.open().handle(decision("say", text), 0) for text in (HOURS, TICKETS)]
    lanes = [job.lane for output in outputs for job in output if isinstance(job, Job)]
    assert lanes == ["cache", "model"]


def test_only_the_kiosks_own_sentences_reach_the_disk(tmp_path):
    Scene(tmp_path, [HOURS]).decide("say", "Hello Alexandra. We open at ten.")
    (file,) = tmp_path.iterdir()
    assert b"ten." in file.read_bytes()


def test_another_voice_does_not_use_the_first_ones_cache(tmp_path):
    Scene(tmp_path, [TICKETS]).render_ahead()
    scene = Scene(tmp_path)
    scene.voice.fingerprint = "second"
    assert scene.decide("say", TICKETS).voice.said


def test_a_damaged_file_is_rendered_again(tmp_path):
    Scene(tmp_path, [TICKETS]).render_ahead()
    (file,) = tmp_path.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-100])
    assert len(Scene(tmp_path, [TICKETS]).decide("say", TICKETS).of(Speech)) == 3
    assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_no_speech(tmp_path):
    (tmp_path / "file").touch()
    scene = Scene(tmp_path / "file", [HOURS]).render_ahead().decide("say", HOURS)
    assert (len(scene.of(Speech)), scene.of(SpeechDone)[0].failed) == (8, False)


def test_a_full_cache_keeps_the_first_texts_and_old_content_makes_way(tmp_path):
    for edition in "old", "new":
        texts = [f"Answer {number} is {edition}{' so' * 16}." for number in range(40)]
        rendered = Scene(tmp_path, texts, cache_mb=1).render_ahead().voice.said
        assert 20 < len(rendered) < 30
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 10**6
        assert not Scene(tmp_path, texts).decide("say", texts[0]).voice.said


def test_a_reload_ends_the_earlier_chores(tmp_path):
    scene = Scene(tmp_path, [HOURS])
    chores = scene.speaker.chores()
    next(chores)
    scene.speaker.set_fixed_texts([TICKETS])
    list(chores)
    assert len(scene.voice.said) == 1


def test_a_sentence_that_was_not_rendered_ahead_begins_with_its_first_clause(tmp_path):
    opening, rest = "For you and your friends,", "that is nothing at all."
    text = f"{opening} {rest}"
    fresh, fixed = (Scene(tmp_path, texts).decide("say", text) for texts in ([], [text]))
    assert [said for said, _ in fresh.voice.said] == [opening, rest]
    assert [said for said, _ in fixed.voice.said] == [text]
    assert [word.word for word in fresh.words] == text.split()


@pytest.mark.parametrize("language", BUILT_IN)
def test_warming_up_uses_the_voice_and_keeps_nothing(tmp_path, language):
    voice = Voice()
    Speaker(voice, language, SpeakerSettings(), tmp_path).warm_up()
    assert len(voice.said) == 1
    assert not list(tmp_path.iterdir())
