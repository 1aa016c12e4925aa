"""Runs two gateways and two workers of each kind on Mosquitto, and kills workers under 8 sessions.

Each set of workers has a network namespace of its own, as if on another machine. A worker is killed
1 s into an answer, and the visitors go through all 20 questions. Exits with 1 if a session is lost,
hears another's words or goes 2 s without an agent, or if a worker gets no share. Run it as root, on
Linux:

    unshare --net .venv/bin/python -m scripts.checks.check_fleet
"""

import asyncio
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AsyncExitStack, ExitStack, contextmanager

import httpx
import psutil

from avatar.factories import BUILT_IN
from bus import topics
from bus.address import BrokerAddress
from bus.connection import Connection
from bus.events import Assignment, Event, Seat
from scripts.benchmarks.outages import KILLED_LIMIT_S, outage_s
from scripts.benchmarks.questions import QUESTIONS, Question, questions
from scripts.benchmarks.visits import ask
from tests.clients import INTERRUPT_AFTER_S, Client, connect, running, sleep_until
from tests.live.engine import AVATAR, Engine, Mosquitto, wait_until

SESSIONS = 8
NETWORK = "10.77.0"
STAGGER_S = 0.8


def ip(command: str, prefix: Sequence[str] = ()) -> None:
    subprocess.run([*prefix, "ip", *command.split()], check=True)


@contextmanager
def started(*command: str) -> Iterator[psutil.Popen]:
    with psutil.Popen(command) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


@contextmanager
def machine(number: int) -> Iterator[list[str]]:
    """A namespace on the bridge. Gives the words that run a command in it."""
    with started("unshare", "--net", "sleep", "infinity") as holder:
        wait_until(lambda: holder.name() == "sleep", "the namespace")
        inside = ["nsenter", "--net", "--target", str(holder.pid)]
        ip(f"link add port{number} type veth peer name eth0 netns {holder.pid}")
        ip(f"link set port{number} master bridge0 up")
        ip(f"address add {NETWORK}.{number}/24 dev eth0", inside)
        ip("link set eth0 up", inside)
        yield inside


def has_two_of_each(gateway: Engine) -> bool:
    try:
        return set(httpx.get(f"{gateway.url}/healthz").json()["workers"].values()) == {2}
    except httpx.TransportError:
        return False


async def all_ask(clients: Sequence[Client], script: Sequence[Question], label: str) -> bool:
    """Each asks something else, while others speak, and must get that answer and no other."""

    async def alone(place: int) -> bool:
        client, question = clients[place], script[place]
        await asyncio.sleep(place * STAGGER_S)
        earlier = len(client.utterances)
        await ask(client, question)
        answers = {row for u in list(client.utterances.values())[earlier:] for row in u.answers}
        return answers == {question.answer}

    right = sum(await asyncio.gather(*map(alone, range(len(clients)))))
    print(f"{label:<32}{right} of {len(clients)} got their own answer only", flush=True)
    return right == len(clients)


async def all_hear_an_answer(clients: Sequence[Client], question: Question) -> float:
    """It is typed, so that they hear it together. Returns when the last began to."""

    async def hear(client: Client) -> float:
        client.skip()
        await client.send("text", text=question.text)
        start = await client.wait_for("speech.start")
        return float(await client.until(lambda: client.utterances[start["utterance"]].audible_at))

    return max(await asyncio.gather(*map(hear, clients)))


async def exercise(urls: Sequence[str], broker: str, victims: dict[str, psutil.Popen]) -> bool:
    seats: dict[str, dict[str, Seat]] = {}

    def note(session: str, event: Event) -> None:
        if isinstance(event, Assignment):
            seats[session] = event.seats

    watcher = Connection(BrokerAddress.parse(broker), "museum", note)
    watcher.subscribe(topics.ANY, "session.assignment")
    script = questions(len(QUESTIONS))
    async with running(watcher.run()), AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(connect(urls[n % 2])) for n in range(SESSIONS)]
        good = await all_ask(clients, script, "two workers of each kind")
        shares = Counter(seat.worker for each in seats.values() for seat in each.values())
        print("Sessions of each worker:", dict(sorted(shares.items())))
        good &= len(shares) == 2 * len(BUILT_IN)
        for name, victim in victims.items():
            script = [*script[SESSIONS:], *script[:SESSIONS]]
            await sleep_until(await all_hear_an_answer(clients, script[-1]) + INTERRUPT_AFTER_S)
            earlier = {session: each[name].worker for session, each in seats.items() if each}
            struck_at = time.monotonic()
            victim.kill()
            good &= await all_ask(clients, script, f"one {name} worker killed")
            moved = [c for c in clients if seats[c.session][name].worker != earlier[c.session]]
            cost_s = max([await outage_s(client, struck_at) for client in moved], default=0)
            print(f"{'':<32}{len(moved)} moved, and were served again within {cost_s:.2f} s")
            good &= bool(moved) and cost_s < KILLED_LIMIT_S
    return good


def main() -> int:
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        sys.exit("Run this under `unshare --net`, so that it cannot touch the machine's network.")
    for command in ("link set lo up", "link add bridge0 up type bridge"):
        ip(command)
    ip(f"address add {NETWORK}.1/24 dev bridge0")
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        broker = stack.enter_context(Mosquitto(folder, host=f"{NETWORK}.1")).url
        workers = {}
        for number in (2, 3):
            inside = stack.enter_context(machine(number))
            for name in BUILT_IN:
                command = (*inside, *AVATAR, "agent", name, "--broker", broker)
                workers[name] = stack.enter_context(started(*command))
        quiet = {"AVATAR_LOG": "warning"}
        gateways = [Engine("--broker", broker, "--no-workers", env=quiet) for _ in range(2)]
        for gateway in gateways:
            stack.enter_context(gateway)
            wait_until(lambda gateway=gateway: has_two_of_each(gateway), "every worker")
        return 0 if asyncio.run(exercise([g.url for g in gateways], broker, workers)) else 1


if __name__ == "__main__":
    sys.exit(main())
