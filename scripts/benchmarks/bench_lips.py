"""How far the sound is from the lips in Chromium, over both transports. Exits 1 on a miss.

The lips' place is what the kiosk page gives its renderer. The sound's is found by matching what
the page plays against the utterance, less the output latency that the browser reports.
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import signal

from tests.clients import connect
from tests.live.engine import Engine
from tests.web.lips import FIRST, SECOND, watch_lips

EARLIEST_MS, LATEST_MS = 45, 125  # ITU-R BT.1359
RATE = 22_050
SEARCH_MS = 600
LEAST_LIKENESS = 0.7  # A window of near silence, or one that was concealed, matches nowhere.


async def utterances(url):
    async with connect(url, microphone=False) as client:
        answers = [await client.ask(question) for question in (FIRST, SECOND)]
    return {answer.text: answer.pcm.astype(float) for answer in answers}


def lateness_ms(moment, spoken):
    """Of the sound. None if the moment cannot be placed."""
    heard = np.array(moment["sound"])
    first = max(0, round((moment["positionMs"] - SEARCH_MS) * RATE / 1000))
    near = spoken[first : first + 2 * SEARCH_MS * RATE // 1000]
    if heard.std() < 0.01:
        return None
    energy = signal.correlate(near**2, np.ones(len(heard)), "valid").clip(1)
    likeness = signal.correlate(near, heard, "valid") / np.sqrt(energy * (heard @ heard))
    if likeness.max() < LEAST_LIKENESS:
        return None
    sound_ms = (first + likeness.argmax() + len(heard)) * 1000 / RATE - moment["latencyMs"]
    return moment["positionMs"] - sound_ms


def main():
    met = True
    with Engine(env={"AVATAR_LOG": "error"}) as engine, tempfile.TemporaryDirectory() as folder:
        spoken = asyncio.run(utterances(engine.url))
        print(f"{'sound is late by, in ms':36}{'least':>7}{'median':>7}{'most':>7}{'moments':>9}")
        for transport in ("websocket", "webrtc"):
            for phase, moments in watch_lips(engine.url, transport, Path(folder)).items():
                found = (lateness_ms(moment, spoken[moment["text"]]) for moment in moments)
                late_ms = [each for each in found if each is not None]
                least, median, most = np.percentile(late_ms or [np.nan], [0, 50, 100])
                name = f"{transport}, {phase}"
                print(f"{name:36}{least:7.0f}{median:7.0f}{most:7.0f}{len(late_ms):9}")
                met &= least >= -EARLIEST_MS and most <= LATEST_MS
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
