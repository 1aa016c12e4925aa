import json

import pytest

from avatar.drivers.virtual import VirtualDriver
from avatar.errors import InputError
from avatar.factories import speaker
from avatar.kiosk.content import read_content
from avatar.kiosk.folder import open_kiosk
from bus.events import VISEMES, Decision, Introduction, Marks, Reply, Speech, SpeechDone
from models.runtime import Runtime
from tests.agents.speaker.test_voices import GOOD
from tests.audio_server import audio_server

ANSWER = "- It is **£2.50** 🙂"


def kiosk_with(folder, toml=""):
    (folder / "kiosk.toml").write_text(toml)
    return open_kiosk(folder)


def test_it_speaks_with_a_broken_sheet_and_caches_once_that_is_mended(tmp_path, runtime):
    kiosk = kiosk_with(tmp_path)
    runtime.store.fetch(*speaker.models(kiosk))
    agent = speaker.load(kiosk, Runtime(device="cpu", cache=tmp_path / "cache"))
    events = []
    driver = VirtualDriver({"speaker": agent}, events.append)

    def say(number):
        reply = Reply(text=ANSWER)
        say = Decision(rule="test", action="say", channel="speech", utterance=number, reply=reply)
        driver.publish(say, "arbitrator")
        driver.run_until(driver.now_ms + 5000)

    say(1)
    (marks,) = (event for event in events if isinstance(event, Marks))
    assert [word.word for word in marks.words] == ANSWER.split()
    assert [word.end_ms > word.start_ms for word in marks.words] == [False, True, True, True, False]
    assert {"PP", "FF", "sil"} <= {shape.viseme for shape in marks.visemes} <= set(VISEMES)
    assert isinstance(events[-1], SpeechDone)
    assert not (tmp_path / "cache" / "speech").exists()

    (tmp_path / "answers.csv").write_text(f"id,questions,answer\nprice,How much?,{ANSWER}", "utf-8")
    speaker.reload(agent, kiosk, read_content(kiosk))
    say(2)
    assert len(list((tmp_path / "cache" / "speech").iterdir())) == 1


@pytest.mark.parametrize(
    ("toml", "path"),
    [
        ('language = "de"', "de/de_DE/thorsten/medium/de_DE-thorsten-medium.onnx"),
        ('speaker.voice = "en_GB-cori-high"', "en/en_GB/cori/high/en_GB-cori-high.onnx"),
    ],
)
def test_the_language_or_a_setting_picks_the_voice(tmp_path, toml, path):
    (model,) = speaker.models(kiosk_with(tmp_path, toml))
    assert {source.path for source in model.sources} == {path, f"{path}.json"}


def test_a_name_that_is_not_a_voices_is_refused(tmp_path):
    with pytest.raises(InputError, match="voice"):
        kiosk_with(tmp_path, 'speaker.voice = "../cori"')


def test_a_session_gets_the_servers_voice_that_it_chose(tmp_path, runtime):
    with audio_server((503, "text/plain", b"")) as server:
        kiosk = kiosk_with(tmp_path, f'[speaker]\nurl = "{server.url}"\nvoices = ["nova"]')
        runtime.store.fetch(*speaker.models(kiosk))
        agent = speaker.load(kiosk, Runtime(device="cpu", cache=tmp_path / "cache"))
        events = []
        driver = VirtualDriver({"speaker": agent}, events.append)
        driver.publish(Introduction(voice="nova"), "gateway")
        reply = Reply(text="It is £2.")
        say = Decision(rule="test", action="say", channel="speech", utterance=1, reply=reply)
        driver.publish(say, "arbitrator")
        driver.run_until(5000)
    (request,) = (json.loads(each.body) for each in server.requests)
    assert (request["voice"], request["input"]) == ("nova", "It is 2 pounds.")
    assert any(isinstance(event, Marks) for event in events)


def sound_of(agent, reply):
    events = []
    driver = VirtualDriver({"speaker": agent}, events.append)
    say = Decision(rule="test", action="say", channel="speech", utterance=1, reply=reply)
    driver.publish(say, "arbitrator")
    driver.run_until(20_000)
    assert not events[-1].failed
    return b"".join(event.pcm for event in events if isinstance(event, Speech))


def test_further_languages_have_a_named_voice_the_servers_or_none(tmp_path, runtime):
    with audio_server(GOOD) as server:
        kiosk = kiosk_with(
            tmp_path,
            f'languages = ["en", "de", "fr", "es"]\n[speaker]\nurl = "{server.url}"\n'
            'voice_de = "en_US-john-medium"\nvoice_fr = ""\nvoice_es = ""\n'
            'server_voice_fr = "siwis"\n',
        )
        for model in (*speaker.models(kiosk), *speaker.further_models(kiosk).values()):
            runtime.store.fetch(model)
        agent = speaker.load(kiosk, Runtime(device="cpu", cache=tmp_path / "cache"))
        sounds = [sound_of(agent, Reply(text="2 €.", language=code)) for code in ("de", "fr", "es")]
    assert [any(sound) for sound in sounds] == [True, True, False]
    (request,) = (json.loads(each.body) for each in server.requests)
    assert (request["voice"], request["input"]) == ("siwis", "2 euros.")
