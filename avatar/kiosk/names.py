"""What a kiosk is called in topics and files, so that two folders of one name stay apart.

The first folder to run under a name on this machine claims it, and a later one gets a suffix.
A claim whose folder is gone passes to the next folder of that name, so a move loses nothing.
"""

import hashlib
import json
import logging
import os
import re
import time
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import msgspec
import platformdirs
from filelock import FileLock

from avatar import private

CONFIGS = Path(__file__).parents[2] / "configs"
_BUNDLED = "(bundled)"  # An example is the same kiosk in every installation.
_LOCK_S = 5
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Names:
    folder: str
    topic: str
    recordings: str
    counts: str
    own_since_s: float = 0  # An earlier recording of this name may be another kiosk's.


class _Namesakes(msgspec.Struct):
    since_s: float = msgspec.field(default_factory=time.time)
    owners: dict[str, str] = {}  # The folder that holds each name, the plain one first.


_Claims = dict[str, _Namesakes]


def state_folder() -> Path:
    return Path(os.environ.get("AVATAR_STATE") or platformdirs.user_data_path("avatar-engine"))


def _plain_names(folder: Path, chosen_id: str) -> Names:
    """Those of a kiosk with no namesake."""
    level = chosen_id or _topic_level(folder.name)
    return Names(folder.name, level, level, chosen_id or folder.name)


def find_names(folder: Path, chosen_id: str) -> Names:
    """Writes nothing. A folder that has claimed no topics is taken for a worker's copy."""
    if chosen_id:
        return _plain_names(folder, chosen_id)
    try:
        claims = _read()
    except (OSError, ValueError):
        claims = {}
    return _names(folder, claims)


def claim_names(folder: Path, chosen_id: str) -> Names:
    """Always what `find_names` gives afterwards, which is how the workers come to agree."""
    if not chosen_id:
        try:
            private.make_folder(state_folder())
            with FileLock(_file().with_suffix(".lock"), timeout=_LOCK_S):
                claims = _read()
                _names(folder, claims)
                _write(claims)
        except (OSError, ValueError) as error:
            _log.warning(
                "The kiosk's name is not reserved in %s (%s). If another kiosk's folder has the "
                "same name, give each an id in its kiosk.toml.",
                _file(),
                error,
            )
    return find_names(folder, chosen_id)


def _names(folder: Path, claims: _Claims) -> Names:
    """Adds the folder to `claims`."""
    plain = _plain_names(folder, "")
    owner = _BUNDLED if folder.parent == CONFIGS.resolve() else str(folder)
    # Apart, since "a b" and "a-b" are one name in topics, but have always had a count each.
    ids = claims.setdefault(f"id/{plain.topic}", _Namesakes())
    counts = claims.setdefault(f"counts/{plain.counts}", _Namesakes())
    has_own_topics = owner != _BUNDLED and owner in ids.owners.values()
    given = _take(plain.topic, owner, ids.owners)
    return Names(
        folder=plain.folder,
        topic=given if has_own_topics else plain.topic,
        recordings=given,
        counts=_take(plain.counts, owner, counts.owners),
        own_since_s=ids.since_s if len(ids.owners) > 1 else 0,
    )


def _take(wanted: str, owner: str, owners: dict[str, str]) -> str:
    own = [name for name, holder in owners.items() if holder == owner]
    left = [name for name, holder in owners.items() if _is_gone(holder)]
    name = wanted
    if own or left:
        name = (own or left)[0]
    else:
        while name in owners:
            name = f"{wanted}-{hashlib.sha256(os.fsencode(name + owner)).hexdigest()[:6]}"
    owners[name] = owner
    return name


def _is_gone(holder: str) -> bool:
    try:
        return holder != _BUNDLED and not Path(holder).is_dir()
    except OSError:  # Out of reach is not gone.
        return False


def _topic_level(name: str) -> str:
    """Letters of every script stay. Nothing that MQTT would refuse or take for a wildcard does."""
    kept = (
        each if re.match(r"[\w-]", each) or unicodedata.category(each).startswith("M") else "-"
        for each in unicodedata.normalize("NFC", name)
    )
    return "".join(kept) or "kiosk"


def _file() -> Path:
    return state_folder() / "kiosks.json"


def _read() -> _Claims:
    # msgspec's own JSON refuses a path that is not UTF-8.
    try:
        return msgspec.convert(json.loads(_file().read_bytes()), _Claims)
    except FileNotFoundError:
        return {}


def _write(claims: _Claims) -> None:
    draft = _file().with_suffix(".new")
    with private.create_file(draft) as file:
        file.write(json.dumps(msgspec.to_builtins(claims), indent=1).encode())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(_file())
