"""Turns tracing on, if the environment says where traces should go."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from avatar.telemetry.spans import Tracer

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


def open_tracer() -> "Tracer | None":
    if not any(os.environ.get(name) for name in _ENDPOINTS):
        return None
    from avatar.telemetry.spans import Tracer  # OpenTelemetry is slow to import.

    return Tracer()
