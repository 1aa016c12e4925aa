"""Drops what is written only for the eye: Markdown, HTML and emoji."""

import html

from agents.speaker.reading.rewrite import rule
from languages.prose import MARKUP

_EMOJI = "\u2190-\u21ff\u2300-\u27bf\u2b00-\u2bff\u200d\u20e3\ufe0f\U0001f000-\U0001faff"

RULES = (
    rule(r"\[\^?\d{1,3}\](?!\()", ""),  # A footnote.
    rule(r"(?i)<br ?/?>|</(?:p|li|h\d|td)>(?=<)", ", "),
    rule(r"(?<=\d) ?\* ?(?=\d)", " \N{MULTIPLICATION SIGN} "),
    *(rule(pattern, "") for pattern in MARKUP),
    rule(r"&#?\w{2,8};", lambda match: html.unescape(match[0])),
    rule(r"(?m)(?<=^\d)[.)](?= )", ","),  # A numbered item is not a sentence of its own.
    rule(r" ?\|", ", "),
    rule(r"~(?=[\d€$£])", r"\g<0>"),  # "About", which is read later.
    rule(rf"[~\[\]\\•·\x00-\x08{_EMOJI}]+", ""),
)
