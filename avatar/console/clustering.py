"""Groups questions by meaning.

The gateway runs this as a process, since loading the model would hold up its speech.
"""

import json
import sys

import numpy as np

from models.embedding import MULTILINGUAL, Embedder, Vectors, embedding_model
from models.runtime import Runtime
from models.store import ModelError

ALIKE = 0.6  # The cosine to a group's centre.


def group_vectors(vectors: Vectors, alike: float = ALIKE) -> list[list[int]]:
    """Each joins the nearest group so far or starts one, so the commonest should come first."""
    groups: list[list[int]] = []
    centres = np.zeros_like(vectors)
    for index, vector in enumerate(vectors):
        likeness = centres[: len(groups) + 1] @ vector
        nearest = int(likeness.argmax())
        if likeness[nearest] < alike:
            nearest = len(groups)
            groups.append([])
        groups[nearest].append(index)
        total = vectors[groups[nearest]].sum(axis=0)
        centres[nearest] = total / np.linalg.norm(total)
    return groups


def _main(languages: str) -> None:
    """A JSON list of texts in, a list of lists of their indices out."""
    model = MULTILINGUAL if " " in languages else embedding_model(languages)
    try:
        embedder = Embedder(Runtime(device="cpu"), model)
    except ModelError as error:
        sys.exit(str(error))
    vectors = np.array([embedder.embed(text) for text in json.load(sys.stdin)])
    json.dump(group_vectors(vectors), sys.stdout)


if __name__ == "__main__":
    _main(sys.argv[1])
