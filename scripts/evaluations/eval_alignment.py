"""Measures the lips of outside audio, with Piper voices standing in for the server.

    python scripts/evaluations/eval_alignment.py [VOICE:SPEED ...]

Each stand-in says the sentences below. Its sound takes a server's path (a 24 kHz WAV file with
silence around it), and the marks found for it are compared with the stand-in's own. SPEED is a
difference of pace that the aligner is not told of. The kiosk's own voice at speed 1 is the easy
case, since it is then aligned with itself.
"""

import io
import os
import sys
import wave

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np

from agents.speaker.marks import visemes, word_times
from languages.packs import pack
from models.outside.server import Answer, Server
from models.outside.voice import ENDPOINT, OutsideVoice
from models.piper.synthesiser import Piper
from models.piper.voices import voice_model
from models.runtime import Runtime
from models.sound import as_frame, resampled

TARGET_MS = 80
RATE = 24_000
VOICE = pack("en").about.voice
CASES = (f"{VOICE}:1", f"{VOICE}:1.25", "en_US-john-medium:0.85")
SENTENCES = (
    "Yes.",
    "Hello, how can I help?",
    "We are open from ten to six, every day but Monday.",
    "Tickets are twelve pounds fifty for adults.",
    "The toilets are on the first floor, beside the lift.",
    "Sorry, I did not catch that.",
    "Would you like a map of the gardens?",
    "Photography is allowed, but please switch off your flash.",
    "Your parcel will arrive on the twenty-fifth of December.",
    "Go through the main hall, turn left at the statue, and follow the blue signs to the shop.",
)


class StandIn(Server):
    """Answers with the sound that it was last given, and opens no connection."""

    def __init__(self):
        super().__init__("", ENDPOINT, key_env="", timeout_s=60, proxy_for=lambda _: None)
        self.sound = None

    def _post(self, deadline, request):
        file = io.BytesIO()
        with wave.open(file, "wb") as wav:
            wav.setparams((1, 2, RATE, 0, "NONE", ""))
            wav.writeframes(np.pad(self.sound, RATE // 4).tobytes())
        return Answer("audio/wav", file.getvalue())


def errors_ms(outside, server, other, speed, words):
    """For the starts of visemes, and of words."""
    truth = other.synthesise(words, speed)
    sound = np.concatenate(list(truth.chunks))
    server.sound = np.concatenate(list(resampled([as_frame(sound, other.rate)], RATE)))
    found = outside.synthesise(words, 1.0)
    if found.is_stand_in or len(found.phones) != len(truth.phones):
        sys.exit("The voices must be of one language and accent, to have the same phones.")
    # The path trims silence, so the true marks move by as much as the sound has.
    heard = np.concatenate(list(found.chunks))
    size = len(heard) + len(sound)
    spectrum = np.fft.rfft(heard, size) * np.fft.rfft(sound, size).conj()
    lag = (np.fft.irfft(spectrum, size).argmax() + len(sound)) % size - len(sound)
    shift_ms = lag * 1000 / outside.rate
    changes = {shape.start_ms for shape in visemes(truth.phones)}
    phones = zip(found.phones, truth.phones, strict=True)
    timed = zip(word_times(words, found.phones), word_times(words, truth.phones), strict=True)
    return [
        [abs(ours.start_ms - max(true.start_ms + shift_ms, 0)) for ours, true in pairs]
        for pairs in ([pair for pair in phones if pair[1].start_ms in changes], timed)
    ]


def main(cases):
    runtime, server = Runtime(device="cpu"), StandIn()
    local = Piper(runtime.store.fetch(voice_model(VOICE)), runtime)
    outside = OutsideVoice(server, local, model="", voice="", response_format="wav")
    worst_ms = 0
    for case in cases:
        name, _, speed = case.partition(":")
        other = Piper(runtime.store.fetch(voice_model(name)), runtime)
        if other.rate != local.rate:
            sys.exit(f"{name} must be a medium or high voice, to have the same rate.")
        found = [
            errors_ms(outside, server, other, float(speed or 1), text.split()) for text in SENTENCES
        ]
        for kind, lists in zip(("visemes", "words"), zip(*found, strict=True), strict=True):
            errors = np.concatenate(lists)
            p50, p90, p99 = np.percentile(errors, (50, 90, 99))
            print(f"{case}: {len(errors)} {kind}, p50 {p50:.0f}, p90 {p90:.0f}, p99 {p99:.0f} ms")
            worst_ms = max(worst_ms, p90)
    return int(worst_ms > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or CASES))
