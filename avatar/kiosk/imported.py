"""Turns what a web site or another bot has exported into text that can be shown and said."""

import html
import json
import re

_HINT = re.compile(r"[<&*_`#\[\\\n]|^[-+•>] ")  # Most cells have no markup, and need no more work.
_UNSEEN = re.compile(r"(?is)<!--.{0,5000}?-->|<(script|style)\b.{0,5000}?</\1>")
_BLOCK = re.compile(r"(?i)</?(?:p|br|hr|div|li|[uo]l|h\d|tr|table|blockquote)(?:\s[^<>]*)?/?>")
_TABLE_CELL = re.compile(r"(?i)</t[dh]>\s*(?=<t[dh])")
# Not any word in angle brackets: "Press <Enter>" is text.
_TAG = re.compile(
    r"(?i)</?(?:[abisu]|em|strong|span|font|small|su[bp]|code|pre|img|t[dh]|thead|tbody|html|body)"
    r"/?>|</\w+>|<\w+\s[^<>=]{0,99}=[^<>]*>"
)
_LINK = re.compile(r"(!?)\[([^\[\]]{0,500})\]\(((?:[^()\n]|\([^()\n]*\)){0,2000})\)")
_ADDRESS = re.compile(
    r"""(?:href=["']?|(?<!!)\[[^\[\]]{0,500}\]\()(https?://[^\s"'<>()]+)["')> ]"""
)
_LINE_MARK = re.compile(r"(?m)^[ \t]*(?:(?:#{1,6}|[-+*•>]) +|[-=_*]{3,}[ \t]*$|```\w*)")
_EMPHASIS = re.compile(r"\*{2,3}|`|(?<![\w\\])([*_]{1,2})(?=\S)([^*_\n]{1,500})(?<=\S)\1(?!\w)")
_ESCAPED = re.compile(r"\\([#*_.+!()\[\]-])")
_ENTITY = re.compile(r"&#?\w{2,8};")  # `html.unescape` alone also finds "&copy=1" in an address.


def plain_text(text: str) -> str:
    """Without HTML or Markdown. A heading or an item of a list becomes a sentence."""
    if not _HINT.search(text):
        return text
    text = re.sub(r"(?:\\r)?\\n", "\n", _UNSEEN.sub("", text))
    text = _TAG.sub("", _BLOCK.sub("\n", _TABLE_CELL.sub(", ", text)))
    text = _LINK.sub(lambda link: "" if link[1] else link[2], text)
    text = _ESCAPED.sub(r"\1", _EMPHASIS.sub(r"\2", _LINE_MARK.sub("\n", text)))
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    said: list[str] = []
    is_apart = False
    for line in map(str.strip, text.splitlines()):
        if line and said and said[-1][-1].isalnum() and (is_apart or not line[0].islower()):
            said[-1] += "," if line[0].islower() else "."
        is_apart = not line
        said += [line] * bool(line)
    return " ".join(said)


def only_link(text: str) -> str:
    """The address behind "click here", if the text has just one."""
    found = set(_ADDRESS.findall(text)) if "http" in text else set()
    return found.pop().replace("&amp;", "&") if len(found) == 1 else ""


def follow_ups(cell: str) -> dict[str, str]:
    """QnA Maker's prompts, in order: the text of each, by the QnaId that it leads to.

    Raises `ValueError` if the cell holds something else.
    """
    try:
        prompts = [{key.lower(): each[key] for key in each} for each in json.loads(cell or "[]")]
        prompts.sort(key=lambda prompt: prompt.get("displayorder", 0))
        return {str(prompt["qnaid"]): prompt["displaytext"].strip() for prompt in prompts}
    except (TypeError, LookupError, AttributeError, RecursionError) as error:
        raise ValueError(cell) from error
