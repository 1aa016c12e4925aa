import itertools

import numpy as np
import pytest

from models.piper import synthesiser
from models.piper.phonemes import phonemise
from models.piper.voices import voice_model

WORDS = ["Maps", "are", "by", "the", "stairs."]


@pytest.fixture(scope="module")
def voice(runtime):
    return synthesiser.Piper(runtime.store.fetch(voice_model("en_US-john-medium")), runtime)


def sound(voice, words=WORDS, speed=1.0):
    return np.concatenate(list(voice.synthesise(words, speed).chunks))


def test_the_same_words_sound_the_same_whatever_came_before(voice):
    first = sound(voice)
    sound(voice, ["Other."])
    assert np.array_equal(first, sound(voice))


def test_the_joins_between_chunks_leave_no_trace(voice, monkeypatch):
    streamed = sound(voice)
    monkeypatch.setattr(synthesiser, "_FIRST_FRAMES", 10_000)
    assert np.abs(streamed - sound(voice)).max() <= 2


def test_it_starts_with_sound_in_a_short_chunk_and_the_phones_cover_it(voice):
    synthesis = voice.synthesise(WORDS, 1.0)
    chunks = list(synthesis.chunks)
    assert np.abs(chunks[0][: voice.rate // 100]).max() >= 160
    assert len(chunks[0]) < 0.3 * voice.rate
    assert max(map(len, chunks)) <= voice.rate
    assert synthesis.phones[0].start_ms == 0
    assert all(a.end_ms == b.start_ms for a, b in itertools.pairwise(synthesis.phones))
    assert synthesis.phones[-1].end_ms == sum(map(len, chunks)) * 1000 // voice.rate


def test_the_phones_are_in_step_with_the_sound(voice):
    words = ["A", "saucer", "sees", "us."]
    pcm, per_ms = sound(voice, words).astype(float), voice.rate / 1000

    def hiss(phone):
        part = pcm[int(phone.start_ms * per_ms) : int(phone.end_ms * per_ms)]
        return np.diff(part).std() / part.std()

    phones = voice.synthesise(words, 1.0).phones
    hisses = [hiss(phone) for phone in phones if phone.symbol == "s"]
    vowels = [hiss(phone) for phone in phones if phone.symbol in "\u0254i\u028c"]
    assert np.median(hisses) > 2 * np.median(vowels)


def test_a_lower_speed_takes_longer(voice):
    slow, usual = (voice.synthesise(WORDS, speed).phones[-1].end_ms for speed in (0.7, 1.0))
    assert 1.15 < slow / usual < 1.6


@pytest.mark.parametrize("words", [[], [""], ["", ","], ["..."]])
def test_nothing_to_say_gives_no_sound(voice, words):
    synthesis = voice.synthesise(words, 1.0)
    assert (list(synthesis.phones), list(synthesis.chunks)) == ([], [])


def test_phonemes_find_their_word_where_the_reading_joins_or_splits_words():
    phonemes = phonemise(["one", "of", "the", "", "21", "maps"], "en")
    owner = dict(reversed(phonemes))
    assert [owner[symbol] for symbol in "vðtm"] == [1, 2, 4, 5]
    assert [word for _, word in phonemes] == sorted(word for _, word in phonemes)


def test_the_simplified_graph_sounds_the_same(voice, runtime, monkeypatch):
    monkeypatch.setattr(synthesiser, "simplified", lambda path, cache: path)
    plain = synthesiser.Piper(runtime.store.path(voice_model("en_US-john-medium")), runtime)
    assert np.array_equal(sound(voice), sound(plain))
