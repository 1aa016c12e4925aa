"""Takes timestamps and other scripts than Latin out of the tokens, as each is scored every step.

Latin text is cut into the same tokens as before. Any other can still be written, byte by byte.
"""

import re
from typing import Any

from tokenizers.pre_tokenizers import ByteLevel

# The bytes that begin such letters in UTF-8, as tokens spell them. Between the two ranges lie
# Latin letters with rare accents, punctuation and currency signs.
_OTHER_SCRIPTS = frozenset(map(chr, [*range(0xCE, 0xE1), *range(0xE3, 0x100)]))
_TIMESTAMP = re.compile(r"<\|[\d.]+\|>")
_BYTES = frozenset(ByteLevel.alphabet())


def token_ids(tokenizer: dict[str, Any]) -> dict[str, int]:
    """In the order of the ids, from the content of a tokenizer.json."""
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    return dict(sorted((tokenizer["model"]["vocab"] | added).items(), key=lambda item: item[1]))


def latin_only(tokenizer: dict[str, Any]) -> dict[str, Any]:
    """The tokens that stay keep their order, and are numbered afresh."""
    latin = (t for t in token_ids(tokenizer) if t in _BYTES or _OTHER_SCRIPTS.isdisjoint(t))
    kept = (token for token in latin if not _TIMESTAMP.fullmatch(token))
    ids = {token: number for number, token in enumerate(kept)}
    model = tokenizer["model"]
    added = (item for item in tokenizer["added_tokens"] if item["content"] in ids)
    return tokenizer | {
        "added_tokens": [item | {"id": ids[item["content"]]} for item in added],
        "post_processor": None,  # It would add a task's tokens, by their old ids.
        "model": model
        | {
            "vocab": {token: ids[token] for token in model["vocab"] if token in ids},
            "merges": [pair for pair in model["merges"] if pair.replace(" ", "") in ids],
        },
    }
