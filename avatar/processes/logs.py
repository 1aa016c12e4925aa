"""Logs go to standard error as `key=value` lines, and never hold a visitor's words."""

import logging
import os

_LEVEL_VARIABLE = "AVATAR_LOG"


def configure(process: str) -> None:
    name = os.environ.get(_LEVEL_VARIABLE, "info").upper()
    logging.basicConfig(
        level=logging.WARNING,  # Below this, libraries log the addresses and bodies of requests.
        format=f"time=%(asctime)s level=%(levelname)s process={process} %(message)s",
        datefmt="%Y-%m-%dT%H:%M:%S%z",
    )
    for package in ("avatar", "agents", "bus", "models"):
        logging.getLogger(package).setLevel(logging.getLevelNamesMapping().get(name, logging.INFO))


def configure_structlog() -> None:
    """For the gateway alone, which logs turns: workers start faster without the library."""
    import structlog

    structlog.configure(
        processors=[structlog.processors.LogfmtRenderer(key_order=["event"])],
        logger_factory=structlog.stdlib.LoggerFactory(),
    )
