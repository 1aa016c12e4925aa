"""Where Piper's voices come from."""

import subprocess
import sys
from functools import partial
from pathlib import Path

from models.store import HubFile, Model

TEXT_GRAPH = "text.onnx"
FLOW_GRAPH = "flow.onnx"
VOCODER_GRAPH = "vocoder.onnx"
CONFIG = "voice.json"

_REPO = "rhasspy/piper-voices"
_PINNED = {  # The graph, then its configuration.
    "en_US-ljspeech-medium": (
        "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
    ),
    "en_US-john-medium": (
        "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
        "af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a",
    ),
    "en_GB-cori-high": (
        "470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903",
        "9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec",
    ),
}


def voice_model(name: str) -> Model:
    """Any voice of Piper's collection, by a name such as en_US-ljspeech-medium."""
    locale, speaker, quality = name.split("-")
    path = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{name}.onnx"
    graph_sha256, config_sha256 = _PINNED.get(name, (None, None))
    sources = HubFile(_REPO, f"{path}.json", config_sha256), HubFile(_REPO, path, graph_sha256)
    convert = _convert if name in _PINNED else partial(_convert_and_try, locale)
    return Model(f"piper-{name}-2", sources, convert)


def _convert(downloads: Path, folder: Path) -> None:
    from models.piper.conversion import split_graph

    parts = (folder / name for name in (TEXT_GRAPH, FLOW_GRAPH, VOCODER_GRAPH))
    split_graph(next(downloads.glob("*.onnx")), *parts)
    (folder / CONFIG).write_bytes(next(downloads.glob("*.onnx.json")).read_bytes())


def _convert_and_try(locale: str, downloads: Path, folder: Path) -> None:
    """The trial has a process of its own, which takes its memory with it, and any crash."""
    _convert(downloads, folder)
    command = [sys.executable, "-P", "-m", "models.piper.trial", str(folder), locale]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        raise ValueError(result.stderr.strip().rpartition("\n")[2] or "it crashed when it spoke")
