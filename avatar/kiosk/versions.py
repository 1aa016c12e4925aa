"""Keeps the last good version of a kiosk's content, so that a typo cannot stop a restart.

One process checks the folder and saves each version that passes, as one file in the cache. The
others read that file and never the folder, so they all work from the same version.
"""

import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from agents.nlp.content import Content
from agents.nlp.responders.skills.declaration import Skill
from avatar.errors import InputError
from avatar.kiosk.content import folder_cache, read_content, read_whole_content
from avatar.kiosk.folder import Kiosk, open_kiosk, read_kiosk
from avatar.kiosk.matrix import kiosk_matrix
from avatar.kiosk.skills import files_beside_skills, kept_files, read_skills
from models.runtime import Runtime

WATCHED = (
    "answers.*",
    "*.toml",
    "*.py",
    "*.csv",
    "documents/**/*",
    "tables/**/*",
    "languages/*/*.toml",
    "skills/**/*.py",
)

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Version:
    kiosk: Kiosk
    content: Content
    files: dict[str, bytes]  # Settings, packs, matrix, skills and their data, by path.
    is_whole: bool = True  # If not, its skills, links and documents are still to be checked.

    @contextmanager
    def as_folder(self) -> Iterator[Kiosk]:
        with tempfile.TemporaryDirectory() as copy:
            yield replace(self.kiosk, folder=_unpack(self.files, Path(copy)))


class _Saved(msgspec.Struct):
    content: Content
    files: dict[str, bytes]
    is_whole: bool


class Versions:
    """`owner` tells apart the engines and lone workers that serve one folder on one machine.

    `running` is the kiosk as its engine started. A restarted worker keeps those of its settings
    that are not reloaded, and so stays in step with the others.
    """

    def __init__(
        self, folder: Path, owner: str, runtime: Runtime, running: Kiosk | None = None
    ) -> None:
        self.fault = ""  # Why the folder, as it is now, is not in use.
        self.running = running
        self.folder = folder
        self._cache = folder_cache(folder, runtime)
        self.home = self._cache.folder / f"last-good-{owner}"
        self._file = self.home / "version.msgpack"
        if running:
            running.use_packs()

    def read(self) -> Version:
        """The folder as it is now. Raises `InputError` for its first fault."""
        files, kiosk = kept_files(self.folder), read_kiosk(self.folder)
        if self.running and kiosk.settings.languages != self.running.settings.languages:
            raise InputError(
                f"{self.folder / 'kiosk.toml'}: restart the kiosk to change its language."
            )
        if self.running and kiosk.pack_files != self.running.pack_files:
            raise InputError(
                f"{self.folder / 'languages'}: restart the kiosk to change a language pack."
            )
        if self.running and kiosk.settings.nlp.mode != self.running.settings.nlp.mode:
            raise InputError(f"{self.folder / 'kiosk.toml'}: restart the kiosk to change its mode.")
        kiosk_matrix(kiosk)
        running, files = self._as_running(kiosk), files | kiosk.pack_files
        return Version(running, read_whole_content(kiosk, self._cache), files)

    def read_or_last_good(self, *, with_skills: bool) -> Version:
        try:
            return self.read()
        except InputError as error:
            version = self.last_good()
            if with_skills:
                if not (version and version.is_whole):
                    raise
                content = replace(version.content, skills=self._saved_skills(version))
                version = replace(version, content=content)
            version = version or first_version(self.running or open_kiosk(self.folder))
            self.refuse(str(error))
            return version

    def refuse(self, fault: str) -> None:
        self.fault = fault
        _log.error('event="kept the old content" cause=%r', fault)

    def accept(self, version: Version) -> None:
        self.fault = ""
        saved = _Saved(replace(version.content, skills=()), version.files, version.is_whole)
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.home) as drafts:
                draft = Path(drafts) / self._file.name
                draft.write_bytes(msgspec.msgpack.encode(saved))
                draft.replace(self._file)
        except OSError as error:
            _log.warning('event="the last good content was not saved" cause=%r', str(error))
            self.discard()  # The others must not take an older one for it.
        shutil.rmtree(self.home / "skills", ignore_errors=True)

    def last_good(self) -> Version | None:
        """Without its skills."""
        try:
            saved = msgspec.msgpack.decode(self._file.read_bytes(), type=_Saved)
            with tempfile.TemporaryDirectory() as copy:
                tomls = {name: data for name, data in saved.files.items() if name.endswith(".toml")}
                old = read_kiosk(_unpack(tomls, Path(copy)))
                kiosk = replace(Kiosk.at(self.folder, old.settings), pack_files=old.pack_files)
        except (OSError, msgspec.DecodeError, InputError):
            return None
        return Version(self._as_running(kiosk), saved.content, saved.files, saved.is_whole)

    def discard(self) -> None:
        shutil.rmtree(self.home, ignore_errors=True)

    def folder_stamp(self) -> int:
        """Changes when content is saved. Recordings and logs beside it do not count."""
        files = [file for pattern in WATCHED for file in self.folder.glob(pattern)]
        pictures = [(at, *sorted(names)) for at, _, names in os.walk(self.folder / "pictures")]
        return hash(frozenset((*map(_stamp, files), *pictures)))

    def saved_stamp(self) -> int:
        return hash(_stamp(self._file))

    def _as_running(self, kiosk: Kiosk) -> Kiosk:
        if not self.running:
            kiosk.use_packs()
            return kiosk
        new = kiosk.settings
        settings = msgspec.structs.replace(self.running.settings, nlp=new.nlp, phrases=new.phrases)
        return replace(self.running, settings=settings)

    def _saved_skills(self, version: Version) -> tuple[Skill, ...]:
        """Their saved code, with the real files beside it, or else with the saved ones."""
        (self.home / "skills").mkdir(exist_ok=True)
        copy = _unpack(version.files, Path(tempfile.mkdtemp(dir=self.home / "skills")))
        for real in files_beside_skills(self.folder):
            with suppress(OSError):  # It has a saved copy, or lies in a linked folder.
                (copy / real.relative_to(self.folder)).symlink_to(real)
        try:
            return read_skills(copy, seen_in=self.folder, only=version.files)
        except InputError:
            return read_skills(copy, only=version.files)


def first_version(kiosk: Kiosk) -> Version:
    """What can be checked without running a skill."""
    files, content = kept_files(kiosk.folder) | kiosk.pack_files, read_content(kiosk)
    kiosk_matrix(kiosk)
    return Version(kiosk, content, files, is_whole=False)


def _unpack(files: dict[str, bytes], folder: Path) -> Path:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def _stamp(file: Path) -> tuple[object, ...]:
    try:
        stat = file.stat()
    except OSError:  # An editor's temporary file, gone already.
        return ()
    return (file, stat.st_ino, stat.st_mtime_ns, stat.st_size, stat.st_mode)
