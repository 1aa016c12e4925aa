"""What a recording says of the kiosk that made it."""

from collections.abc import Sequence
from importlib.metadata import distributions
from typing import Any

import msgspec

from avatar.factories import agent_names, recipe
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.matrix import kiosk_matrix
from avatar.kiosk.phrases import all_phrases
from avatar.research.format import Header
from models.store import Store, file_sha256

# Named one by one, so that a new table with a secret in it stays out. The options of third-party
# agents stay out for the same reason.
_SHARED_SETTINGS = (
    "name", "language", "languages", "voice", "vision", "nlp", "speaker", "turns", "recording",
)  # fmt: skip


def describe_kiosk(kiosk: Kiosk) -> Header:
    settings = msgspec.to_builtins(kiosk.settings)
    return Header(
        engine_version=next((d.version for d in distributions(name="avatar-engine")), "unpackaged"),
        kiosk=kiosk.id,
        matrix=msgspec.to_builtins(kiosk_matrix(kiosk)),
        phrases=msgspec.to_builtins(all_phrases(kiosk)),
        settings={name: _without_addresses(settings[name]) for name in _SHARED_SETTINGS},
        models={},
    )


def model_hashes(kiosk: Kiosk, store: Store, agents: Sequence[str] = ()) -> dict[str, str]:
    folders = [
        store.path(model)
        for name in agents or agent_names(kiosk)
        for model in recipe(name).models(kiosk)
        if store.has(model)
    ]
    return {
        file.relative_to(store.folder).as_posix(): file_sha256(file)
        for folder in folders
        for file in sorted(folder.rglob("*"))
        if file.is_file()
    }


def _without_addresses(value: Any) -> Any:
    """An address may carry a password or a key in any of its parts."""
    if isinstance(value, dict):
        return {key: _without_addresses(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_addresses(item) for item in value]
    return "(not recorded)" if isinstance(value, str) and "://" in value else value
