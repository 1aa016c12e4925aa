import http.server
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
import structlog
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from avatar.telemetry.metrics import Metrics
from avatar.telemetry.tracing import open_tracer
from avatar.telemetry.turnlog import TurnLog
from avatar.telemetry.turns import find_turns
from bus.events import Answer, Reply
from tests.research.scripted import CLOSING, scripted

SECRET = "My name is Rumpelstiltskin"


@pytest.fixture(scope="module")
def events():
    return scripted(lambda scene: scene.asks(SECRET).wait(5000).ends())


def watch(observer, events):
    observer.opened("one")
    for event in events:
        observer.saw(event)
    observer.closed("one")
    return observer


@contextmanager
def otlp_receiver():
    """Gives its address, and the list that it adds spans to."""
    spans = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                spans.extend(span for scope in resource.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", spans
        finally:
            server.shutdown()


def test_the_stages_add_up_to_the_reply_time(events):
    (turn,) = find_turns(events)
    started = next(event for event in events if event.type == "gateway.playback")
    assert turn.reply_ms == started.published_ms - turn.commit.turn.end_ms
    assert (turn.stages_ms["hearing"], turn.stages_ms["understanding"]) == (150, 10)


def test_a_deferred_answer_is_one_turn_with_the_level_that_answered():
    def play(scene):
        scene.asks(reply=Reply(deferred="skill")).wait(600)
        scene.publish(Answer(utterance=1, reply=Reply(text="Soon.", level="llm")), "nlp")
        scene.wait(3000)

    (turn,) = find_turns(scripted(play))
    assert turn.level == "llm"
    assert turn.stages_ms["thinking"] > 0
    assert turn.reply_ms == 760


def test_a_receiver_gets_one_connected_trace_for_a_turn(events, monkeypatch):
    with otlp_receiver() as (url, spans):
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        watch(open_tracer(), events).close()
    (turn,) = find_turns(events)
    assert {span.trace_id.hex() for span in spans} == {turn.trace_id}
    names = {span.span_id: span.name for span in spans}
    assert {span.name: names.get(span.parent_span_id) for span in spans}.items() >= {
        ("turn", None),
        ("voice.transcript", "turn"),
        ("nlp.proposal", "voice.transcript"),
        ("decision", "nlp.proposal"),
        ("gateway.playback", "decision"),
    }
    assert all(span.start_time_unix_nano <= span.end_time_unix_nano for span in spans)
    assert SECRET not in str(spans)


def test_tracing_is_off_by_default_and_then_costs_no_import():
    script = (
        "import sys; from avatar.telemetry.tracing import open_tracer;"
        "assert open_tracer() is None and 'opentelemetry' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], env={}, check=True)


def test_the_log_line_carries_the_trace_id_and_no_words(events):
    with structlog.testing.capture_logs() as lines:
        watch(TurnLog(), events)
    (line,), (turn,) = lines, find_turns(events)
    assert (line["trace_id"], line["ladder_level"]) == (turn.trace_id, CLOSING.level)
    assert line["hearing_ms"] == 150
    assert SECRET not in str(line)


def test_metrics_count_stages_levels_drops_and_restarts(events):
    metrics = watch(Metrics(), events)
    metrics.dropped("media/video", 3)
    metrics.restarted("voice")
    values = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(metrics.render().decode())
        for sample in family.samples
    }
    assert values["avatar_turns_total", "intent"] == 1
    assert values["avatar_stage_seconds_sum", "hearing"] == 0.15
    assert values["avatar_reply_seconds_count",] == 1
    assert values["avatar_dropped_total", "media/video"] == 3
    assert values["avatar_restarts_total", "voice"] == 1
    assert values["avatar_sessions",] == 0
