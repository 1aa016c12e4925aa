"""The folder of models: download, verify and convert each once, then work with no network."""

import hashlib
import http.client
import os
import re
import shutil
import subprocess
import sys
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

FOLDER_VARIABLE = "AVATAR_MODELS"
_BLOCK_BYTES = 1 << 18
_STALL_S = 120

Report = Callable[[str, int, int | None], None]
"""Told what is being done, how many bytes are done, and of how many if that is known."""


class ModelError(Exception):
    """A model is missing or cannot run. The message gives the cause and the cure."""


class _NoRedirect(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        return None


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
    def url(self) -> str:
        endpoint = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
        return f"{endpoint}/{self.repo}/resolve/main/{urllib.parse.quote(self.path)}"

    def published_hash(self, timeout_s: float = _STALL_S) -> str:
        """The hub's own hash of the file, if it gives one. A server it redirects to has others."""
        opener = urllib.request.build_opener(_NoRedirect)
        request = urllib.request.Request(self.url, method="HEAD")
        try:
            with opener.open(request, timeout=timeout_s) as response:
                tag = response.headers["X-Linked-Etag"] or response.headers["ETag"]
        except urllib.error.HTTPError as redirect:
            with redirect:
                tag = redirect.headers["X-Linked-Etag"]
        found = re.fullmatch(r'(?:W/)?"?([0-9a-f]{40}|[0-9a-f]{64})"?', tag or "")
        return found[1] if found else ""

    def download(self, target: Path, report: Report) -> None:
        part = target.with_name(target.name + ".part")
        done = part.stat().st_size if part.exists() else 0
        request = urllib.request.Request(
            self.url, headers={"Range": f"bytes={done}-"} if done else {}
        )
        try:
            response = urllib.request.urlopen(request, timeout=_STALL_S)
        except urllib.error.HTTPError as error:
            if error.code != http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                raise
            part.replace(target)  # Interrupted after its last byte.
            return
        if response.status != http.HTTPStatus.PARTIAL_CONTENT:
            done = 0
        total = None if response.length is None else done + response.length
        with response, part.open("ab" if done else "wb") as file:
            while block := response.read(_BLOCK_BYTES):
                done += file.write(block)
                report(f"{self.repo} {self.filename}", done, total)
        if total is not None and done < total:
            raise OSError("the connection closed early")
        part.replace(target)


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
            raise OSError(result.stderr.strip().rpartition("\n")[2])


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
            except (OSError, http.client.HTTPException) as error:
                raise ModelError(
                    f"The model {model.name} is not in {self.folder} and could not be downloaded "
                    f"({error}). Connect and try again, or set {FOLDER_VARIABLE} to a folder "
                    "filled by `avatar fetch`."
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
            if not file.exists():
                source.download(file, report)
            if source.sha256 not in (None, file_sha256(file)):
                file.unlink()
                raise OSError(f"{source.filename} does not match its pinned hash")
            if source.sha256 is None and not _is_as_published(source, file):
                file.unlink()
                raise OSError(f"{source.filename} does not match the hub's hash")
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
            raise OSError(f"what came was unusable, and is discarded: {cause}") from error
        converted.rename(self.folder / model.name)
        shutil.rmtree(downloads)


def _is_as_published(source: HubFile, file: Path) -> bool:
    """The hub gives a large file's SHA-256, and a small one's git id. Some mirrors give SHA-1."""
    published = source.published_hash()
    if not published:
        return True
    content, new = file.read_bytes(), hashlib.sha1 if len(published) == 40 else hashlib.sha256
    as_blob = new(b"blob %d\0" % len(content))
    as_blob.update(content)
    return published in (new(content).hexdigest(), as_blob.hexdigest())


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
