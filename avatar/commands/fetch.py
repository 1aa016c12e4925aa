"""`avatar fetch`"""

from pathlib import Path
from typing import Annotated

import typer

from avatar.commands.options import KioskArgument


def fetch(
    kiosk: KioskArgument = None,
    to: Annotated[Path | None, typer.Option(help="A folder to fill instead of the cache.")] = None,
) -> None:
    """Download a kiosk's models ahead of time, also for a machine with no network."""
    from avatar.factories import agent_names, kiosk_models
    from avatar.factories.fetching import fetch_models
    from avatar.factories.voices import fetch_voices
    from avatar.kiosk.folder import open_kiosk
    from models.store import Store

    opened, store = open_kiosk(kiosk), Store(to)
    fetch_models(kiosk_models(opened, agent_names(opened)), store)
    fetch_voices(opened, store)
    print(f"The models of {opened.name} are in {store.folder}")
