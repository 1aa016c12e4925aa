"""Runs the kiosk's skills.py and skills/*.py, and collects the skills that they define."""

import sys
import traceback
from pathlib import Path
from types import ModuleType

from agents.nlp.skills import Skill
from avatar.errors import InputError

_PACKAGE = "kiosk_skills"


def read_skills(folder: Path) -> tuple[Skill, ...]:
    """Each file is run afresh, so a saved change takes effect."""
    files = [*folder.glob("skills.py"), *sorted(folder.glob("skills/[!._]*.py"))]
    for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
        del sys.modules[name]
    sys.modules[_PACKAGE] = package = ModuleType(_PACKAGE)
    package.__path__ = [str(folder / "skills")]  # For `from ._lease import ...`.
    skills: dict[str, Skill] = {}
    for file in files:
        for skill in _skills_of(file):
            if skills.setdefault(skill.id, skill) is not skill:
                raise InputError(f'{file}: there is another skill "{skill.id}". Rename one.')
    return tuple(skills.values())


def _skills_of(file: Path) -> list[Skill]:
    module = ModuleType(f"{_PACKAGE}.{file.stem}")
    module.__file__, module.__package__ = str(file), _PACKAGE
    sys.modules[module.__name__] = module
    try:
        # Not imported, since bytecode written into the folder would set off another reload.
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file)]
        place = f"{file}, line {lines[-1]}" if lines else file
        cause = " ".join(f"{type(error).__name__}: {error}".split())
        raise InputError(f"{place}: {cause}. Correct it, or remove the file.") from error
    skills = [value for value in vars(module).values() if isinstance(value, Skill)]
    return [skill for skill in skills if skill.function.__module__ == module.__name__]
