"""Opens a kiosk folder. Its content is read by whichever process needs it."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from avatar.errors import InputError
from avatar.kiosk.settings import Settings

CONFIGS = Path(__file__).parents[2] / "configs"


@dataclass(frozen=True)
class Kiosk:
    folder: Path
    settings: Settings

    @property
    def name(self) -> str:
        return self.settings.name or self.folder.name

    @property
    def id(self) -> str:
        """Its level in MQTT topics, which no folder name can turn into a wildcard."""
        return self.settings.id or re.sub(r"[^A-Za-z0-9_-]", "-", self.folder.name) or "kiosk"


def open_kiosk(folder: Path | None = None) -> Kiosk:
    """Without a folder, the bundled museum."""
    folder = (folder or CONFIGS / "museum").resolve()
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a kiosk, or make one with `avatar init`.")
    file = folder / "kiosk.toml"
    try:
        return Kiosk(folder, msgspec.convert(read_toml(file) if file.exists() else {}, Settings))
    except msgspec.ValidationError as error:
        raise InputError(f"{file}: {error}") from error


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8. Save it again with that encoding.") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{file}: {error}") from error
