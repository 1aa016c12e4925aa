"""Which language a sound is read in, in a kiosk that has several."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from agents.voice.core import VoiceCore
from agents.voice.expectation import Expectation, OpenQuestion
from agents.voice.frame import Frame
from agents.voice.transcriber import Transcriber
from avatar.errors import InputError
from avatar.kiosk.content import read_content
from avatar.kiosk.expected import expectation_in
from avatar.kiosk.folder import open_kiosk
from bus.core import Done, Job, Part
from bus.events import Decision, Marks, Playback, Reply, Transcript, Word
from models.recognition import Hypothesis

SPEECH = [Frame(32 * at, np.zeros(512, np.float32), 1.0, -20, -60) for at in range(80)]
SHOP = {"en": ("Where is the shop?", 1), "de": ("Wo ist der Laden?", 3)}
ACCENT = {"en": ("Where is the shop?", 3), "de": ("Wer ist der Schopf?", 1)}


@dataclass
class Scripted:
    chances: dict
    readings: dict
    language: str = "en"
    asked: list = field(default_factory=list)

    def expect(self, sentences, words, language):
        pass

    def listen(self, samples):
        return self

    def languages(self):
        return self.chances

    def in_language(self, language):
        return replace(self, language=language)

    def fitting(self, terms):
        return terms

    def read(self, hint, thorough=False):
        self.asked.append((self.language, *(hint.terms if hint else ())))
        text, log_odds = self.readings[self.language]
        return [Hypothesis(text, 0.99, log_odds)]


def decision(action, language="", **details):
    return Decision(rule="", action=action, channel="session", language=language, **details)


def heard(recogniser, *decisions, languages=("en", "de")):
    transcriber, question = Transcriber(recogniser, languages), OpenQuestion()
    transcriber.expect(Expectation(first=["Ocean Hall"]))
    for each in decisions:
        question.follow(each)
    *_, words = transcriber.transcribe(SPEECH, question=question)
    return words


@pytest.mark.parametrize(
    ("chances", "readings", "language"),
    [
        ({"en": 0.1, "de": 0.85}, SHOP, "de"),
        ({"en": 0.1, "de": 0.85}, ACCENT, "en"),
        ({"en": 0.4, "de": 0.6}, SHOP, "en"),
        ({"en": 0.02, "de": 0.18, "zh": 0.8}, SHOP, "en"),
    ],
)
def test_another_language_needs_good_evidence(chances, readings, language):
    words = heard(Scripted(chances, readings))
    assert (words.language, words.text) == (language, readings[language][0])


def test_german_is_read_without_the_english_terms_and_english_only_once():
    german, english = Scripted({"de": 1.0}, SHOP), Scripted({"en": 1.0}, ACCENT)
    assert heard(german).language_chance == heard(english).language_chance == 1
    assert set(german.asked) == {("de",)}
    assert english.asked == [("en", "Ocean Hall")]


def test_a_doubtful_word_stays_in_the_visits_language_until_the_visit_ends():
    nine = Scripted({"en": 0.93, "de": 0.07}, {"en": ("Nine.", 3), "de": ("Nein.", 3)})
    assert heard(nine, decision("set_language", "de")).text == "Nein."
    assert heard(nine, decision("set_language", "de"), decision("end_visit")).text == "Nine."


def test_a_kiosk_of_one_language_does_not_ask_which():
    words = heard(Scripted(None, SHOP), languages=("en",))
    assert (words.text, words.language, words.language_chance) == (SHOP["en"][0], "", 0)


@pytest.mark.parametrize(("said", "is_heard"), [("The shop is by the door.", False), ("No", True)])
def test_the_echo_of_an_untranslated_answer_is_not_heard_as_german(said, is_heard):
    readings = {"en": ("The shop is by the door.", 3), "de": ("Der Shop ist bei der Tür.", 3)}
    reply = Reply(text=said, language="de", untranslated=(said,))
    words = heard(
        Scripted({"en": 0.8, "de": 0.2}, readings),
        decision("set_language", "de"),
        decision("say", "de", reply=reply),
    )
    core = VoiceCore(list, list, push_to_talk=False)
    core.handle(
        Marks(utterance=1, visemes=(), words=(Word(word=said, start_ms=0, end_ms=2600),)), 0
    )
    core.handle(Playback(utterance=1, status="started", played_ms=250), 0)
    quiet = [replace(f, start_ms=2560 + f.start_ms, speech=0.0, level_db=-60) for f in SPEECH[:20]]
    outputs = core.handle(Done("hear", [*SPEECH, *quiet]), 3200)
    *_, job = (each for each in outputs if isinstance(each, Job))
    outputs = core.handle(Part(job.name, words), 3300)
    assert any(isinstance(each, Transcript) for each in outputs) == is_heard


def test_a_language_expects_only_the_words_of_its_translations(tmp_path):
    (tmp_path / "kiosk.toml").write_text('languages = ["en", "de"]')
    (tmp_path / "answers.csv").write_text(
        "id,questions,answer,questions_de\n"
        "a,Where is the Turner painting?,Here.,Wo hängt der Turner?\n"
        "b,Where is the Ocean Hall?,There.,Wo ist der Meeressaal?\n",
        encoding="utf-8",
    )
    kiosk = open_kiosk(tmp_path)
    expected = expectation_in("de", kiosk, read_content(kiosk))
    assert not expected.first and "Turner" in expected.near_misses("Wo ist der Turnar?")
    assert expected.unknown("der Meeressaal painting") == ["painting"]


def test_an_english_only_model_is_refused(tmp_path):
    voice = '[voice]\nurl = "http://localhost:1"\nserver_model = "whisper-base.en"'
    (tmp_path / "kiosk.toml").write_text(f'languages = ["en", "de"]\n{voice}')
    with pytest.raises(InputError, match="hears only English"):
        open_kiosk(tmp_path)
