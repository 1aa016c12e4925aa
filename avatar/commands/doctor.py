"""`avatar doctor`"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import typer

from avatar.commands.options import (
    BrokerOption,
    DeviceChoice,
    DeviceOption,
    KioskArgument,
    reachable_broker,
)
from avatar.errors import InputError
from models.runtime import Device, Runtime
from models.store import ModelError

if TYPE_CHECKING:
    from avatar.commands.probes import Probe, Reading
    from avatar.kiosk.folder import Kiosk

_LEAST_AGREEMENT = 0.95  # Half precision and other kernels change results far less than this.


def doctor(
    kiosk: KioskArgument = None,
    broker: BrokerOption = None,
    device: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Check the broker, the models and the device. Exits with 1 if anything is wrong."""
    from avatar.kiosk.folder import open_kiosk

    healthy = True
    for name, check in _checks(open_kiosk(kiosk), broker, device.device):
        try:
            print(f"ok    {name}: {check()}", flush=True)
        except (InputError, ModelError) as error:
            print(f"FAIL  {name}: {error}", flush=True)
            healthy = False
    raise typer.Exit(0 if healthy else 1)


def _checks(
    kiosk: "Kiosk", broker: str | None, device: Device
) -> Iterator[tuple[str, Callable[[], object]]]:
    from avatar.commands.probes import probes
    from avatar.factories import agent_names, kiosk_models

    yield "broker", partial(reachable_broker, broker, kiosk.id) if broker else _try_embedded_broker
    cpu = Runtime("cpu")
    models = kiosk_models(kiosk, agent_names(kiosk))
    for model in models:
        yield f"model {model.name}", partial(cpu.store.path, model)
    if all(map(cpu.store.has, models)):
        for probe in probes(kiosk, cpu):
            yield probe.name, partial(_compare, probe, device)


def _try_embedded_broker() -> str:
    from avatar.processes.loop import run_loop
    from bus.address import BrokerAddress
    from bus.broker import start
    from bus.connection import BrokerError, probe

    async def start_and_connect() -> None:
        with BrokerAddress.embedded() as address:
            broker = await start(address)
            await probe(address)
            await broker.shutdown()

    try:
        run_loop(start_and_connect())
    except (BrokerError, OSError) as error:
        raise InputError(f"The embedded broker does not work here: {error}") from error
    return "the embedded one starts and takes connections"


def _compare(probe: "Probe", device: Device) -> str:
    from avatar.commands.probes import agreement, take_reading

    chosen = take_reading(probe, device)
    figures = f"{_times(chosen)} on {chosen.device}"
    figures += f" for {probe.inputs}" if probe.inputs else ""
    placements = "".join(f"\n        {file}: {where}" for file, where in chosen.placements.items())
    if chosen.device != "cpu":
        cpu = take_reading(probe, "cpu")
        likenesses = list(map(agreement, chosen.outcomes, cpu.outcomes))
        figures += f", against {_times(cpu)} on the CPU; agreement {min(likenesses):.3f}"
        if not all(likeness >= _LEAST_AGREEMENT for likeness in likenesses):
            raise ModelError(f"{figures}. Use --device cpu.{placements}")
    return figures + placements


def _times(reading: "Reading") -> str:
    return f"{', '.join(f'{time_ms:.1f}' for time_ms in reading.times_ms)} ms"
