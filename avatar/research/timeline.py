"""A replay as lines of text."""

from collections.abc import Iterator

from avatar.research.decisions import Difference
from avatar.research.wording import describe, printable, who_spoke
from avatar.telemetry.turns import TimedTurn, TurnFinder
from bus.events import Decision, Event, Lips

DIVERGENCE = "From here on, the visitor was responding to what the recorded avatar did."


class Timeline:
    def __init__(self, start_ms: int) -> None:
        self._start_ms = start_ms
        self._turns = TurnFinder()
        self._last_win: tuple[object, ...] = ()

    def event_lines(self, event: Event) -> Iterator[str]:
        if isinstance(event, Decision):
            if event.action != "look":  # Gaze follows the visitor several times a second.
                yield from self._decision_lines(event, " ")
        elif not isinstance(event, Lips) and (words := describe(event)):  # Lips come as often.
            sure = f" ({event.confidence:.2f})" if event.confidence < 1 else ""
            yield self._line(event.published_ms, " ", event.source, words + sure)
        for turn in self._turns.follow(event):
            if turn.reply_ms is not None:
                yield self._line(event.published_ms, " ", "turn", _stage_times(turn))

    def difference_lines(self, difference: Difference) -> Iterator[str]:
        for decision in difference.recorded:
            yield from self._decision_lines(decision, "-")
        for decision in difference.replayed:
            yield from self._decision_lines(decision, "+")
        if difference.diverges:
            yield self._line(difference.at_ms, "!", "diverges", DIVERGENCE)

    def _decision_lines(self, decision: Decision, sign: str) -> Iterator[str]:
        words = f"{describe(decision)}  [{decision.rule}]"
        yield self._line(decision.published_ms, sign, "decision", words)
        if speaker := who_spoke(decision):
            yield f"{sign}{'':24}{speaker}"
        before, self._last_win = self._last_win, (sign, decision.rule, decision.rivals)
        if decision.rivals and before == self._last_win:
            yield f"{sign}{'':24}the same rivals lost"
            return
        for rival in decision.rivals:
            yield printable(f"{sign}{'':24}{rival.rule} lost: {rival.reason}")

    def _line(self, at_ms: int, sign: str, who: str, words: str) -> str:
        return printable(f"{sign}{(at_ms - self._start_ms) / 1000:8.2f}  {who:<11} {words}")


def _stage_times(turn: TimedTurn) -> str:
    stages = ", ".join(f"{stage} {took_ms}" for stage, took_ms in turn.stages_ms.items())
    return f"replied in {turn.reply_ms} ms: {stages}"
