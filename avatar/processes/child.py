"""What the supervisor starts: `python -m avatar.processes.child NAME`.

Its orders, the broker's password among them, come as one line on standard input, and it exits when
that pipe closes. If it cannot start, it writes the cause to standard output.
"""

import os
import pickle
import signal
import sys
from threading import Thread

import msgspec

from avatar import logs
from avatar.errors import InputError
from avatar.loop import run_loop
from bus.address import BrokerAddress
from models.runtime import Device, Runtime
from models.store import ModelError

BROKER = "broker"


class Orders(msgspec.Struct, frozen=True):
    worker_id: str
    kiosk: bytes  # Pickled, as the engine opened it: the folder may be broken by now.
    owner: str  # Of the content's last good version.
    address: BrokerAddress
    device: Device


def main(name: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The supervisor closes sessions, then ends us.
    to_supervisor = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # For what a skill or a library prints.
    orders = msgspec.json.decode(sys.stdin.buffer.readline(), type=Orders)
    Thread(target=_exit_with_supervisor, daemon=True).start()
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
        from avatar.kiosk.versions import Versions
        from avatar.processes.worker import AgentProcess

        kiosk, runtime = pickle.loads(orders.kiosk), Runtime(orders.device)
        versions = Versions(kiosk.folder, orders.owner, runtime, kiosk)
        AgentProcess(name, versions).run(orders.worker_id, orders.address, runtime)


def _exit_with_supervisor() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main(sys.argv[1])
