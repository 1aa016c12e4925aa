"""Topic names: `avatar/v1/<kiosk>/<session>/<type>`.

Media types have a slash in them, so `avatar/v1/+/+/+` matches every readable event and no media.
"""

_ROOT = "avatar/v1"
ANY = "+"
EVERY_SESSION = "all"  # Where a program that knows no session publishes its cues.
WORKERS = "workers"  # Stands in the session's place for heartbeats.


def topic(kiosk: str, session: str, event_type: str) -> str:
    return f"{_ROOT}/{kiosk}/{session}/{event_type}"


def everything(kiosk: str) -> str:
    return f"{_ROOT}/{kiosk}/#"


def session_and_type(name: str) -> tuple[str, str]:
    *_, session, event_type = name.split("/", 4)
    return session, event_type
