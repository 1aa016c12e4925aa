"""`avatar agent`"""

import contextlib
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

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
    from avatar.factories import agent_names, kiosk_models
    from avatar.factories.fetching import fetch_models
    from avatar.factories.voices import fetch_new_voices
    from avatar.kiosk.folder import CONFIGS
    from avatar.kiosk.versions import Versions
    from avatar.processes import logs
    from avatar.processes.supervisor import new_worker_id
    from avatar.processes.worker import AgentProcess
    from models.runtime import Runtime

    logs.configure(name)
    folder, runtime = (kiosk or CONFIGS / "museum").resolve(), Runtime(device.device)
    process = AgentProcess(name, Versions(folder, quote(name, safe=""), runtime), alone=True)
    opened = process.kiosk
    if name not in (names := agent_names(opened)):
        raise InputError(f"This kiosk has no agent {name!r}. Choose from {', '.join(names)}.")
    address = reachable_broker(broker, opened.id)
    fetch_models(kiosk_models(opened, [name]), runtime.store)
    if name == "speaker":
        fetch_new_voices(opened, runtime.store)
    with contextlib.suppress(KeyboardInterrupt):
        process.run(new_worker_id(name), address, runtime)
