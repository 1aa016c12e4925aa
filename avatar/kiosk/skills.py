"""Runs the kiosk's skills.py and skills/*.py, and collects the skills that they define."""

import sys
import traceback
from collections.abc import Container
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType

from agents.nlp.responders.skills.declaration import Skill
from agents.nlp.responders.skills.host import house
from agents.nlp.responders.skills.runner import Source
from avatar.errors import InputError
from avatar.kiosk.names import state_folder
from avatar.kiosk.table import MAX_FILE_BYTES

_PACKAGE = "kiosk_skills"
_KEPT = (".py", ".toml", ".csv", ".tsv", ".xlsx", ".json", ".yaml", ".yml")


def read_skills(
    folder: Path, seen_in: Path | None = None, only: Container[str] | None = None
) -> tuple[Skill, ...]:
    """Each file is run afresh, so a saved change takes effect.

    If `folder` is a copy, its skills look for the files beside them in `seen_in`.
    """
    files = kept_files(folder)
    skills = _run_files(folder, seen_in, only)
    names = {name for name in files if only is None or name in only}
    load = partial(_load_again, folder.absolute(), (seen_in or folder).absolute(), files, names)
    house(skills, Source(load, state_folder().absolute() / "acts", ("avatar.api",)))
    return skills


def kept_files(folder: Path) -> dict[str, bytes]:
    """Settings, matrix, skills and their data, by path in the folder."""
    files = {}
    for file in files_beside_skills(folder):
        name = file.relative_to(folder).as_posix()
        is_sheet = file.stem == "answers" and file.suffix != ".py"
        if file.suffix in _KEPT and not is_sheet and name.isprintable():
            with suppress(OSError):  # If it is needed, whatever reads it will say so.
                if file.stat().st_size <= MAX_FILE_BYTES:
                    files[name] = file.read_bytes()
    return files


def files_beside_skills(folder: Path) -> list[Path]:
    return [*folder.glob("*"), *folder.glob("skills/**/*")]


def _load_again(
    folder: Path, seen_in: Path, files: dict[str, bytes], only: set[str], copy: Path
) -> tuple[Skill, ...]:
    """For a new process: the version that was checked, whatever has been saved since."""
    with suppress(OSError, InputError):
        code = (name for name in files if name.endswith(".py"))
        if all((folder / name).read_bytes() == files[name] for name in code):
            return _run_files(folder, seen_in, only)
    for name, data in files.items():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(data)
    for real in files_beside_skills(seen_in):
        with suppress(OSError):  # It has a saved copy, or lies in a linked folder.
            (copy / real.relative_to(seen_in)).symlink_to(real)
    try:
        return _run_files(copy, seen_in, only)
    except InputError:
        return _run_files(copy, None, only)


def _run_files(
    folder: Path, seen_in: Path | None, only: Container[str] | None
) -> tuple[Skill, ...]:
    sys.dont_write_bytecode = True  # Of the modules that skills import from the kiosk's folder.
    files = [*folder.glob("skills.py"), *sorted(folder.glob("skills/[!._]*.py"))]
    for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
        del sys.modules[name]
    sys.modules[_PACKAGE] = package = ModuleType(_PACKAGE)
    package.__path__ = [str(folder / "skills")]  # For `from ._lease import ...`.
    skills: dict[str, Skill] = {}
    for file in files:
        path = file.relative_to(folder)
        if only is not None and path.as_posix() not in only:
            continue
        for skill in _skills_of(file, (seen_in or folder) / path):
            if skills.setdefault(skill.id, skill) is not skill:
                raise InputError(f'{file}: there is another skill "{skill.id}". Rename one.')
    return tuple(skills.values())


def _skills_of(source: Path, file: Path) -> list[Skill]:
    module = ModuleType(f"{_PACKAGE}.{file.stem}")
    module.__file__, module.__package__ = str(file), _PACKAGE
    sys.modules[module.__name__] = module
    try:
        # Not imported, since cached bytecode can hide an edit made within the same second.
        exec(compile(source.read_bytes(), file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        place = f"{file}, line {lines[-1]}" if lines else file
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{place}: {cause}. Correct it, or remove the file.") from error
    skills = [value for value in vars(module).values() if isinstance(value, Skill)]
    return [skill for skill in skills if skill.function.__module__ == module.__name__]
