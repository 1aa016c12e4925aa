"""The embedding model, with the content's vectors cached."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from agents.nlp.matching.cache import Cache
from models.embedding import Embedder, Vectors


@dataclass(frozen=True)
class Encoder:
    embedder: Embedder
    cache: Cache
    scope: str = ""  # Keeps apart the texts of a kiosk's further languages.

    def vectors(self, name: str, texts: Sequence[str]) -> Vectors:
        """A row for each of at least one text."""
        name = "-".join(filter(None, (name, self.scope, self.embedder.name)))
        rows = self.cache.values(name, texts, lambda text: self.embedder.embed(text).tobytes())
        return np.frombuffer(b"".join(rows), np.float32).reshape(len(texts), -1)
