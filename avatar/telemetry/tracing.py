"""Turns tracing on, if the environment says where traces should go."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from avatar.telemetry.spans import Tracer

# The first that is set wins, as in the exporter.
_ENDPOINTS = ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")


def open_tracer() -> "Tracer | None":
    endpoint = next(filter(None, map(os.environ.get, _ENDPOINTS)), None)
    if not endpoint:
        return None
    from avatar.telemetry.spans import Tracer  # OpenTelemetry is slow to import.

    return Tracer(endpoint)
