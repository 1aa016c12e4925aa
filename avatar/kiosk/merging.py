"""Joins the lines of a sheet that give one answer, and names those that have no id."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass

from babel.lists import format_list

from avatar.kiosk.imported import follow_ups
from languages.packs import pack

_LISTS = ("questions", "not", "keywords", "qna_id")
# Lines that disagree in one of these do different things, though they say the same.
_EFFECTS = (
    "card_text", "picture", "qr", "cards", "choices", "yes", "no", "expression", "urgent",
    "notify", "valid_from", "valid_until", "prompts",
)  # fmt: skip
_SCOPE = ("answer", "valid_from", "valid_until", "context_only")
_ID_WORDS = 5


@dataclass
class Draft:
    number: int
    place: str
    cells: defaultdict[str, str]


def merged(drafts: list[Draft]) -> list[Draft]:
    """Each has an id or no answer. Lines that share an id but disagree are left apart."""
    for column in ("id", "qna_id", "intent"):
        _share_answers(drafts, column)
    rows = [row for group in _groups(drafts, _identity) for row in _joined(group)]
    _name([row for row in rows if row.cells["answer"]])
    return sorted(rows, key=lambda row: row.number)


def link_prompts(rows: list[Draft], language: str) -> Iterator[str]:
    """Makes choices of QnA Maker's follow-up prompts. Yields warnings."""
    by_qna_id = {key: row for row in rows for key in row.cells["qna_id"].split()}
    for row in (row for row in rows if row.cells["prompts"]):
        try:
            prompts = follow_ups(row.cells["prompts"])
        except ValueError:
            yield f'{row.place}: its "Prompts" are not as QnA Maker writes them, and are not read.'
            continue
        choices = {}
        for key, text in prompts.items():
            if target := by_qna_id.get(key):
                target.cells["title"] = target.cells["title"] or text
                choices[target.cells["id"]] = target.cells["title"].rstrip("?.!")
            else:
                yield f'{row.place}: the prompt "{text}" leads to no row, and is left out.'
        if choices:
            offer = format_list([*choices.values()], "or", pack(language).about.locale)
            row.cells["answer"] += "." * row.cells["answer"][-1].isalnum() + f" {offer}?"
            row.cells["choices"] = "|".join(choices)


def _groups(drafts: Iterable[Draft], key: Callable[[Draft], Hashable]) -> Iterable[list[Draft]]:
    groups = defaultdict(list)
    for draft in drafts:
        groups[key(draft)].append(draft)
    return groups.values()


def _share_answers(drafts: list[Draft], column: str) -> None:
    """An answer that is written once counts for every line of its id or intent."""
    named = (draft for draft in drafts if draft.cells.get(column))
    for group in _groups(named, lambda draft: draft.cells[column]):
        answers = {draft.cells["answer"] for draft in group} - {""}
        if len(answers) == 1:
            source = next(draft for draft in group if draft.cells["answer"])
            for draft in (draft for draft in group if not draft.cells["answer"]):
                draft.cells.update(
                    {key: source.cells[key] for key in _SCOPE if not draft.cells[key]}
                )


def _identity(draft: Draft) -> Hashable:
    cells = draft.cells
    if not cells["answer"]:
        return draft.number
    return (cells["id"], cells["answer"]) if cells["id"] else tuple(cells[key] for key in _SCOPE)


def _effects(draft: Draft) -> tuple[str, ...]:
    return tuple(draft.cells[name] for name in _EFFECTS)


def _joined(group: list[Draft]) -> list[Draft]:
    if len(group) == 1:
        return group
    agree = all(len({*column} - {""}) < 2 for column in zip(*map(_effects, group), strict=True))
    return [_join(part) for part in ([group] if agree else _groups(group, _effects))]


def _join(group: list[Draft]) -> Draft:
    cells = defaultdict(str, {k: v for each in reversed(group) for k, v in each.cells.items() if v})
    translated = (name for name in cells if name.rpartition("_")[0] in _LISTS)
    for name in (*_LISTS, *translated):
        cells[name] = "\n".join(filter(None, (each.cells[name] for each in group)))
    for name in ("intent", "serial"):  # Whichever line comes first.
        cells[name] = min(filter(None, (each.cells[name] for each in group)), default="")
    return Draft(group[0].number, group[0].place, cells)


def _name(rows: list[Draft]) -> None:
    for row in rows:
        row.cells["id"] = row.cells["id"] or row.cells["serial"]
    uses = Counter(row.cells["id"] or row.cells["intent"] for row in rows)
    for row in rows:
        if not row.cells["id"] and uses[row.cells["intent"]] == 1:
            row.cells["id"] = row.cells["intent"]
    unnamed = (row for row in rows if not row.cells["id"])
    for group in _groups(unnamed, _derive_id):
        for row in group if len(group) > 1 else ():
            row.cells["id"] += f"-{_digest(row, (*_EFFECTS, *_SCOPE))}"


def _derive_id(row: Draft) -> str:
    """From the answer, which alone stays the same when lines are moved or examples added."""
    words = re.findall(r"[^\W_]{1,20}", row.cells["answer"][:100].lower().replace("'", ""))
    row.cells["id"] = "-".join((*words[:_ID_WORDS], _digest(row, _SCOPE)))
    return row.cells["id"]


def _digest(row: Draft, columns: tuple[str, ...]) -> str:
    digest = hashlib.sha256("\0".join(row.cells[name] for name in columns).encode()).digest()
    return f"{int.from_bytes(digest) % 10**6:06}"
