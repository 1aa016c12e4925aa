import math

import numpy as np
import pytest
from tokenizers import Tokenizer

from models.whisper import network
from models.whisper.guesses import Guesses
from models.whisper.recogniser import Recogniser
from models.whisper.search import Search
from models.whisper.sources import whisper_model
from tests.visitor import speak

QUESTION = "Is there anywhere to park my car?"
END, BLANK = 0, 9


@pytest.fixture(scope="module")
def folder(runtime):
    return runtime.store.fetch(whisper_model("base"))


@pytest.fixture(scope="module")
def sound():
    return np.pad(speak(QUESTION) / 2**15, 4000).astype(np.float32)


@pytest.mark.parametrize("text", ["Perché è già €5?", "Dvořák\u2019s coöperatie", "Москва 東京 🙂"])
def test_any_name_can_be_written_in_tokens_that_the_network_has(folder, text):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    encoding = tokenizer.encode(f"<|startoftranscript|><|it|><|nl|>{text}")
    assert tokenizer.decode(encoding.ids) == text
    assert max(encoding.ids) < tokenizer.get_vocab_size() < 45_000


def test_right_guesses_save_runs_and_wrong_ones_change_nothing(runtime, folder, sound, monkeypatch):
    whisper, runs, grow = Recogniser(runtime, folder, "en", threads=1), [], network.Tree.grow
    monkeypatch.setattr(network.Tree, "grow", lambda *given: runs.append(grow(*given)))
    counts = []
    for expected in ([], [QUESTION], ["Is there anywhere to park my cat?"] * 9):
        whisper.expect(expected, (), "en")
        runs.clear()
        assert whisper.decode(whisper.encode(sound)).text == QUESTION
        counts.append(len(runs))
    plain, guessed, misled = counts
    assert guessed <= 2 < 6 <= plain
    assert guessed <= misled < plain


def test_a_processor_whose_sums_overflow_reads_the_same(runtime, folder, sound, monkeypatch):
    monkeypatch.setattr(network, "_sums_overflow", lambda _: True)
    whisper = Recogniser(runtime, folder, "en", threads=1)
    reading = whisper.decode(encoding := whisper.encode(sound))
    assert (reading.text, len(reading.word_chances)) == (QUESTION, 7)
    assert whisper.languages(encoding)["en"] > 0.5


def test_guesses_follow_the_longest_known_context():
    guesses = Guesses([(1, 2, 3), (1, 2, 3), (4, 2, 5)], ends=(8,))
    assert guesses.after((1,)) == [(1, 2), (1, 2, 3), (1, 8)]
    assert guesses.after((7, 2)) == [(7, 2, 3), (7, 2, 5), (7, 2, 8)]


class Known:
    """A tree that is given as chances."""

    def __init__(self, chances):
        self._chances, self.following = chances, {}

    def grow(self, paths):
        for path in paths:
            chances = self._chances.get(path, {END: 1})
            self.following[path] = {token: math.log(each) for token, each in chances.items()}


def test_a_beam_finds_what_a_greedy_reading_misses_and_neither_is_empty():
    chances = {(): {END: 0.5, 1: 0.3, 2: 0.2}, (1,): {3: 0.4, 4: 0.3, 5: 0.3}, (2,): {6: 1}}
    [greedy], beam = (Search(Known(chances), END, BLANK).best(n, 9, lambda _: ()) for n in (1, 2))
    assert greedy.tokens == (1, 3)
    assert [each.tokens for each in beam] == [(2, 6), (1, 3)]
    assert math.exp(beam[0].log_probability) == pytest.approx(0.4)


@pytest.mark.parametrize(("chance", "wanted"), [(0.2, (2,)), (0.01, (7, 8))])
def test_a_usual_word_wins_only_a_close_contest_and_keeps_its_own_chance(chance, wanted):
    chances = {(): {7: 1 - chance, 2: chance}, (7,): {8: 1}}
    best, other = Search(Known(chances), END, BLANK).best(2, 9, lambda _: (), usual={2, END})
    assert max(best, other, key=lambda each: each.merit).tokens == wanted
    assert math.exp(min(best.log_probability, other.log_probability)) == pytest.approx(chance)
