"""Where our reply time goes, from the events that `inspect` shows."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from scripts.benchmarks.questions import Question
from scripts.benchmarks.visits import Setup, ask

_STAGES = {  # Each ends when such an event is published.
    "notice the pause": {"type": "voice.activity", "speaking": False},
    "recognise": {"type": "voice.transcript"},
    "understand": {"type": "nlp.proposal"},
    "end the turn": {"type": "decision", "action": "say"},
    "first speech": {"type": "gateway.playback", "status": "started"},
}


async def median_stages_ms(setup: Setup, questions: Sequence[Question]) -> dict[str, float]:
    """On turns of their own, since the extra messages cost a little time."""
    samples = defaultdict(list)
    async with setup.visit() as client:
        await client.send("inspect", on=True)
        for question in questions:
            earlier = len(client.messages)
            turn = await ask(client, question)
            events = [item["event"] for item in client.messages[earlier:] if "event" in item]
            if turn.right and (stages := _stages_ms(events)):
                stages["transport and the rest"] = turn.ms - sum(stages.values())
                for name, ms in stages.items():
                    samples[name].append(ms)
    return {name: statistics.median(values) for name, values in samples.items()}


def _stages_ms(events: list[dict[str, Any]]) -> dict[str, float]:
    """Follows the causes back from the answer's first sound. Empty if the chain is broken."""
    by_id = {event["id"]: event for event in events}
    *earlier, last = _STAGES.values()
    marks = [event for event in events if _is(event, last)]
    chain = [event for event in marks if event["utterance"] == marks[-1]["utterance"]][:1]
    for wanted in reversed(earlier):
        if not chain:
            return {}
        causes = [by_id[cause] for cause in chain[0]["causes"] if cause in by_id]
        before = [event for event in events if event["published_ms"] <= chain[0]["published_ms"]]
        found = [event for event in before + causes if _is(event, wanted)]
        chain = [found[-1], *chain] if found else []
    times_ms = [event["end_ms"] for event in chain[:1]] + [event["published_ms"] for event in chain]
    spans = zip(_STAGES, times_ms, times_ms[1:], strict=False)
    return {name: end_ms - start_ms for name, start_ms, end_ms in spans}


def _is(event: dict[str, Any], wanted: dict[str, Any]) -> bool:
    return wanted.items() <= event.items()
