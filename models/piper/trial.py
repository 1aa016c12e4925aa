"""Tries a voice that has no pinned hash: `python -m models.piper.trial FOLDER LOCALE`."""

import json
import sys
from pathlib import Path

import numpy as np

from models.piper.synthesiser import Piper
from models.piper.voices import CONFIG
from models.runtime import Runtime

_WORDS = ("1,", "2,", "3.")  # Every language can read these.
_QUIETEST_PEAK = 1000  # Of 32,767.


def fault(folder: Path, locale: str) -> str:
    """Empty if there is none. A voice that cannot be loaded raises."""
    config = json.loads((folder / CONFIG).read_bytes())
    stated = config.get("language", {}).get("code", locale)  # Older voices do not say.
    if stated.partition("_")[0] != locale.partition("_")[0]:
        return f"it is a voice of {stated}, not of {locale}"
    chunks = Piper(folder, Runtime("cpu")).synthesise(_WORDS, 1.0).chunks
    is_heard = any(np.max(chunk, initial=0) >= _QUIETEST_PEAK for chunk in chunks)
    return "" if is_heard else "it makes no sound"


if __name__ == "__main__":
    sys.exit(fault(Path(sys.argv[1]), sys.argv[2]) or 0)
