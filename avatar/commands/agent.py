"""`avatar agent`"""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from avatar.commands.options import DeviceChoice, DeviceOption, reachable_broker
from avatar.errors import InputError


def agent(
    name: Annotated[str, typer.Argument(help="voice, vision, nlp, speaker, arbitrator, ...")],
    broker: Annotated[str, typer.Option(metavar="URL", help="The gateways' MQTT broker.")],
    kiosk: Annotated[Path | None, typer.Option(help="A copy of the gateways' folder.")] = None,
    device: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Add one worker to the kiosks on a broker."""
    from avatar import logs
    from avatar.fetching import fetch_models
    from avatar.kiosk.folder import open_kiosk
    from avatar.lineup import agent_names, kiosk_models
    from avatar.processes.supervisor import new_worker_id
    from avatar.processes.worker import run_worker
    from models.runtime import Runtime

    opened = open_kiosk(kiosk)
    if name not in (names := agent_names(opened)):
        raise InputError(f"This kiosk has no agent {name!r}. Choose from {', '.join(names)}.")
    logs.configure(name)
    address = reachable_broker(broker)
    runtime = Runtime(device.device)
    fetch_models(kiosk_models(opened, [name]), runtime.store)
    with contextlib.suppress(KeyboardInterrupt):
        run_worker(name, new_worker_id(name), opened, address, runtime)
