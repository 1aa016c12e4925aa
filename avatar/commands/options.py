"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from avatar.errors import InputError
from bus.address import BrokerAddress
from models.runtime import Device


class DeviceChoice(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"

    @property
    def device(self) -> Device:
        return self.value


KioskArgument = Annotated[
    Path | None, typer.Argument(help="The kiosk's folder. Without it, the bundled museum.")
]
DeviceOption = Annotated[DeviceChoice, typer.Option(help="Where the models run.")]
BrokerOption = Annotated[
    str | None,
    typer.Option(metavar="URL", help="An MQTT broker, as mqtt://HOST:PORT or mqtts://USER@HOST."),
]


def reachable_broker(url: str, kiosk_id: str | None = None) -> BrokerAddress:
    from avatar.processes.loop import run_loop
    from bus.connection import BrokerError, probe

    try:
        address = BrokerAddress.parse(url)
        run_loop(probe(address, kiosk_id))
    except (ValueError, BrokerError) as error:
        raise InputError(str(error)) from error
    return address
