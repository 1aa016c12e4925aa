"""The avatar says a word every 300 ms from the time 1000, and its echo is 100 ms late."""

import numpy as np
import pytest

from agents.voice.frame import FRAME_MS, Frame
from agents.voice.own_words import OwnWords
from bus.events import Marks, Playback, Word

SAID = "The top floor has a cafe. Would you like tea or coffee?"
END_MS = 1000 + 300 * len(SAID.split())


def avatar():
    own = OwnWords()
    words = [
        Word(word=word, start_ms=300 * index, end_ms=300 * index + 300)
        for index, word in enumerate(SAID.split())
    ]
    own.note(Marks(utterance=1, visemes=(), words=tuple(words)), 900)
    own.note(Playback(utterance=1, status="started"), 1000)
    return own


def kept(own, text, start_ms, end_ms, delay_ms=100, found_ms=0):
    frames = [
        Frame(ms, np.zeros(0), 0.9, -24, -60, False, delay_ms if ms >= found_ms else None)
        for ms in range(start_ms, end_ms, FRAME_MS)
    ]
    return own.remove(text, frames, start_ms, end_ms)


@pytest.mark.parametrize(
    ("heard", "start_ms", "end_ms", "left"),
    [
        ("The top flour has a café.", 1100, 2900, ""),
        ("Coffee.", END_MS - 200, END_MS + 100, ""),
        ("The top floor. Where is the exit?", 1100, 3500, "Where is the exit?"),
        ("Where is the exit? Tea or coffee?", 2000, END_MS + 100, "Where is the exit?"),
    ],
)
def test_what_it_was_saying_just_then_is_dropped(heard, start_ms, end_ms, left):
    assert kept(avatar(), heard, start_ms, end_ms) == left


@pytest.mark.parametrize(
    ("heard", "start_ms", "end_ms"),
    [
        ("Stop.", 1400, 1800),
        ("Where is the top floor?", 1500, 2800),
        ("Coffee.", END_MS + 300, END_MS + 700),
        ("Coffee.", 1400, 1800),
    ],
)
def test_the_visitor_may_use_the_same_words(heard, start_ms, end_ms):
    assert kept(avatar(), heard, start_ms, end_ms) == heard


def test_without_an_echo_an_option_may_be_named_along_with_the_avatar():
    assert kept(avatar(), "Coffee.", END_MS - 200, END_MS + 100, delay_ms=None) == "Coffee."


def test_words_that_a_pause_held_back_count_only_once_they_are_played():
    own = avatar()
    own.note(Playback(utterance=1, status="paused", played_ms=1800), 2800)
    assert kept(own, "Tea or coffee?", 3800, 4700) == "Tea or coffee?"
    own.note(Playback(utterance=1, status="resumed", played_ms=1800), 6000)
    assert kept(own, "Tea or coffee?", 7000, 7900) == ""


def test_a_scrap_that_ends_as_the_echo_is_found_is_no_turn():
    assert kept(avatar(), "Thank you.", 1100, 1350, found_ms=1300) == ""
    assert kept(avatar(), "Thank you.", 1100, 1800, found_ms=1300) == "Thank you."
