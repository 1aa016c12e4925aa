"""Reads the language packs in a kiosk's languages/ folder, and says what they lack."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from avatar.errors import InputError
from avatar.kiosk.settings import Settings
from languages.entries import OPEN_TABLES
from languages.packs import BUILT_IN, Files, Pack, built_in
from models.whisper.sources import LANGUAGES as HEARD

_MOST_NAMED = 8
_NO_LONGER_SAID = "need_details"
_WITHOUT = {
    "phrases": "Those are said in English",
    "page": "Those are shown in English",
    "lexicon": "Those words are not understood",
    "quantities": "Days, times and counts that use those words may be missed or misread",
    "tables": "Tables answer fewer questions, and the pieces under [said] are English",
}


def read_packs(folder: Path, settings: Settings) -> dict[str, bytes]:
    """The files for the kiosk's languages, by path in the folder. Raises `InputError`."""
    own = _own_codes(folder)
    files: dict[str, bytes] = {}
    for code in settings.languages:
        if code not in (*BUILT_IN, *own):
            raise InputError(
                f'{folder / "kiosk.toml"}: there is no language "{code}". Use one of: '
                f"{', '.join(sorted({*BUILT_IN, *own}))}. Or add a pack to {folder / 'languages'}."
            )
        if code in own:
            for file in _files_in(folder / "languages" / code):
                try:
                    files[file.relative_to(folder).as_posix()] = file.read_bytes()
                except OSError as error:
                    raise InputError(f"{file}: {error}") from error
            _check(folder / "languages" / code, files_of(code, files))
    return files


def files_of(code: str, files: Mapping[str, bytes]) -> Files:
    prefix = f"languages/{code}/"
    return tuple((Path(name).stem, data) for name, data in files.items() if name.startswith(prefix))


def pack_warnings(folder: Path, packs: list[Pack]) -> Iterator[str]:
    codes = [pack.code for pack in packs]
    for code in sorted(_own_codes(folder) - {*codes}):
        yield (
            f"{folder / 'languages' / code} is not used. Name the folder with a code such as "
            '"nl", and add that to "languages" in kiosk.toml.'
        )
    for pack in packs:
        if pack.code in _own_codes(folder):
            yield from _gaps(folder / "languages" / pack.code, pack)


def _own_codes(folder: Path) -> set[str]:
    return {each.name for each in folder.glob("languages/[!._]*") if _files_in(each)}


def _files_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.~]*.toml"))


def _check(folder: Path, files: Files) -> None:
    from languages.faults import PackError, check, is_locale

    if folder.name not in HEARD or not is_locale(folder.name):
        raise InputError(
            f'{folder}: "{folder.name}" is not a language that both Whisper and Unicode\'s CLDR '
            f"know. Name the folder with one of: {', '.join(filter(is_locale, sorted(HEARD)))}."
        )
    try:
        check(folder.name, files)
    except PackError as error:
        raise InputError(f"{folder}/{error}") from error


def _gaps(folder: Path, pack: Pack) -> Iterator[str]:
    from languages.numbers import reads_number_words
    from models.piper.phonemes import has_voice

    for part, effect in _WITHOUT.items():
        written = set(_keys(pack.written(part)))
        if missing := [key for key in _keys(built_in("en", part)) if key not in written]:
            more = f" and {len(missing) - _MOST_NAMED} more" * (len(missing) > _MOST_NAMED)
            yield (
                f"{folder / part}.toml lacks {', '.join(missing[:_MOST_NAMED])}{more}. {effect}. "
                "Add them as the English pack has them."
            )
    if not reads_number_words(pack.code):
        yield f"{folder}: text2num does not know this language, so only digits are read as numbers."
    if not has_voice(pack.about.espeak):
        yield (
            f'{folder / "pack.toml"}: espeak-ng has no voice "{pack.about.espeak}", so names are '
            'compared by their spelling. Name one of its voices in "espeak".'
        )


def _keys(entries: Mapping[str, object]) -> Iterator[str]:
    for key, entry in entries.items():
        if isinstance(entry, dict) and key not in OPEN_TABLES:
            yield from (f"{key}.{inner}" for inner in entry)
        elif key != _NO_LONGER_SAID:
            yield key
