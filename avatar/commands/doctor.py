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
    from avatar.kiosk.folder import Kiosk
    from avatar.probes import Probe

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
    from avatar.lineup import agent_names, kiosk_models
    from avatar.probes import probes

    yield "broker", partial(reachable_broker, broker) if broker else _try_embedded_broker
    cpu = Runtime("cpu")
    models = kiosk_models(kiosk, agent_names(kiosk))
    for model in models:
        yield f"model {model.name}", partial(cpu.store.path, model)
    if all(map(cpu.store.has, models)):
        for name, probe in probes(kiosk, cpu):
            yield name, partial(_compare, probe, device)


def _try_embedded_broker() -> str:
    from avatar.loop import run_loop
    from bus.address import BrokerAddress
    from bus.broker import start
    from bus.connection import BrokerError, probe

    async def start_and_connect() -> None:
        address = BrokerAddress.embedded()
        broker = await start(address)
        await probe(address)
        await broker.shutdown()

    try:
        run_loop(start_and_connect())
    except (BrokerError, OSError) as error:
        raise InputError(f"The embedded broker does not work here: {error}") from error
    return "the embedded one starts and takes connections"


def _compare(probe: "Probe", device: Device) -> str:
    from avatar.probes import agreement, take_reading

    devices: tuple[Device, Device] = (device, "cpu")
    chosen, cpu = (take_reading(probe, Runtime(each)) for each in devices)
    likeness = agreement(chosen.outcome, cpu.outcome)
    figures = (
        f"{chosen.time_ms:.1f} ms on {chosen.device}, against {cpu.time_ms:.1f} ms on the CPU; "
        f"agreement {likeness:.3f}"
    )
    if not likeness >= _LEAST_AGREEMENT:
        raise ModelError(f"{figures}. Use --device cpu.")
    return figures
