"""The kiosk's logo and slides: those that the settings name, or else those in pictures/."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from avatar.kiosk.folder import Kiosk
from avatar.kiosk.settings import Slide

PICTURE_SUFFIXES = (".avif", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")


def logo(kiosk: Kiosk) -> str:
    """Its name within pictures/, or nothing."""
    found = (file.name for file in _pictures(kiosk.folder / "pictures") if _is_named(file, "logo"))
    return _within_pictures(kiosk.settings.page.logo) or next(found, "")


def slides(kiosk: Kiosk) -> list[Slide]:
    if (listed := kiosk.settings.page.slides) is not None:
        filled = (slide for slide in listed if slide.picture or slide.text)
        return [Slide(picture=_within_pictures(s.picture), text=s.text) for s in filled]
    return [
        Slide(picture=f"{folder.name}/{file.name}", text=_caption(file))
        for folder in _entries(kiosk.folder / "pictures")
        if folder.name.lower() == "slides"
        for file in _pictures(folder)
    ]


def description(slide: Slide) -> str:
    """For a screen reader. A slide's own text says enough."""
    return "" if slide.text else re.sub(r"^[\d\W_]+|[_-]", " ", Path(slide.picture).stem).strip()


def branding_warnings(kiosk: Kiosk) -> Iterator[str]:
    named = [("logo", logo(kiosk)), *(("slides", slide.picture) for slide in slides(kiosk))]
    folder = (kiosk.folder / "pictures").resolve()
    for key, name in named:
        file = (folder / name).resolve()
        if name and not (_is_picture(file) and file.is_relative_to(folder)):
            yield (
                f'kiosk.toml: [page] {key} names "{name}", which is not a picture in pictures/. '
                f"Put it there, as one of {', '.join(PICTURE_SUFFIXES)}, or correct the name."
            )


def _within_pictures(name: str) -> str:
    return name.strip().replace("\\", "/").removeprefix("pictures/")


def _caption(picture: Path) -> str:
    for file in _entries(picture.parent):
        if _is_named(file, picture.stem) and file.suffix.lower() == ".txt":
            return _decoded(file.read_bytes()).strip().replace("\r\n", "\n")
    return ""


def _decoded(data: bytes) -> str:
    """In any of the encodings in which Notepad saves."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _pictures(folder: Path) -> list[Path]:
    return list(filter(_is_picture, _entries(folder)))


def _entries(folder: Path) -> list[Path]:
    """In a file manager's order, where 2 comes before 10."""
    return sorted(
        folder.glob("[!.]*"),
        key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(20), file.name.lower()),
    )


def _is_picture(file: Path) -> bool:
    return file.suffix.lower() in PICTURE_SUFFIXES and file.is_file()


def _is_named(file: Path, stem: str) -> bool:
    return file.stem.lower() == stem.lower()
