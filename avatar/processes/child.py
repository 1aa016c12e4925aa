"""What the supervisor starts: `python -m avatar.processes.child NAME`.

Its orders, the broker's password among them, come as one line on standard input, and it exits when
that pipe closes. If it cannot start, it writes the cause to standard output.
"""

import gc
import os
import pickle
import signal
import sys
from importlib import import_module
from threading import Thread

import msgspec

from avatar.errors import InputError
from avatar.processes import logs
from avatar.processes.loop import run_loop
from bus.address import BrokerAddress
from models.runtime import Device, Runtime
from models.store import ModelError

BROKER = "broker"
_LOADING_GC_THRESHOLD = 100_000  # Loading makes many objects, and hardly any garbage.


class Orders(msgspec.Struct, frozen=True):
    worker_id: str
    kiosk: bytes  # Pickled, as the engine opened it: the folder may be broken by now.
    owner: str  # Of the content's last good version.
    address: BrokerAddress
    device: Device
    is_restart: bool


def main(name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor closes sessions, then ends us.
    to_supervisor = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # For what a skill or a library prints.
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=Orders)
    Thread(target=_exit_with_supervisor, args=[_take_stdin()], daemon=True).start()
    logs.configure(name)
    try:
        _run(name, orders)
    except (InputError, ModelError) as error:
        os.write(to_supervisor, str(error).encode()[:4000])
        os._exit(2)


def _run(name: str, orders: Orders) -> None:
    if name == BROKER:
        from bus.broker import serve

        run_loop(serve(orders.address))
    else:
        gc.set_threshold(_LOADING_GC_THRESHOLD)  # Until the worker has loaded.
        _import_mqtt_without_dns()
        from avatar.kiosk.versions import Versions
        from avatar.processes.worker import AgentProcess

        kiosk, runtime = pickle.loads(orders.kiosk), Runtime(orders.device)
        versions = Versions(kiosk.folder, orders.owner, runtime, kiosk)
        process = AgentProcess(name, versions, is_restart=orders.is_restart)
        process.run(orders.worker_id, orders.address, runtime)


def _import_mqtt_without_dns() -> None:
    """paho imports dnspython if it can, for SRV records, which we never look up."""
    sys.modules["dns"] = None  # type: ignore[assignment]
    import_module("paho.mqtt.client")
    del sys.modules["dns"]


def _take_stdin() -> int:
    """Moves the supervisor's pipe off standard input.

    On Windows, loading a library such as NumPy's inspects standard input, and so waits for ever
    behind a thread that is reading it.
    """
    pipe = os.dup(sys.stdin.fileno())
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def _exit_with_supervisor(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
