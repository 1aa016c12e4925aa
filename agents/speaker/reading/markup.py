"""Drops what is written only for the eye: Markdown, HTML and emoji."""

import html

from agents.speaker.reading.rewrite import rule

_EMOJI = "\u2190-\u21ff\u2300-\u27bf\u2b00-\u2bff\u200d\u20e3\ufe0f\U0001f000-\U0001faff"

RULES = (
    rule(r"!\[[^\[\]]{0,200}\]\([^()]{0,2000}\)", ""),  # A picture.
    rule(r"\]\([^()\n]{0,2000}\)", ""),  # A link's address.
    rule(r"\[\^?\d{1,3}\](?!\()", ""),  # A footnote.
    rule(r"(?i)<br ?/?>|</(?:p|li|h\d|td)>(?=<)", ", "),
    rule(r"</?[A-Za-z][A-Za-z0-9]{0,12}(?: [^<>]{0,500})?/?>", ""),
    rule(r"&#?\w{2,8};", lambda match: html.unescape(match[0])),
    rule(r"(?m)^```\w*|^(?:#{1,6}|[-+>|])(?= )|^[-=_|: ]{3,}$", ""),
    rule(r"(?m)(?<=^\d)[.)](?= )", ","),  # A numbered item is not a sentence of its own.
    rule(r" ?\|", ", "),
    rule(r"(?<=\d) ?\* ?(?=\d)", " \N{MULTIPLICATION SIGN} "),
    rule(r"~(?=[\d€$£])", r"\g<0>"),  # "About", which is read later.
    rule(rf"[*`~\[\]\\•·\x00-\x08{_EMOJI}]+|(?<!\w)_+|_{{1,3}}(?!\w)", ""),
)
