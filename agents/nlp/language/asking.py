"""What kind of thing an English question asks for, and whether a sentence names one."""

import re

from agents.nlp.language.lexicon import Lexicon, content_words, holds, plain, without

_MEASURE = r"how (?:many|much|old|long|far|big|large|tall|high|often)"
_TIME = r"(?:what|which) (?:time|year|date|day|month|century|decade)"
_KIND = r"what (?:kind|type|sort)s?"
_NUMBER = r"\d+|hundreds?|thousands?|millions?|billions?|dozens?|half|free"
_NAME = re.compile(r"\s[A-Z][a-z]")


def subject(question: str, lexicon: Lexicon) -> str:
    """The plain words that an answer should hold too: "museum" of "How old is the museum?"."""
    asking = f"(?:{_MEASURE}|{_TIME}|{_KIND}|{lexicon.pointing_back})"
    return content_words(plain(without(asking, question.lower())), lexicon)


def lacks_kind(question: str, sentence: str, lexicon: Lexicon) -> bool:
    """Whether a number, a time or a name is asked for, and the sentence has none."""
    asked, words = plain(question), plain(sentence)
    numbers = (_NUMBER, *lexicon.numbers, *lexicon.tens, *lexicon.ordinals)
    if holds(_MEASURE, asked):
        return not holds(f"(?:{'|'.join(numbers)})", words)
    if holds(f"(?:^when|{_TIME})", asked):
        times = (*numbers, *lexicon.weekdays, *lexicon.months, lexicon.noon, "after|before|during")
        return not holds(f"(?:{'|'.join(times)})", words)
    return asked.startswith("who ") and not _NAME.search(sentence)
