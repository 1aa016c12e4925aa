"""Sorts what a model streams into clauses to say, acts to perform, and what is for nobody."""

import re
from collections.abc import Mapping
from typing import Literal

from bus.events import Reply
from bus.events.nlp import Act
from languages.prose import whole_clauses, without_markup

Tags = Mapping[str, Literal["express", "gesture"]]

_THOUGHT = "think|thinking|thought|reasoning"
_THOUGHT_END = re.compile(rf"</(?:{_THOUGHT})>", re.I)
_BLOCK = re.compile(rf"<({_THOUGHT}|tool\w*|function\w*)\b[^>]*>", re.I)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[][{}]', re.S)
_ASIDE = re.compile(r"\*(?![\s*])([^*\n]{1,120})\*|\(([^()\n]{1,120})\)")
_OPEN_ASIDE = re.compile(r"(?:\*(?![\s*])[^*\n]{0,120}|\([^()\n]{0,120})\Z")
_PLAIN = re.compile(r"\*\*+|[^][<{`*(\s]+|.", re.S)
# What stage directions do, and the tag that comes closest.
_DEEDS = {
    "smil": "happy", "grinn?": "happy", "laugh": "happy", "chuckl": "happy", "giggl": "happy",
    "wav": "wave", "nodd?": "nod", "shak": "shake", "frown": "sorry", "gasp": "surprised",
    "sigh|wink|paus|shrugg?": "",
}  # fmt: skip
# An act stands in the text as one private character, so that it stays with its word.
_MARK = "\ue000"


class Script:
    """Of one response."""

    def __init__(self, tags: Tags) -> None:
        self.has_thought = False
        self.began_in_thought = False  # The chat template opened the thought, so only its end came.
        self._tags = tags
        self._raw = ""
        self._unsaid = ""
        self._before = ""  # The last character to be said, spaces aside.
        self._placed: list[str] = []  # The tags of the marks in `_unsaid`.
        self._due: list[str] = []  # Tags that wait for their word.

    def add(self, text: str) -> None:
        self._raw += text.replace(_MARK, "")
        end = _THOUGHT_END.search(self._raw)
        if end and not _BLOCK.search(self._raw, 0, end.start()):
            self.has_thought = self.began_in_thought = True
            self._raw, self._unsaid, self._before = self._raw[end.end() :], "", ""
            self._placed, self._due = [], []

    def clauses(self) -> list[Reply]:
        self._sort(is_over=False)
        clauses, self._unsaid = whole_clauses(self._unsaid)
        return [self._with_acts(clause) for clause in clauses]

    def rest(self, *, is_cut: bool, has_spoken: bool) -> list[Reply]:
        """Of a text that was cut off, the broken clause is left out, or at least its last word."""
        self._sort(is_over=True)
        clauses, rest = whole_clauses(f"{self._unsaid} ")
        rest = without_markup(rest)
        if is_cut and not rest.endswith((".", "!", "?")):
            rest = "" if has_spoken or clauses else rest.rpartition(" ")[0]
        self._placed[sum(each.count(_MARK) for each in (*clauses, rest)) :] = self._due
        rest += _MARK * len(self._due)
        return [self._with_acts(clause) for clause in (*clauses, rest) if clause]

    def _with_acts(self, clause: str) -> Reply:
        text, *pieces = clause.split(_MARK)
        acts = []
        for piece in pieces:
            name = self._placed.pop(0)
            acts.append(Act(kind=self._tags[name], name=name, word=len(text.split())))
            text += piece
        return Reply(text=text.strip(), acts=tuple(acts))

    def _sort(self, *, is_over: bool) -> None:
        while self._raw and (length := self._take(self._raw, is_over)):
            self._raw = self._raw[length:]

    def _take(self, raw: str, is_over: bool) -> int:
        """How many characters were dealt with: none, if only later ones can tell what they are."""
        unclosed = len(raw) if is_over else 0
        if block := _BLOCK.match(raw):
            self.has_thought |= bool(re.fullmatch(_THOUGHT, block[1], re.I))
            end = re.search(f"</{block[1]}>", raw, re.I)
            return end.end() if end else unclosed
        if tag := re.match(r"<[/|a-zA-Z][^>\n]{0,200}(>|\Z)|<\Z", raw):
            return tag.end() if tag[1] else unclosed
        if raw.startswith("```") or raw in ("`", "``"):
            return raw.index("```", 3) + 3 if "```" in raw[3:] else unclosed
        if raw[0] in "[{":
            length = _balanced(raw)
            return self._bracket(raw, length, is_over) if length else unclosed
        if aside := _ASIDE.match(raw):
            after = raw[aside.end() :].lstrip(" ")[:1]
            if not (after or is_over):
                return 0
            if self._is_direction(aside[1] or aside[2], after, is_starred=raw[0] == "*"):
                self._act(aside[1] or aside[2])
            else:
                self._keep(aside[0])
            return aside.end()
        if _OPEN_ASIDE.match(raw) and not is_over:
            return 0
        plain = _PLAIN.match(raw)
        assert plain
        self._keep(plain[0])
        return plain.end()

    def _bracket(self, raw: str, length: int, is_over: bool) -> int:
        inside, after = raw[1 : length - 1], raw[length:]
        if raw[0] == "{":
            return length
        if link := re.match(r"\([^)\s]*\)", after):
            self._keep(inside)
            return length + link.end()
        if not is_over and re.fullmatch(r"(?:\([^)\s]*)?", after):
            return 0
        self._act(inside)
        return length

    def _is_direction(self, words: str, after: str, *, is_starred: bool) -> bool:
        """Emphasis is part of a sentence, and a direction stands apart from it."""
        follows_pause, ends_apart = not self._before.isalnum(), not after.islower()
        if _deed(words) is not None:
            return follows_pause or ends_apart or " " in words
        stands_alone = self._before in ".!?…" and ends_apart and after not in tuple(".,;:!?")
        is_statement = words[-1] in ".!?:" or any(map(str.isdigit, words))
        has_verb = re.match(r"(?:\w+ly )?\w+(?:s|ing)\b", words) is not None
        return stands_alone and not is_statement and (has_verb or (is_starred and words.islower()))

    def _act(self, words: str) -> None:
        named = (tag for tag in self._tags if tag.lower() == words.strip().lower())
        if name := next(named, None) or _deed(words):
            self._due.append(name)

    def _keep(self, text: str) -> None:
        if self._due and re.match(r"\w", text):
            self._unsaid += (" " if self._before in ".,;:!?" else "") + _MARK * len(self._due)
            self._placed += self._due
            self._due = []
        if text[:1] in ".,":  # Something may have been taken out before it.
            self._unsaid = self._unsaid if text[1:] else self._unsaid.rstrip(" ")
        self._unsaid += text
        self._before = text.strip(" \n*")[-1:] or self._before


def _deed(words: str) -> str | None:
    found = (
        tag
        for stem, tag in _DEEDS.items()
        if re.match(rf"(?:\w+ly )?(?:{stem})(?:e?s|ing)\b", words, re.I)
    )
    return next(found, None)


def _balanced(raw: str) -> int:
    """The length of the brackets that it begins with, or 0 while they are open."""
    depth = 0
    for token in _JSON_TOKEN.finditer(raw):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth == 0:
            return token.end()
    return 0
