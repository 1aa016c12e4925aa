"""Reads the time of day that a visitor names."""

import re
from collections.abc import Iterator
from datetime import date, time

from agents.nlp.language.lexicon import Lexicon, holds, says, without
from agents.nlp.language.quantities.days import day_mentions
from agents.nlp.language.quantities.mentions import (
    Mention,
    afterthought,
    ends_phrase,
    masked,
    only_corrects,
    settled,
)
from agents.nlp.language.quantities.numbers import spoken
from agents.nlp.language.quantities.vocabulary import Vocabulary, vocabulary
from languages.entries import NEVER

_LAST_BARE_EVENING_HOUR = 7  # "At five" is in the afternoon, and "at nine" in the morning.
_LAST_NIGHT_HOUR = 5  # "Two at night" is after midnight, and "ten at night" before it.


def read_time(text: str, lexicon: Lexicon) -> time | None:
    """The time that is meant. Raises NotUnderstood if that is in doubt."""
    words = spoken(text, lexicon)
    return settled(words, time_mentions(words, lexicon), "which_time", lexicon)


def time_mentions(words: str, lexicon: Lexicon) -> list[Mention[time]]:
    known = vocabulary(lexicon.language)
    around = without(lexicon.greeting, words)
    days = day_mentions(words, date(2000, 1, 1), lexicon)
    words = masked(words, days)  # "This evening" is hidden too, but is still in `around`.
    mentions: list[Mention[time]] = []
    half = _half(known)
    for pattern, sign, may_be_count in _forms(known):
        new = []
        for found in re.finditer(
            rf"(?<!\S)(?:{pattern})(?: {known.oclock})?(?: (?P<half>{half}))?(?!\S)", words
        ):
            if may_be_count and not found["half"] and not ends_phrase(words, found.end(), lexicon):
                continue
            parts = {name: part or "" for name, part in found.groupdict().items()}
            minute = parts.get("minute") or "0"
            minutes = sign * (known.fractions.get(minute) or int(minute))
            clock = (
                _clock(parts.get("hour", ""), minutes, parts["half"], around, known)
                if sign
                else None
            )
            new.append(Mention(*found.span(), clock))
        if new:
            words = masked(words, new)
            mentions += new
    for mention in mentions:  # It grows, since an afterthought may have one of its own.
        if other := afterthought(words, mention.end, lexicon):
            halves = re.findall(rf"\d (?:{known.am}|{known.pm})\b", around)
            clock = _clock(other.value or "", 0, halves[-1][2:] if halves else "", around, known)
            mentions.append(Mention(other.start, other.end, clock))
        other_half = re.compile(rf"([^\d_]{{1,40}}? )(?:{half})(?=$| ,)").match(words, mention.end)
        if other_half and only_corrects(other_half[1], lexicon):  # "At six am, sorry, pm".
            mentions.append(Mention(other_half.end(1), other_half.end(), None))
    return mentions


def _half(known: Vocabulary) -> str:
    """The words after an hour that tell which half of the day it is in."""
    part = f"(?:{known.morning}|{known.evening}|{known.night})"
    return f"{known.am}|{known.pm}|(?:{known.filler} ){{0,2}}{part}"


def _forms(known: Vocabulary) -> Iterator[tuple[str, int, bool]]:
    """Each pattern, the sign of its minutes (0 if it cannot be read), and if it may be a count."""
    hour = rf"(?P<hour>\d\d?|{known.noon}|{known.midnight})"
    minute = rf"(?P<minute>\d\d?|{'|'.join(map(re.escape, known.fractions)) or NEVER})"
    yield known.period, 0, False
    for patterns, sign in ((known.to, -1), (known.past, 1)):
        for pattern in patterns:
            yield pattern.replace("HOUR", hour).replace("MINUTE", minute), sign, False
    yield known.vague_time, 0, False
    before = f"(?:{known.at}|{known.near})"
    marked = rf"(?= (?:{known.oclock}|{_half(known)})\b)"
    yield rf"{hour}:(?P<minute>\d\d)(?::00)?", 1, False
    yield rf"{hour}[. ](?P<minute>\d\d){marked}", 1, False
    yield rf"{before} {hour}[. ]?(?P<minute>\d\d)", 1, True
    yield rf"{hour} (?P<minute>[0-5]\d)", 1, True
    yield f"{hour}{marked}", 1, False
    yield f"{known.at} {hour}", 1, False
    yield f"{known.near} {hour}", 1, True
    yield f"(?:12 )?(?P<hour>{known.noon}|{known.midnight})", 1, False


def _clock(said: str, minutes: int, half: str, around: str, known: Vocabulary) -> time | None:
    hour = _hour(said, minutes, half, around, known)
    if hour is None or abs(minutes) > 59:
        return None
    return time(*divmod((hour * 60 + minutes) % (24 * 60), 60))


def _hour(said: str, minutes: int, half: str, around: str, known: Vocabulary) -> int | None:
    if not said.isdigit():
        return 12 if says(known.noon, said) else 0 if says(known.midnight, said) else None
    hour = int(said[:3])
    if hour > 12 or (said.startswith("0") and not half):
        return hour if hour <= 24 and not says(known.am, half) else None
    if says(known.am, half):
        return 12 if hour == 12 and minutes < 0 else hour % 12
    if says(known.pm, half):
        return hour % 12 + 12
    parts = (known.morning, known.evening, known.night)
    morning, evening, night = (holds(part, half or around) for part in parts)
    if morning:
        is_unclear = evening or night or (hour == 12 and minutes >= 0)
        return None if is_unclear else hour
    if night and hour % 12 <= _LAST_NIGHT_HOUR and (half or hour == 12):
        return hour % 12
    if evening or night or hour <= _LAST_BARE_EVENING_HOUR:
        return hour % 12 + 12
    return hour
