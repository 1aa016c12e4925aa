"""What holds of every conversation."""

import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import msgspec
import pytest

from bus.events import Playback, Proposal, TypedText
from tests.arbitrator.lobby import digest, random_scene
from tests.arbitrator.scene import Scene


@pytest.fixture(scope="module", params=range(25))
def played(request):
    return random_scene(request.param, 150)


def test_the_same_input_gives_the_same_bytes_in_any_process():
    for hash_seed in ("1", "2"):
        other = subprocess.check_output(
            [sys.executable, "-m", "tests.arbitrator.lobby", "7"],
            cwd=Path(__file__).parents[2],
            env=os.environ | {"PYTHONHASHSEED": hash_seed},
        )
        assert other.decode().strip() == digest(7) != digest(8)


def test_there_are_never_two_utterances_at_once(played):
    arbitrator, speaking = Scene().arbitrator, None
    for event, now_ms in played.inputs[1:]:
        if isinstance(event, Playback) and (event.utterance, event.status) == (
            speaking,
            "finished",
        ):
            speaking = None
        for decision in arbitrator.step(event, now_ms):
            if decision.action == "say":
                assert speaking is None
                speaking = decision.utterance
            elif decision.action == "stop" and decision.utterance == speaking:
                speaking = None
    assert speaking is None and played.said()


def test_duplicates_change_nothing(played):
    arbitrator = Scene().arbitrator
    twice = [
        decision
        for event, now_ms in played.inputs[1:]
        for _ in range(2 if event else 1)
        for decision in arbitrator.step(event, now_ms)
    ]

    def without_duplicates(decisions):
        return [decision for decision in decisions if decision.rule != "duplicate"]

    assert without_duplicates(twice) == without_duplicates(played.decisions)


def test_every_request_ends_in_exactly_one_outcome(played):
    events = [event for event, _ in played.inputs]
    typed = [event for event in events if isinstance(event, TypedText)]
    assert sum(decision.turn.typed for decision in played.turns()) == len(typed)
    spoken = [decision.turn for decision in played.turns() if not decision.turn.typed]
    assert max(Counter(turn.end_ms for turn in spoken).values()) == 1
    for proposal in (event for event in events if isinstance(event, Proposal) and not event.typed):
        assert any(turn.end_ms >= proposal.end_ms for turn in spoken)  # Itself, or a revision.
    assert played.values("state")[-1] == "idle"


def test_a_snapshot_carries_on_as_the_original_would(played):
    original, copy, half = Scene().arbitrator, Scene().arbitrator, len(played.inputs) // 2
    for event, now_ms in played.inputs[1:half]:
        original.step(event, now_ms)
    copy.restore(original.snapshot())
    for event, now_ms in played.inputs[half:]:
        assert copy.step(event, now_ms) == original.step(event, now_ms)


def test_memory_is_bounded():
    arbitrator, sizes = Scene().arbitrator, []
    for event, now_ms in random_scene(1, 3000).inputs[1:]:
        arbitrator.step(event, now_ms)
        sizes.append(len(msgspec.json.encode(arbitrator.snapshot())))
    assert max(sizes) < 1.25 * max(sizes[: len(sizes) // 5])
