"""The folder of models: download, verify and convert each once, then work with no network."""

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING

import platformdirs
from filelock import FileLock

if TYPE_CHECKING:
    from models.hub import Found

FOLDER_VARIABLE = "AVATAR_MODELS"
_STALL_S = 120
_MAIN = "main"
# The commit of each repository at which its files have the hashes that we pin.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "openai/whisper-base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "openai/whisper-small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "openai/whisper-tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "rhasspy/piper-voices": "787e2bde51f316fdd6727dbe37b765f37c766413",
    "sentence-transformers/distiluse-base-multilingual-cased-v2": (
        "bfe45d0732ca50787611c0fe107ba278c7f3f889"
    ),
}
_CONNECT = "Connect and try again"
_OTHER_HUB = "Set HF_ENDPOINT to a hub that has it"
_RETRY = "Check that no sign-in page or proxy answers in the hub's place and try again"

Report = Callable[[str, int, int | None], None]
"""Told what is being done, how many bytes are done, and of how many if that is known."""


class ModelError(Exception):
    """A model is missing or cannot run. The message gives the cause and the cure."""


class _DownloadError(OSError):
    def __init__(self, cause: str, cure: str) -> None:
        super().__init__(cause)
        self.cure = cure


@dataclass(frozen=True)
class HubFile:
    """A file on Hugging Face, or on the mirror that `HF_ENDPOINT` names."""

    repo: str
    path: str
    sha256: str | None  # None for a model that the operator chose
    saved_as: str = ""  # If another file of the model has its name.

    @property
    def filename(self) -> str:
        return self.saved_as or self.path.rpartition("/")[2]

    @property
    def revision(self) -> str:
        """What the operator chose may be newer than our commit."""
        return REVISIONS.get(self.repo, _MAIN) if self.sha256 else _MAIN

    def hub_answers(self, wait_s: float) -> bool:
        """Even if with a refusal. On a thread, since no timeout covers the look-up of a name."""
        from models import hub

        answered = Event()

        def ask() -> None:
            with suppress(hub.Unreachable):
                with suppress(hub.Refused):
                    hub.find(self.repo, self.path, self.revision, wait_s)
                answered.set()

        asking = Thread(target=ask, daemon=True)
        asking.start()
        asking.join(wait_s)
        return answered.is_set()

    def download(self, target: Path, report: Report) -> None:
        from models import hub

        part = target.with_name(target.name + ".part")
        try:
            try:
                found = hub.find(self.repo, self.path, self.revision, _STALL_S)
            except hub.Refused:
                if self.revision == _MAIN:
                    raise
                # Some mirrors serve no other revision. The hash still says whether it will do.
                found = hub.find(self.repo, self.path, _MAIN, _STALL_S)
            hub.download(found, part, partial(report, f"{self.repo} {self.filename}"))
        except hub.Unreachable as error:
            raise _DownloadError(str(error), _CONNECT) from error
        except hub.Refused as error:
            cure = _OTHER_HUB if self.sha256 else "Check the name in kiosk.toml"
            cure = "Try again later" if error.is_passing else cure
            raise _DownloadError(f"{error} for {self.repo}/{self.path}", cure) from error
        if fault := self._fault(part, found):
            part.unlink()
            raise fault
        part.replace(target)

    def _fault(self, file: Path, found: "Found") -> _DownloadError | None:
        if self.sha256 == file_sha256(file):
            return None
        if self.sha256 is None:
            if not found.digest or _has_digest(file, found.digest):
                return None
            return _DownloadError(f"{self.filename} does not match the hub's hash", _RETRY)
        if found.revision != self.revision and _has_digest(file, found.digest):
            return _DownloadError(
                f"the hub does not serve revision {self.revision} of {self.repo}, and its "
                f"{self.path} has changed since",
                "Upgrade avatar-engine, or set HF_ENDPOINT to a hub that has that revision",
            )
        return _DownloadError(f"{self.filename} does not match its pinned hash", _RETRY)


@dataclass(frozen=True)
class Wheel:
    """A wheel that is only unpacked. pip fetches it, so a site's mirror and proxy apply."""

    filename: str
    sha256: str

    def download(self, target: Path, report: Report) -> None:
        name, version, python, _, platform = self.filename.removesuffix(".whl").split("-")
        report(f"{name} {version}", 0, None)
        command = [sys.executable, "-P", "-m", "pip", "download", "--quiet", "--no-deps"]
        command += ["--only-binary=:all:", "--platform", platform, "--dest", str(target.parent)]
        command += ["--python-version", python[2:]] if python.startswith("cp") else []
        command += [f"{name}=={version}"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode:
            cause = result.stderr.strip().rpartition("\n")[2]
            raise _DownloadError(f"pip says: {cause}", "Check that pip can reach its index")
        if file_sha256(target) != self.sha256:
            target.unlink()
            raise _DownloadError(f"{self.filename} does not match its pinned hash", "Try again")


@dataclass(frozen=True)
class Model:
    """How to make one folder of the store. A changed recipe takes a new name."""

    name: str
    sources: tuple[HubFile | Wheel, ...]
    convert: Callable[[Path, Path], None] | None = None
    """Given the folder of downloads, fills an empty one. Without it the downloads are the model."""


class Store:
    """A model's folder appears in one rename, so whatever is there is whole."""

    def __init__(self, folder: Path | None = None) -> None:
        default = platformdirs.user_cache_path("avatar-engine") / "models"
        self.folder = folder or Path(os.environ.get(FOLDER_VARIABLE) or default)

    def has(self, model: Model) -> bool:
        return (self.folder / model.name).is_dir()

    def path(self, model: Model) -> Path:
        if not self.has(model):
            raise ModelError(
                f"The model {model.name} is not in {self.folder}. Run `avatar fetch` to get it."
            )
        return self.folder / model.name

    def fetch(self, model: Model, report: Report = lambda *_: None) -> Path:
        """Returns the model's folder, making it first if it is not there."""
        if not self.has(model):
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
                with FileLock(self.folder / f".{model.name}.lock"):
                    if not self.has(model):
                        self._make(model, report)
                        self._failure_file(model).unlink(missing_ok=True)
            except OSError as error:
                verb, cure = "saved", "Make that folder writable, with room to spare"
                if isinstance(error, _DownloadError):
                    verb, cure = "downloaded", error.cure
                raise ModelError(
                    f"The model {model.name} is not in {self.folder} and could not be {verb} "
                    f"({error}). {cure}, or set {FOLDER_VARIABLE} to a folder filled by "
                    "`avatar fetch`."
                ) from error
        return self.path(model)

    def failure(self, model: Model) -> str:
        """What `note_failure` was last told, if the model has not been fetched since."""
        try:
            return self._failure_file(model).read_text("utf-8", errors="replace")
        except OSError:
            return ""

    def note_failure(self, model: Model, cause: str) -> None:
        with suppress(OSError):
            self._failure_file(model).write_text(cause, "utf-8", errors="replace")

    def _failure_file(self, model: Model) -> Path:
        return self.folder / f".{model.name}.failed"

    def _make(self, model: Model, report: Report) -> None:
        downloads = self.folder / f".{model.name}.downloads"
        downloads.mkdir(exist_ok=True)
        for source in model.sources:
            file = downloads / source.filename
            if file.exists() and source.sha256 not in (None, file_sha256(file)):
                file.unlink()
            if not file.exists():
                source.download(file, report)
        if model.convert is None:
            downloads.rename(self.folder / model.name)
            return
        report(f"Converting {model.name}", 0, None)
        converted = self.folder / f".{model.name}.converted"
        shutil.rmtree(converted, ignore_errors=True)
        converted.mkdir()
        try:
            model.convert(downloads, converted)
        except Exception as error:  # A parser raises whatever it trips over.
            shutil.rmtree(converted)
            if all(source.sha256 for source in model.sources):
                raise
            shutil.rmtree(downloads)
            cause = str(error).partition("\n")[0] or type(error).__name__
            cause = f"what came was unusable, and is discarded: {cause}"
            raise _DownloadError(cause, "Name another in kiosk.toml") from error
        converted.rename(self.folder / model.name)
        shutil.rmtree(downloads)


def _has_digest(file: Path, digest: str) -> bool:
    """The hub gives a large file's SHA-256, and a small one's git id. Some mirrors give SHA-1."""
    content, new = file.read_bytes(), hashlib.sha1 if len(digest) == 40 else hashlib.sha256
    as_blob = new(b"blob %d\0" % len(content))
    as_blob.update(content)
    return digest in (new(content).hexdigest(), as_blob.hexdigest())


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
