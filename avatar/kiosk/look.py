"""The kiosk's avatar file."""

from pathlib import Path

from avatar.errors import InputError
from avatar.kiosk.folder import Kiosk

WEB = Path(__file__).parents[1] / "web"
DEFAULT_AVATAR = WEB / "assets" / "avatar.glb"
_SUFFIXES = (".vrm", ".glb")


def avatar_file(kiosk: Kiosk) -> Path:
    """The one that the settings name, or the only one in the folder, or the default."""
    if name := kiosk.settings.page.avatar:
        file = kiosk.folder / name
        if not _is_avatar(file):
            raise InputError(
                f'{kiosk.folder / "kiosk.toml"}: the avatar "{name}" is not a .vrm or .glb file '
                "in that folder. Correct [page] avatar or delete it."
            )
        return file
    files = sorted(file for file in kiosk.folder.iterdir() if _is_avatar(file))
    if len(files) > 1:
        raise InputError(
            f"{kiosk.folder} holds several avatars ({', '.join(file.name for file in files)}). "
            f'Choose one in kiosk.toml: [page] avatar = "{files[0].name}".'
        )
    return files[0] if files else DEFAULT_AVATAR


def _is_avatar(file: Path) -> bool:
    # macOS leaves a "._name" beside each file on a memory stick.
    return file.suffix.lower() in _SUFFIXES and not file.name.startswith(".") and file.is_file()


def look_warnings(kiosk: Kiosk) -> list[str]:
    avatar_file(kiosk)
    return []
