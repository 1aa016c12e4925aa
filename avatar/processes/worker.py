"""A worker's life: load one agent, serve sessions, and follow edits to the kiosk's content."""

import asyncio
import gc
import logging
import os
from collections.abc import Callable
from pathlib import Path

from avatar.drivers.live import Worker
from avatar.errors import InputError
from avatar.factories import ContentRecipe, StagedRecipe, recipe
from avatar.kiosk.content import suggestions
from avatar.kiosk.versions import Version, Versions
from avatar.processes.loop import run_loop
from avatar.processes.watching import changes
from bus.address import BrokerAddress
from models.runtime import Runtime

_SPEECH_PATH = ("voice", "nlp", "arbitrator", "speaker")
_NICENESS = 4  # Of every other agent: speech outranks them, but starved vision loses the visitor.
_SEATING_S = 0.1  # For the waiting sessions to join, before loading takes the interpreter again.
_GC_THRESHOLD = 2000  # Python's own, since 3.13.

_log = logging.getLogger(__name__)


class AgentProcess:
    """In an engine, nlp checks the folder and the others follow what it accepts.

    A worker that is `alone` has no nlp beside it, so it checks its own copy of the folder.
    """

    def __init__(
        self, name: str, versions: Versions, *, alone: bool = False, is_restart: bool = False
    ) -> None:
        self._is_restart = is_restart
        self._load_rest: Callable[[], None] | None = None
        self._name = name
        self._versions = versions
        self._loaded = versions.saved_stamp()
        accepted = None if alone or name == "nlp" else versions.last_good()
        self._checks = accepted is None
        if self._checks:
            self._loaded = versions.folder_stamp()
        self._version = accepted or versions.read_or_last_good(with_skills=name == "nlp")
        self.kiosk = versions.running = versions.running or self._version.kiosk

    def run(self, worker_id: str, address: BrokerAddress, runtime: Runtime) -> None:
        self._recipe = maker = recipe(self._name)
        if self._is_restart and isinstance(maker, StagedRecipe):
            version = self._version
            self._agent, self._load_rest = maker.load_first(version.kiosk, runtime, version.content)
        elif isinstance(maker, ContentRecipe):
            self._agent = maker.load(self._version.kiosk, runtime, self._version.content)
        elif self._name == "arbitrator":  # It reads matrix.toml.
            with self._version.as_folder() as kiosk:
                self._agent = maker.load(kiosk, runtime)
        else:
            self._agent = maker.load(self._version.kiosk, runtime)
        self._agent.go_live()
        if self._checks and not self._versions.fault:
            self._versions.accept(self._version)
        if self._name not in _SPEECH_PATH and hasattr(os, "nice"):
            os.nice(_NICENESS)
        gc.freeze()  # A full collection would otherwise walk every imported module in mid-turn.
        gc.set_threshold(_GC_THRESHOLD)
        run_loop(self._serve(worker_id, address, runtime))

    async def _serve(self, worker_id: str, address: BrokerAddress, runtime: Runtime) -> None:
        worker = Worker(self._name, worker_id, self._agent, address, self.kiosk.id)
        worker.device = "+".join(sorted(runtime.chosen))
        self._report(worker)
        worker.start_chores()
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(worker.bus.run())
            tasks.create_task(self._keep_up(worker, runtime))
            await worker.beat_until_hung()
            _log.error('event="a job has hung, so this worker exits"')
            os._exit(1)  # The stuck thread cannot be ended, and a clean exit might wait for it.

    async def _keep_up(self, worker: Worker, runtime: Runtime) -> None:
        await worker.bus.flush()
        await asyncio.sleep(_SEATING_S)
        if self._load_rest:
            await asyncio.to_thread(self._load_rest)
            self._load_rest = None
            worker.device = "+".join(sorted(runtime.chosen))
            gc.freeze()
        versions = self._versions
        if self._checks:
            await self._watch(worker, versions.folder, versions.folder_stamp)
        elif isinstance(self._recipe, ContentRecipe):
            await self._watch(worker, versions.home, versions.saved_stamp)

    async def _watch(self, worker: Worker, folder: Path, stamp: Callable[[], int]) -> None:
        async for _ in changes(folder, stamp, self._loaded):
            try:
                if await asyncio.to_thread(self._reload):
                    _log.info('event="reloaded the kiosk"')
                    worker.start_chores()
            except InputError as error:
                self._versions.refuse(str(error))
            except Exception as error:
                _log.exception('event="a reload failed"')
                self._versions.refuse(f"{self.kiosk.folder} was not reloaded: {error!r}.")
            self._report(worker)

    def _reload(self) -> bool:
        version = self._versions.read() if self._checks else self._versions.last_good()
        if not version or (not self._checks and _says_the_same(version, self._version)):
            return False
        if isinstance(self._recipe, ContentRecipe):
            self._recipe.reload(self._agent, version.kiosk, version.content)
        self._version = version
        if self._checks:
            self._versions.accept(version)
        return True

    def _report(self, worker: Worker) -> None:
        worker.content_fault = self._versions.fault.encode(errors="replace").decode()[:2000]
        if self._name == "nlp":
            worker.suggestions_in = suggestions(self._version.content)
            worker.suggestions = worker.suggestions_in.pop("")


def _says_the_same(new: Version, old: Version) -> bool:
    def said(version: Version) -> tuple[object, ...]:
        content = version.content
        return version.kiosk, content.rows, content.tables, content.values, content.examples

    return said(new) == said(old)
