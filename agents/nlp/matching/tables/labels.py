"""What the rows of a table are called, and whether they are people."""

import re
from collections.abc import Sequence

from agents.nlp.language.lexicon import plain
from agents.nlp.matching.tables.columns import Columns
from agents.nlp.matching.tables.table import Table
from agents.nlp.matching.tables.vocabulary import Vocabulary

_SAMPLE_ROWS = 50


def row_names(table: Table, columns: Columns) -> list[str]:
    """The first column, or the given name and the family name. An empty one repeats the last."""
    parts = [each.at for kind in ("given", "family") for each in columns.of_kind(kind)]
    if 0 not in parts:
        parts = [0, *parts]
    names: list[str] = []
    for row in table.rows:
        names.append(" ".join(row[at] for at in parts if row[at]) or "".join(names[-1:]))
    return names


def row_aliases(table: Table, columns: Columns, names: Sequence[str]) -> list[list[str]]:
    """Each row's name, and then the others that it goes by."""
    places = [each.at for each in columns.of_kind("alias")]
    return [
        [
            name,
            *_run_together(name),
            *(alias for at in places for alias in re.split(r"[|;,\n]", row[at]) if plain(alias)),
        ]
        for name, row in zip(names, table.rows, strict=True)
    ]


def _run_together(name: str) -> list[str]:
    """O'Neill is also typed as one word."""
    joined = re.sub(r"(?<=\w)['\u2019](?=\w\w)", "", name)
    return [joined] if joined != name else []


def given_first(name: str) -> str:
    """Turns "Okafor, Ngozi" round, but not "Ngozi Okafor, MD"."""
    family, _, given = name.partition(", ")
    return f"{given} {family}" if given and " " not in family and "," not in given else name


def are_people(table: Table, columns: Columns, words: Vocabulary) -> bool:
    names = [row[0].split() for row in table.rows[:_SAMPLE_ROWS] if row[0].strip()]
    titled = sum(words.means("title", plain(name[0])) for name in names)
    head = plain(table.columns[0])
    if 4 * titled > len(names) or len(columns.of_kind("given", "family")) > 1:
        return True
    if words.heads["person"].search(head) or words.heads["person"].search(plain(table.name)):
        return True
    if columns.of_kind("price") or any(words.heads[k].search(head) for k in ("group", "place")):
        return False
    full = sum(len(name) > 1 and name[-1][0].isupper() for name in names)
    return bool(columns.of_kind("phone", "email", "group")) and 4 * full > 3 * len(names)
