"""A worker's life: load one agent, serve sessions, and follow edits to the kiosk's folder."""

import asyncio
import gc
import logging
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from avatar.drivers.live import Worker
from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk, open_kiosk
from avatar.lineup import recipe
from avatar.loop import run_loop
from bus.address import BrokerAddress
from models.runtime import Runtime

_SPEECH_PATH = ("voice", "nlp", "arbitrator", "speaker")
_NICENESS = 8  # Of every other agent: speech outranks them for the CPU.
_WATCH_S = 0.5

_log = logging.getLogger(__name__)


def run_worker(
    name: str, worker_id: str, kiosk: Kiosk, address: BrokerAddress, runtime: Runtime
) -> None:
    maker = recipe(name)
    files = _fingerprint(kiosk.folder)
    agent = maker.load(kiosk, runtime)
    if name not in _SPEECH_PATH and hasattr(os, "nice"):
        os.nice(_NICENESS)
    gc.freeze()  # A full collection would otherwise walk every imported module in mid-turn.

    async def serve() -> None:
        worker = Worker(name, worker_id, agent, address, kiosk.id)
        worker.device = "+".join(sorted(runtime.chosen))
        worker.start_chores()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(worker.bus.run())
            if reload := getattr(maker, "reload", None):
                tasks.create_task(_reload_on_save(partial(reload, agent), worker, kiosk, files))
            await worker.beat_until_hung()
            _log.error('event="a job has hung, so this worker exits"')
            os._exit(1)  # The stuck thread cannot be ended, and a clean exit might wait for it.

    run_loop(serve())


async def _reload_on_save(
    reload: Callable[[Kiosk], None], worker: Worker, kiosk: Kiosk, loaded: int
) -> None:
    seen = loaded
    while True:
        await asyncio.sleep(_WATCH_S)
        earlier, seen = seen, await asyncio.to_thread(_fingerprint, kiosk.folder)
        if seen != earlier or seen == loaded:  # Still being written, or nothing new.
            continue
        loaded = seen
        try:
            await asyncio.to_thread(lambda: reload(open_kiosk(kiosk.folder)))
        except InputError as error:
            _log.error('event="kept the old content" cause=%r', str(error))
        except Exception:
            _log.exception('event="kept the old content"')
        else:
            _log.info('event="reloaded the kiosk"')
            worker.start_chores()


def _fingerprint(folder: Path) -> int:
    """Changes when a file of content is saved. Recordings and logs beside it do not count."""
    files = [*folder.glob("answers.*"), *folder.glob("*.toml"), *folder.glob("*.py")]
    files += [*folder.glob("*.csv"), *folder.glob("documents/**/*"), *folder.glob("skills/**/*.py")]
    stamps = set()
    for file in files:
        try:
            stat = file.stat()
        except OSError:  # An editor's temporary file, gone already.
            continue
        stamps.add((file, stat.st_mtime_ns, stat.st_size))
    return hash(frozenset(stamps))
