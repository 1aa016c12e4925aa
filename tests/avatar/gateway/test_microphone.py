import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avatar.gateway.microphone import Microphone

BLOCK = bytes(640)  # 20 ms


@given(st.lists(st.binary(min_size=1, max_size=5000), max_size=20))
def test_sound_is_the_same_however_it_is_cut(pieces):
    microphone = Microphone(16_000)
    heard = b"".join(chunk.pcm for piece in pieces for chunk in microphone.hear(piece, 10_000))
    sent = b"".join(pieces)
    assert heard == sent[: len(sent) // 1024 * 1024]


@pytest.mark.parametrize("rate", [8_000, 22_050, 44_100, 48_000])
def test_any_rate_keeps_its_pitch_and_length(rate):
    tone = (8000 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)).astype("<i2").tobytes()
    microphone = Microphone(rate)
    chunks = [c for at in range(0, len(tone), 333) for c in microphone.hear(tone[at : at + 333], 1)]
    heard = np.frombuffer(b"".join(chunk.pcm for chunk in chunks), "<i2")
    assert len(heard) == 31 * 512
    assert np.abs(np.fft.rfft(heard)).argmax() * 16_000 / len(heard) == pytest.approx(440, abs=1)


def test_jitter_leaves_no_hole_in_time():
    microphone = Microphone(16_000)
    arrivals = [1000 + 20 * n + (0, 0, 45, 25, 5)[n % 5] for n in range(200)]
    chunks = [chunk for at_ms in arrivals for chunk in microphone.hear(BLOCK, at_ms)]
    assert all(a.end_ms == b.start_ms for a, b in itertools.pairwise(chunks))
    assert not any(chunk.gap for chunk in chunks)


def test_a_break_is_marked_as_a_gap():
    microphone = Microphone(16_000)
    microphone.hear(bytes(1024), 100)
    (chunk,) = microphone.hear(bytes(1024), 5000)
    assert (chunk.gap, chunk.end_ms) == (True, 5000)


@pytest.mark.parametrize("period_ms", [5, 19, 22])
def test_a_fast_or_slow_client_stays_near_the_sessions_clock(period_ms):
    microphone = Microphone(16_000)
    for now_ms in range(100, 3000 * period_ms, period_ms):
        for chunk in microphone.hear(BLOCK, now_ms):
            assert now_ms - 300 < chunk.end_ms <= now_ms


def test_a_crowd_gets_the_same_sound_and_times_in_fewer_chunks():
    def chunks(sessions):
        microphone, blocks = Microphone(16_000), range(48)
        return [
            chunk
            for at in blocks
            for chunk in microphone.hear(bytes([at]) * 640, 1020 + 20 * at, sessions)
        ]

    alone, crowded = chunks(1), chunks(16)
    assert (len(alone), len(crowded)) == (30, 10)
    assert b"".join(each.pcm for each in alone) == b"".join(each.pcm for each in crowded)
    assert [each.start_ms for each in alone[::3]] == [each.start_ms for each in crowded]
