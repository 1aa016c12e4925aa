"""What `/metrics` serves. No label grows with the number of sessions or holds a visitor's words."""

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from avatar.telemetry.turns import TimedTurn, TurnObserver
from bus.events import Decision, Event

# Finest around the fifth of a second in which people answer each other.
_BUCKETS_S = (0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10)


class Metrics(TurnObserver):
    def __init__(self) -> None:
        super().__init__()
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"avatar_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str, *labels: str) -> Histogram:
            return Histogram(
                f"avatar_{name}", meaning, labels, registry=registry, buckets=_BUCKETS_S
            )

        sessions = Gauge("avatar_sessions", "Connected clients.", registry=registry)
        sessions.set_function(lambda: len(self._finders))
        self._visits = counter("visits", "Visits begun.")
        self._turns = counter("turns", "Turns, by the ladder level that answered.", "level")
        self._decisions = counter("decisions", "Decisions taken.", "rule", "action")
        self._dropped = counter("dropped", "Items that a full queue gave up.", "queue")
        self._restarts = counter("restarts", "Processes that were started again.", "process")
        self._reply = histogram("reply_seconds", "From the visitor's last word to the first sound.")
        self._stages = histogram("stage_seconds", "The time of each stage of a turn.", "stage")

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def dropped(self, queue: str, count: int) -> None:
        """`count` more items were dropped."""
        self._dropped.labels(queue).inc(count)

    def restarted(self, process: str) -> None:
        self._restarts.labels(process).inc()

    def saw(self, event: Event) -> None:
        super().saw(event)
        if isinstance(event, Decision):
            self._decisions.labels(event.rule, event.action).inc()
            if event.action == "begin_visit":
                self._visits.inc()

    def turn_ended(self, turn: TimedTurn) -> None:
        self._turns.labels(turn.level or "none").inc()
        for stage, took_ms in turn.stages_ms.items():
            self._stages.labels(stage).observe(took_ms / 1000)
        if turn.commit.turn and turn.reply_ms is not None:
            self._reply.observe(turn.reply_ms / 1000)
