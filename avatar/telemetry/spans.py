"""One OpenTelemetry trace a turn, and one span a hop.

The gateway sees every event with its causes, so it builds the trace alone, after the turn. The
agents need no tracing code, and the turn is not slowed. No span holds the visitor's words.
"""

import os
import time
from urllib.request import getproxies

import requests
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import SERVICE_NAME, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.trace import Span, set_span_in_context

from avatar.telemetry.turns import TimedTurn, TurnObserver
from bus.events import Decision, Event
from bus.proxies import proxy_for

_NS_PER_MS = 1_000_000


class _TurnIds(RandomIdGenerator):
    trace_id = 0

    def generate_trace_id(self) -> int:
        return self.trace_id


class Tracer(TurnObserver):
    def __init__(self, endpoint: str) -> None:
        super().__init__()
        self._ids = _TurnIds()
        service = os.environ.get("OTEL_SERVICE_NAME", "avatar-engine")
        self._provider = TracerProvider(
            resource=Resource.create({SERVICE_NAME: service}), id_generator=self._ids
        )
        self._provider.add_span_processor(BatchSpanProcessor(_exporter(endpoint)))
        self._tracer = self._provider.get_tracer("avatar")

    def close(self) -> None:
        """Sends what is still waiting."""
        self._provider.shutdown()

    def turn_ended(self, turn: TimedTurn) -> None:
        # Anchored afresh for each turn: over months the session's clock drifts from the date.
        end_ms = max(hop.published_ms for hop in turn.hops)
        zero_ns = time.time_ns() - end_ms * _NS_PER_MS
        start_ms = min(turn.start_ms, *(hop.end_ms for hop in turn.hops))
        self._ids.trace_id = int(turn.trace_id, 16)
        root = self._tracer.start_span(
            "turn",
            Context(),
            attributes=_describe(turn),
            start_time=zero_ns + start_ms * _NS_PER_MS,
        )
        spans: dict[str, tuple[Span, int]] = {}
        for hop in turn.hops:
            causes = [spans[cause] for cause in hop.causes if cause in spans]
            if not causes and turn.commit.id in spans:  # Playback follows from the hop before it.
                causes = list(spans.values())[-1:]
            parent, from_ms = max(causes, key=lambda cause: cause[1], default=(root, hop.end_ms))
            span = self._tracer.start_span(
                hop.type,
                set_span_in_context(parent),
                attributes=_describe_hop(hop),
                start_time=zero_ns + min(from_ms, hop.published_ms) * _NS_PER_MS,
            )
            span.end(zero_ns + hop.published_ms * _NS_PER_MS)
            spans[hop.id] = span, hop.published_ms
        root.end(zero_ns + end_ms * _NS_PER_MS)


def _exporter(endpoint: str) -> OTLPSpanExporter:
    if not getproxies() or proxy_for(endpoint):
        return OTLPSpanExporter()
    direct = requests.Session()
    direct.trust_env = False
    return OTLPSpanExporter(session=direct)


def _describe(turn: TimedTurn) -> dict[str, str | int]:
    return {
        "avatar.session": turn.commit.session,
        "avatar.rule": turn.commit.rule,
        "avatar.level": turn.level,
        **{f"avatar.{stage}_ms": took_ms for stage, took_ms in turn.stages_ms.items()},
    }


def _describe_hop(hop: Event) -> dict[str, str | float]:
    fields: dict[str, str | float] = {
        "avatar.event": hop.id,
        "avatar.source": hop.source,
        "avatar.confidence": hop.confidence,
    }
    if isinstance(hop, Decision):
        fields |= {"avatar.rule": hop.rule, "avatar.action": hop.action}
    return fields
