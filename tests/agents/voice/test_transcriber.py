"""What the recogniser is told to expect, and when it must look again."""

import shutil

import numpy as np
import pytest

from agents.voice.expectation import OpenQuestion
from agents.voice.frame import Frame
from agents.voice.transcriber import Transcriber
from avatar.kiosk.expected import expectation
from avatar.kiosk.versions import Versions
from bus.events import Card, Decision
from models.recognition import Hypothesis
from scripts.evaluations.eval_orders import KIOSK

SPEECH = [Frame(32 * at, np.zeros(512, np.float32), 1.0, -20, -60) for at in range(80)]


class Scripted:
    """A recogniser that gives these readings in turn, and has room for 30 terms."""

    def __init__(self, readings):
        self.readings, self.hints = list(readings), []

    def expect(self, sentences, words, language):
        pass

    def listen(self, samples):
        return self

    def fitting(self, terms):
        return terms[:30]

    def read(self, hint, thorough=False):
        self.hints.append(list(hint.terms[:30]) if hint else [])
        return [
            Hypothesis(text, accuracy, 5, sure_words=frozenset(sure))
            for text, accuracy, *sure in self.readings.pop(0)
        ]


@pytest.fixture(scope="module")
def expected(runtime, tmp_path_factory):
    """From the saved version, as the voice process gets it."""
    folder = shutil.copytree(KIOSK, tmp_path_factory.mktemp("kiosk") / "coffee")
    names = [f"Anna {first}{last}" for first in ("Bel", "Cor", "Dun") for last in "abcdefghiklmnop"]
    rows = (f"{at},Where is {name}?,In.\n" for at, name in enumerate([*names, "Nadia Okafor"]))
    with (folder / "answers.csv").open("a") as sheet:
        sheet.writelines(rows)
    versions = Versions(folder, "test", runtime)
    versions.accept(versions.read())
    saved = versions.last_good()
    versions.discard()
    return expectation(saved.kiosk, saved.content)


def transcribe(expected, *readings, question=None, is_partial=False, frames=SPEECH):
    recogniser = Scripted(readings)
    transcriber = Transcriber(recogniser)
    transcriber.expect(expected)
    *_, words = transcriber.transcribe(frames, is_partial=is_partial, question=question)
    return words, recogniser.hints


def test_a_clear_reading_expects_the_skills_values_and_is_read_once(expected):
    _, [hint] = transcribe(expected, [("A large latte for my friend.", 0.95, "friend.")])
    assert "cappuccino" in hint


def test_a_name_that_did_not_fit_is_found_by_its_sound(expected):
    rivals = [("Where is Nadia Oak of four?", 0.9), ("Where is Nadia Okafor?", 0.9)]
    words, (first, second) = transcribe(expected, [("Where is Nadya Ockafer?", 0.9)], rivals)
    assert "Nadia Okafor" not in first and "Nadia Okafor" in second
    assert words.text == "Where is Nadia Okafor?"
    assert [each.text for each in words.alternatives] == ["Where is Nadia Oak of four?"]


def test_doubtful_talk_of_other_things_is_read_again_with_no_terms(expected):
    talk = "She walked slowly across those frozen fields towards {} village."
    words, hints = transcribe(expected, [(talk.format("latte"), 0.7)], [(talk.format("that"), 0.7)])
    assert hints[1] == [] and "latte" not in words.text


def test_a_word_of_a_value_is_not_left_in_talk_that_reads_as_well_without(expected):
    talk = "The {0} proposals, the {0} credit."
    words, _ = transcribe(expected, [(talk.format("mocha"), 0.8)], [(talk.format("more"), 0.9)])
    assert words.text == talk.format("more")


def test_a_caption_is_read_once_however_doubtful(expected):
    words, hints = transcribe(expected, [("Where is Nadya Ockafer?", 0.6)], is_partial=True)
    assert len(hints) == 1 and words.text == "Where is Nadya Ockafer?"


def test_the_cards_are_expected_while_they_are_shown(expected):
    question = OpenQuestion()
    for cards in ((Card(id="a", title="Carrot cake"),), ()):
        question.follow(Decision(rule="r", action="show", channel="screen", cards=cards))
        _, [hint] = transcribe(expected, [("The cake.", 0.99)], question=question)
        assert (hint[0] == "Carrot cake") == bool(cards)


@pytest.mark.parametrize("second", [("Thank you.", 0.4), ("", 0.9)])
def test_a_second_reading_that_its_terms_led_astray_is_dropped(expected, second):
    words, hints = transcribe(expected, [("Where is Nadya Ockafer?", 0.9)], [second])
    assert (len(hints), words.text) == (2, "Where is Nadya Ockafer?")


def test_a_rival_of_one_known_word_does_not_replace_a_sentence(expected):
    rivals = [("Is Nadya Ockafer in?", 0.65), ("Hello.", 0.5)]
    words, hints = transcribe(
        expected, [("Is Nadya Ockafer in?", 0.65)], rivals, frames=SPEECH[:40]
    )
    assert (len(hints), words.text, words.alternatives) == (2, "Is Nadya Ockafer in?", ())


def test_one_word_for_seconds_of_speech_is_read_again_with_no_hint(expected):
    words, hints = transcribe(expected, [("Hello.", 0.8)], [("You are the marketing expert.", 0.6)])
    assert (hints[1], words.text) == ([], "You are the marketing expert.")


def test_a_sure_word_is_doubted_only_for_a_name(expected):
    assert "make" in expected.near_misses("Bake one")
    assert "make" not in expected.near_misses("Bake one", sure=["bake"])
    assert "Nadia Okafor" in expected.near_misses("Nadya Ockafer", sure=["nadya", "ockafer"])


def test_an_unsure_word_beside_a_value_is_read_again_and_stays_a_rival(expected):
    rivals = [("A large latte with him.", 0.9), ("A large latte with milk.", 0.85)]
    words, _ = transcribe(expected, [("A large latte wizim.", 0.95)], rivals)
    assert {words.text, *(each.text for each in words.alternatives)} == {t for t, _ in rivals}
