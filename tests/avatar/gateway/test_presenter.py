import pytest

from avatar.drivers.virtual import VirtualDriver
from avatar.gateway import protocol
from avatar.gateway.playout import SpeechChunk
from avatar.gateway.presenter import Presenter, PresenterAgent
from bus.events import (
    Decision,
    Marks,
    Missed,
    Playback,
    PlayedAudio,
    Reply,
    Speech,
    SpeechDone,
    Status,
    Word,
)

RATE = 22_050


class Scene:
    def __init__(self):
        self.sent, self.events = [], []
        stage = PresenterAgent(lambda item: self.sent.append((self.driver.now_ms, item)))
        self.driver = VirtualDriver({"gateway": stage}, self.events.append)

    def at(self, time_ms):
        self.driver.run_until(time_ms)
        return self

    def decide(self, action, **fields):
        decision = Decision(rule="r", action=action, channel="speech", utterance=1, **fields)
        self.driver.publish(decision, "arbitrator")

    def voice(self, text, done=True):
        """Each word takes a second."""
        words = [
            Word(word=word, start_ms=1000 * i, end_ms=1000 * i + 1000)
            for i, word in enumerate(text.split())
        ]
        self.driver.publish(Marks(utterance=1, visemes=(), words=tuple(words)), "speaker")
        pcm = b"\x01\x02" * RATE * len(words)
        self.driver.publish(Speech(utterance=1, first_sample=0, rate=RATE, pcm=pcm), "speaker")
        if done:
            self.driver.publish(SpeechDone(utterance=1), "speaker")

    def says(self, text):
        self.decide("say", reply=Reply(text=text))
        self.voice(text)

    @property
    def chunks(self):
        return [(at_ms, item) for at_ms, item in self.sent if isinstance(item, SpeechChunk)]

    @property
    def messages(self):
        return [i.__struct_config__.tag for _, i in self.sent if isinstance(i, protocol.Message)]

    @property
    def reports(self):
        return [event for event in self.events if isinstance(event, Playback)]


@pytest.fixture
def scene():
    return Scene()


def test_speech_is_sent_whole_and_never_300_ms_ahead(scene):
    scene.says("one two three")
    scene.at(5000)
    assert scene.messages == ["speech.start", "speech.marks", "speech.end"]
    assert b"".join(chunk.pcm for _, chunk in scene.chunks) == b"\x01\x02" * RATE * 3
    for at_ms, chunk in scene.chunks:
        assert (chunk.first_sample + len(chunk.pcm) / 2) / RATE * 1000 - at_ms <= 300
    assert [(r.status, r.end_ms) for r in scene.reports] == [("started", 0), ("finished", 3000)]


def test_a_pause_loses_nothing(scene):
    scene.says("one two three")
    scene.at(1000).decide("pause")
    scene.at(3000).decide("resume")
    scene.at(9000)
    assert not [at_ms for at_ms, _ in scene.chunks if 1000 < at_ms < 3000]
    assert sum(len(chunk.pcm) for _, chunk in scene.chunks) == 2 * RATE * 3
    assert (scene.reports[-1].status, scene.reports[-1].end_ms) == ("finished", 5000)


def test_a_stop_reports_only_the_words_that_were_heard(scene):
    scene.says("one two three")
    scene.at(1800).decide("stop")
    assert scene.messages[-1] == "speech.stop"
    assert (scene.reports[-1].status, scene.reports[-1].text) == ("stopped", "one two")


def test_a_slow_client_is_believed(scene):
    stage = scene.driver._cores["gateway"]
    scene.says("one two three")
    stage.handle(protocol.Played(1, 400), scene.at(1000).driver.now_ms)
    assert scene.at(9000).reports[-1].end_ms == 3600


def test_the_echo_reference_comes_before_its_time(scene):
    scene.says("one two")
    scene.at(3000)
    reference = [event for event in scene.events if isinstance(event, PlayedAudio)]
    assert all(event.published_ms <= event.start_ms for event in reference)
    assert sum(len(event.pcm) for event in reference) == pytest.approx(64_000, abs=100)


@pytest.mark.parametrize("down", [("speaker",), ()])
def test_with_no_voice_the_caption_is_shown(scene, down):
    scene.driver.publish(Status(down=down))
    scene.decide("say", reply=Reply(text="We close at six."))
    scene.at(20_000)
    assert scene.messages == ["speech.start", "speech.end"]
    assert (scene.reports[-1].status, scene.reports[-1].text) == ("finished", "We close at six.")


def test_an_utterance_ends_when_its_speaker_dies(scene):
    scene.decide("say", reply=Reply(text="one two three"))
    scene.voice("one", done=False)
    scene.at(500).driver.publish(Status(down=("speaker",)))
    assert (scene.at(2000).reports[-1].status, scene.reports[-1].text) == ("failed", "one")


def test_a_whole_answer_is_finished_when_the_arbitrator_dies(scene):
    scene.says("one two three")
    scene.at(400).decide("pause")
    scene.at(500).driver.publish(Status(down=("arbitrator",)))
    assert scene.at(4000).reports[-1].status == "finished"


def test_one_that_is_still_being_written_stops(scene):
    scene.decide("say", reply=Reply(text="one two three"), more=True)
    scene.voice("one two three", done=False)
    scene.at(500).driver.publish(Status(down=("arbitrator",)))
    assert scene.messages[-3:] == ["speech.stop", "state", "show"]


def test_the_gateways_own_apology_is_in_the_visits_language():
    sent = []
    stage = Presenter(sent.append, language="fr", apologies={"fr": "Pardon.", "de": "Verzeihung."})
    for language in "fr", "", "de", "de":
        decision = Decision(rule="r", action="set_language", channel="session", language=language)
        stage.handle(decision, 1)
    assert sent == [protocol.Language("de")]
    stage.handle(Status(down=("arbitrator",)), 2)
    stage.handle(Missed(certain=True), 3)
    assert (sent[-1].text, sent[-1].language) == ("Verzeihung.", "de")


def test_other_events_neither_split_the_sound_into_slivers_nor_hold_it_up(scene):
    undisturbed = Scene()
    for each in (scene, undisturbed):
        each.says("one two")
    for at_ms in range(3, 2000, 7):
        scene.at(at_ms).decide("look")
    scene.at(3000)
    undisturbed.at(3000)
    assert scene.chunks == undisturbed.chunks
    played, wanted = (
        [(each.published_ms, each.pcm) for each in one.events if isinstance(each, PlayedAudio)]
        for one in (scene, undisturbed)
    )
    assert played == wanted
