"""Runs the kiosk's skills.py and skills/*.py, and collects the skills that they define."""

import sys
import traceback
from collections.abc import Container
from pathlib import Path
from types import ModuleType

from agents.nlp.responders.skills.declaration import Skill
from avatar.errors import InputError

_PACKAGE = "kiosk_skills"


def read_skills(
    folder: Path, seen_in: Path | None = None, only: Container[str] | None = None
) -> tuple[Skill, ...]:
    """Each file is run afresh, so a saved change takes effect.

    If `folder` is a copy, its skills look for the files beside them in `seen_in`.
    """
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
