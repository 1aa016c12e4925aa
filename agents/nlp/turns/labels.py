"""What words mean by their form alone, whatever the kiosk knows."""

import re
from collections.abc import Sequence

from agents.nlp.language.lexicon import Lexicon, content_words, plain, says, starts, without
from agents.nlp.language.quantities import with_digits
from agents.nlp.matching.overlap import stems
from bus.events import Label, Option

_MAX_BARE_WORDS = 12


def bare_label(words: str, lexicon: Lexicon, *, awaits_yes: bool) -> Label:
    """The label of words that hold no request, and "request" for any others."""
    if len(words.split()) > _MAX_BARE_WORDS:
        return "request"
    if says(lexicon.deictic, without(lexicon.courtesy, words)):
        return "deictic"
    kinds = _kinds(words, lexicon)
    if "stop" in kinds:
        return "stop"
    for kind in reversed(kinds):  # "Yes... no" is a change of mind.
        if kind in ("yes", "no"):
            return "yes" if kind == "yes" else "no"
    if "assent" in kinds and awaits_yes:
        return "yes"
    is_thanks = "courtesy" in kinds and not awaits_yes
    return "backchannel" if kinds and not is_thanks else "request"


def _kinds(words: str, lexicon: Lexicon) -> list[str]:
    """The kind of each phrase in turn, or nothing if there is any other word."""
    kinds = []
    rest = words.split()
    while rest:
        for size, kind in _phrases_longest_first(len(rest)):
            if says(getattr(lexicon, kind), " ".join(rest[:size])):
                kinds.append(kind)
                del rest[:size]
                break
        else:
            return []
    return kinds


def _phrases_longest_first(most: int) -> list[tuple[int, str]]:
    kinds = ("stop", "no", "yes", "assent", "murmur", "courtesy")
    return [(size, kind) for size in range(most, 0, -1) for kind in kinds]


def bare_number(words: str, lexicon: Lexicon) -> int | None:
    """The 2 of "two", "number 2, please" or "the second one"."""
    # "No. 2" and "No, two" both ask for the second.
    core = re.sub(r"^(?:no?|nr|num) (?!one$)", "", _choice_words(words, lexicon))
    for number, ordinal in enumerate(lexicon.ordinals, 1):
        if says(ordinal, core):
            return number
    digits = with_digits(core, lexicon)
    return int(digits) if says("[0-9]{1,2}", digits) else None


def picked_option(words: str, options: Sequence[Option], lexicon: Lexicon) -> Option | None:
    """The option that the words pick by its number, its place or its name."""
    if not options:
        return None
    if number := bare_number(words, lexicon):
        numbered = (
            option for at, option in enumerate(options, 1) if number == (option.number or at)
        )
        return next(numbered, None)
    core = _choice_words(words, lexicon)
    places = {lexicon.left: 0, lexicon.right: -1, lexicon.last: -1}
    if len(options) % 2:
        places[lexicon.middle] = len(options) // 2
    for pattern, place in places.items():
        if says(pattern, core):
            return options[place]
    name = set(stems(without(lexicon.numbers[0], content_words(core, lexicon))))
    named = [option for option in options if name and name <= set(stems(plain(option.label)))]
    return named[0] if len(named) == 1 else None


def _choice_words(words: str, lexicon: Lexicon) -> str:
    return without(f"(?:{lexicon.choosing}|{lexicon.courtesy}|{lexicon.murmur})", words)


def without_preamble(text: str, lexicon: Lexicon) -> str:
    """The question of "Hello, excuse me, where is the cafe?"."""
    kinds = (lexicon.greeting, lexicon.courtesy, lexicon.murmur, lexicon.assent)
    phrase = f"(?:{'|'.join((*kinds, lexicon.yes, lexicon.no, lexicon.stop))})"
    words = text.split()
    for size in range(min(len(words) - 2, _MAX_BARE_WORDS // 2), 0, -1):
        head, rest = " ".join(words[:size]), " ".join(words[size:])
        if head[-1] in ",.!":
            is_preamble = says(f"{phrase}(?: {phrase})*", plain(head))
        else:
            is_preamble = says(lexicon.greeting, plain(head))
        if is_preamble and _is_question(rest, lexicon):
            return rest
    return text


def _is_question(text: str, lexicon: Lexicon) -> bool:
    return starts(f"(?:{lexicon.opener}|{lexicon.follow_up})", plain(text))


def follow_up_fragment(text: str, lexicon: Lexicon) -> str:
    """The "on sundays" of "And on Sundays?", but nothing of "And where is the cafe?"."""
    found = re.fullmatch(rf"{lexicon.follow_up} (?P<rest>.+)", plain(text))
    return found["rest"] if found and not starts(lexicon.opener, found["rest"]) else ""
