"""The voices of further languages: naming them, fetching them, and doing without."""

import json
import os
import shutil

import pytest

from avatar.errors import InputError
from avatar.factories.voices import fetch_new_voices, fetch_voices, voice_warnings
from avatar.kiosk.content import read_content, suggestions
from avatar.kiosk.folder import open_kiosk
from models.piper.trial import fault
from models.piper.voices import CONFIG, voice_model
from models.store import Store
from tests.live.engine import free_port
from tests.models.test_store import hub  # noqa: F401


def kiosk_with(folder, toml=""):
    (folder / "kiosk.toml").write_text(f'languages = ["en", "de"]\n{toml}')
    return open_kiosk(folder)


def test_a_bad_voice_is_discarded_and_only_fetch_tries_it_again(hub, tmp_path, capsys):  # noqa: F811
    kiosk, store = kiosk_with(tmp_path), Store(tmp_path / "models")
    hub.body = b"<p>Sign in to the Wi-Fi</p>"
    fetch_new_voices(kiosk, store)
    fetch_new_voices(kiosk, store)
    assert len(hub.starts) == 2
    assert not [each for each in store.folder.iterdir() if each.is_dir()]
    (warning,) = voice_warnings(kiosk, store)
    assert "unusable" in warning
    assert capsys.readouterr().err == f"Warning: {warning}\n"
    fetch_voices(kiosk, store)
    assert len(hub.starts) == 4


def test_a_start_with_no_network_goes_on_and_remembers(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    kiosk, store = kiosk_with(tmp_path), Store(tmp_path)
    fetch_new_voices(kiosk, store)
    assert "could not be reached" in next(voice_warnings(kiosk, store))


def test_a_voice_must_speak_and_be_of_the_language_in_its_name(tmp_path, runtime):
    john = runtime.store.fetch(voice_model("en_US-john-medium"))
    assert "not of de_DE" in fault(john, "de_DE")
    mute = shutil.copytree(john, tmp_path / "mute", copy_function=os.symlink)
    config = json.loads((john / CONFIG).read_bytes())
    (mute / CONFIG).unlink()
    (mute / CONFIG).write_text(json.dumps(config | {"phoneme_id_map": {}}))
    assert (fault(john, "en_US"), fault(mute, "en_US")) == ("", "it makes no sound")


def test_check_knows_a_voice_of_another_language_and_captions_that_were_chosen(tmp_path, runtime):
    kiosk = kiosk_with(tmp_path, 'speaker.voice_DE = "en_US-john-medium"')
    assert "another language" in list(voice_warnings(kiosk, runtime.store))[-1]
    assert not list(voice_warnings(kiosk_with(tmp_path, 'speaker.voice_de = ""'), runtime.store))


@pytest.mark.parametrize(
    ("toml", "said"),
    [
        ('speaker.voice_de = "thorsten"', '"voice_de" must name a Piper voice'),
        ('speaker.server_voice_de = "nova"', 'Set "url"'),
        ('page.welcome_it = "Ciao"', '"welcome_it" .* not among'),
        ('page.welcome_en = "Hi"', 'Write it as "welcome"'),
        ("page.welcome_de = 3", "in quotes"),
    ],
)
def test_a_wrong_setting_for_a_language_is_named(tmp_path, toml, said):
    with pytest.raises(InputError, match=said):
        kiosk_with(tmp_path, toml)


def test_no_suggestion_would_lead_back_to_the_default_language(tmp_path):
    (tmp_path / "answers.csv").write_text(
        "id,questions,answer,questions_de\n"
        "a,When do you open?,At ten.,\nb,Wi-Fi?,Yes.,Wi-Fi?\nc,Is it free?,No.,Ist es gratis?\n"
    )
    offered = suggestions(read_content(kiosk_with(tmp_path)))
    assert (len(offered[""]), offered["de"]) == (3, ("Ist es gratis?",))
