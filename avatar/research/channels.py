"""Tells whether a stereo file has a speaker on each channel, and keeps each out of the other's.

It goes by levels alone, over the whole file. A speaker's voice is always about as much weaker in
the other channel, so sound that stands well above that share is the channel's own.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from avatar.research.clip import Clip

Levels = NDArray[np.float64]  # In dB. The last axis has one for each chunk.

_FLOOR_QUANTILE, _PEAK_QUANTILE = 0.1, 0.995
_RANGE_DB = 55.0  # A floor further under the peak is digital silence, and says nothing of noise.
_SOUND_DB = 10.0  # Over the floor.
_LOUD_DB = 20.0  # Under the peak.
_SMOOTH_CHUNKS = 5  # Evens out the delay between two microphones.
_LEAST_CHUNKS, _LEAST_SHARE = 8, 0.02  # Of its loud sound, in which a channel must lead.
_APART_DB = 10.0  # Between two speakers' balances. One voice in a room varies by less.
_MARGIN_DB = 12.0  # Crosstalk varies this much with the pitch of the sound.
_DECAY_DB = 2.5  # In a chunk. Crosstalk has crossed a room, so it rings on for longer.
_BEFORE_CHUNKS, _AFTER_CHUNKS = 3, 6  # The soft start and end of a word are kept with it.


def separate(clip: Clip) -> list[Iterator[bytes]]:
    """Each speaker's sound, chunk by chunk. Empty unless the channels hold different voices."""
    if not clip.is_stereo:
        return []
    powers = (power for chunk in clip.stereo() for power in chunk.var(axis=1))
    muted = crosstalk(np.fromiter(powers, np.float64).reshape(-1, 2).T)
    return [] if muted is None else [_sound(clip, *each) for each in enumerate(muted)]


def crosstalk(powers: NDArray[np.float64]) -> NDArray[np.bool_] | None:
    """For each channel, the chunks that hold only the other's speaker. None if there is but one."""
    if powers.shape[1] < 2 * _LEAST_CHUNKS:
        return None
    levels = _decibels(powers)
    peaks = np.quantile(levels, _PEAK_QUANTILE, axis=1, keepdims=True)
    floors = np.quantile(levels, _FLOOR_QUANTILE, axis=1, keepdims=True)
    audible = np.maximum(floors, peaks - _RANGE_DB) + _SOUND_DB
    leads = _leads_db(powers, loud=levels > np.maximum(audible, peaks - _LOUD_DB))
    if leads is None:
        return None
    margin = min(sum(leads) / 2, _MARGIN_DB)
    muted = []
    for own, other in ((0, 1), (1, 0)):
        ringing = _ringing(levels[other])
        is_explained = levels[own] < ringing - leads[other] + margin
        speaks = ~is_explained & (levels[own] > audible[own])
        muted.append(is_explained & (ringing > audible[other]) & ~_around(speaks))
    return np.array(muted)


def _leads_db(powers: NDArray[np.float64], loud: NDArray[np.bool_]) -> list[float] | None:
    """By how much each channel is the louder while its own speaker talks."""
    if loud.sum(axis=1).min() < _LEAST_CHUNKS:
        return None
    window = np.ones(_SMOOTH_CHUNKS) / _SMOOTH_CHUNKS
    left, right = (_decibels(np.convolve(row, window, "same")) for row in powers)
    balances = (left - right)[loud[0]], (right - left)[loud[1]]
    most = [np.sort(b)[-max(_LEAST_CHUNKS, round(_LEAST_SHARE * len(b)))] for b in balances]
    if sum(most) < _APART_DB:
        return None
    # One microphone may be set far louder than the other, so the middle is not at 0 dB.
    middle = (most[0] - most[1]) / 2
    leads = [float(np.median(b[b > at])) for b, at in zip(balances, (middle, -middle), strict=True)]
    return leads if sum(leads) >= _APART_DB else None


def _decibels(powers: NDArray[np.float64]) -> Levels:
    return 10 * np.log10(powers + 1)  # In steps of 16-bit sound, under which there is none.


def _ringing(levels: Levels) -> Levels:
    ramp = _DECAY_DB * np.arange(len(levels))
    held: Levels = np.maximum.accumulate(levels + ramp) - ramp
    return held


def _around(speaks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A chunk alone is a click, or the edge of a sound that reached one microphone first."""
    lasts = speaks & np.append(speaks[1:], False)
    spread = np.convolve(lasts, np.ones(_BEFORE_CHUNKS + 1 + _AFTER_CHUNKS))
    return spread[_BEFORE_CHUNKS : _BEFORE_CHUNKS + len(speaks)] > 0


def _sound(clip: Clip, channel: int, muted: NDArray[np.bool_]) -> Iterator[bytes]:
    """Crosstalk is silenced, not lowered: the recogniser reads even the faintest speech."""
    for chunk, is_muted in zip(clip.stereo(), muted, strict=False):
        yield bytes(chunk[channel].nbytes) if is_muted else chunk[channel].tobytes()
