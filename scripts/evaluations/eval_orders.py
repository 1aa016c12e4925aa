"""How many spoken coffee orders are taken rightly, in kitchen noise and in reverberant rooms.

Voice, nlp and the arbitrator run on the virtual clock, for the kiosk in scripts/kiosks/coffee. An
order is right if the skill's last call had exactly its values, and wrong if it had others. Nobody
answers a question back, so that counts as neither. Each order meets one of the published ratios of
speech to kitchen noise, in turn. In a room the visitor is a metre away, with café babble.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import numpy as np

from agents.voice.frame import SAMPLES_PER_MS
from avatar.factories import recipe
from avatar.gateway.presenter import PresenterAgent
from avatar.kiosk.folder import open_kiosk
from bus.events import Decision, Status
from models.runtime import Runtime
from tests.agents.voice.room import Room, at_level, read_clip, read_labels

KIOSK = Path(__file__).parents[1] / "kiosks" / "coffee"
ROOMS = ("studio", "auditorium", "hall", "church")
RATIOS_DB = (6, 9, 12, 15, 18, 21, 24)
BABBLE_RATIO_DB = 15
DIRECT_DB = 3  # Over the energy of the room's tail.
LOUDEST_SAMPLES = 2048
AROUND = 3000 * SAMPLES_PER_MS
ORDERED = "Ordered: "


def loudest(sound):
    frames = sound[: len(sound) // LOUDEST_SAMPLES * LOUDEST_SAMPLES].reshape(-1, LOUDEST_SAMPLES)
    return (frames**2).mean(axis=1).max()


def from_a_metre(sound, response):
    tail = response[np.abs(response).argmax() + round(2.5 * SAMPLES_PER_MS) :]
    tail = tail * np.sqrt(10 ** (-DIRECT_DB / 10) / (tail**2).sum())
    near = np.concatenate([[1], np.zeros(round(2.5 * SAMPLES_PER_MS) - 1), tail])
    size = 2 ** (len(sound) + len(near)).bit_length()
    return np.fft.irfft(np.fft.rfft(sound, size) * np.fft.rfft(near, size))[: len(sound)]


def mixed(data, clip, number, condition):
    """The order with 3 s of the noise before and after it."""
    speech = np.pad(at_level(clip, -28), AROUND)
    if condition == "kitchen":
        noise, ratio_db = data / "orders/kitchen-noise.flac", RATIOS_DB[number % len(RATIOS_DB)]
    else:
        noise, ratio_db = data / "noise/babble_coffee-shop.flac", BABBLE_RATIO_DB
        speech = from_a_metre(speech, read_clip(data / "rooms" / f"{condition}.flac"))
    noise = read_clip(noise)
    noise = np.resize(
        np.roll(noise, np.random.default_rng(number).integers(len(noise))), len(speech)
    )
    gain = np.sqrt(loudest(speech) / loudest(noise) / 10 ** (ratio_db / 10))
    return (speech + gain * noise).astype(np.float32)


def load_agents():
    kiosk, runtime = open_kiosk(KIOSK), Runtime(device="cpu")
    agents = {"gateway": PresenterAgent()}
    for name in ("voice", "nlp", "arbitrator", "speaker"):
        for model in recipe(name).models(kiosk):
            runtime.store.fetch(model)
        agents[name] = recipe(name).load(kiosk, runtime)
    return agents


def take_order(agents, sound, values):
    """The outcome, and what led to it."""
    room = Room(agents)
    room.driver.publish(Status())
    room.hear(sound, then_ms=500)
    said = [each.reply.text for each in room.of(Decision) if each.action == "say"]
    orders = [text[len(ORDERED) : -1].split(", ") for text in said if text.startswith(ORDERED)]
    outcome = "not taken" if not orders else "right" if set(orders[-1]) == values else "wrong"
    heard = [f"{final.text} ({final.confidence:.2f})" for final in room.finals()]
    return outcome, f"heard {heard}, said {said}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds orders/, rooms/ and noise/")
    conditions = ("kitchen", *ROOMS)
    parser.add_argument("--conditions", nargs="+", choices=conditions, default=conditions)
    parser.add_argument("--half", type=int, choices=(1, 2), help="constants were chosen on half 1")
    parser.add_argument("--sample", type=int, help="take only so many orders in each condition")
    arguments = parser.parse_args()
    labels = list(enumerate(read_labels(arguments.data / "orders")))
    labels = labels[arguments.half - 1 :: 2] if arguments.half else labels
    agents = load_agents()
    for condition in arguments.conditions:
        outcomes = Counter()
        order = np.random.default_rng(conditions.index(condition)).permutation(len(labels))
        for number, label in (labels[at] for at in order[: arguments.sample]):
            clip = read_clip(arguments.data / "orders" / label["file"])
            values = set(json.loads(label["slots"]).values())
            sound = mixed(arguments.data, clip, number, condition)
            outcome, story = take_order(agents, sound, values)
            outcomes[outcome] += 1
            if outcome != "right":
                print(f"  {outcome} {label['file']} {sorted(values)}: {story}", flush=True)
        shares = (
            f"{outcomes[each] / outcomes.total():.0%} {each}"
            for each in ("right", "wrong", "not taken")
        )
        print(f"{condition}: {', '.join(shares)}, of {outcomes.total()}", flush=True)


if __name__ == "__main__":
    main()
