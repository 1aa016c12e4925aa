"""How likely it is that the visitor has finished asking.

Closing punctuation counts for nothing: the recogniser puts it after fragments too.
"""

from agents.nlp.language.lexicon import content_words, ends, plain, says
from agents.nlp.matching.knowledge import Knowledge

FINISHED = 0.95  # The arbitrator answers at once from about 0.8.
DOUBTFUL = 0.45
UNFINISHED = 0.05
_UNANSWERED = 0.35  # More words may yet make it a question that we know.
_BEGINS_EXAMPLE = 0.6
_SHORT_WORDS = 3


def completeness(text: str, last_part: str, confidence: float, knowledge: Knowledge) -> float:
    """`confidence` is that of the answer to `last_part`, the last question of `text`."""
    words, part, lexicon = plain(text), plain(last_part), knowledge.lexicon
    if text.endswith(("...", "…", ",", "-")):
        return UNFINISHED if ends(lexicon.dangling, words) else _UNANSWERED
    if words.endswith(part):
        words = part  # Some endings are known only from the start of their question.
    if words in knowledge.owners:
        return FINISHED
    if ends(lexicon.dangling, words):
        return UNFINISHED
    if not confidence:
        return _UNANSWERED
    is_doubtful = ends(lexicon.doubtful, words) and not ends(lexicon.indirect, words)
    if is_doubtful or not content_words(words, lexicon):
        return DOUBTFUL
    if knowledge.begins_example(words):
        return DOUBTFUL if len(words.split()) <= _SHORT_WORDS else _BEGINS_EXAMPLE
    return min(FINISHED, 0.2 + confidence)


def bare_completeness(words: str, knowledge: Knowledge) -> float:
    """Of a yes, a stop and their like, which are whole unless they are a search for words."""
    return UNFINISHED if says(knowledge.lexicon.dangling, words) else FINISHED
