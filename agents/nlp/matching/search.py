"""Weighs all that speaks for and against each row: examples, words, and what is denied."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from agents.nlp.language.asking import lacks_kind
from agents.nlp.language.lexicon import Lexicon, content_words, holds, plain, says, starts, without
from agents.nlp.language.meaning import affirmed, is_refusal
from agents.nlp.matching.confidence import Ranking, chance, shares, with_odds
from agents.nlp.matching.knowledge import Knowledge
from agents.nlp.matching.mentions import mentions
from agents.nlp.matching.vocabulary import stem
from models.embedding import Vectors

_COVERAGE_SHARE = 0.15  # Of a similarity.
_CLEAR = 0.9  # No more evidence is sought for a row that is this likely.
_MIN_EXCLUDED_COSINE = 0.5
_DENIED_COSINE = 0.85  # Without its negation, the question is all but one of the row's examples.
_OTHER_KIND_ODDS, _SENTENCE_WORDS = 0.12, 5
_DENIED_ODDS = 0.15  # The question denies nothing but words of the row: "I don't have a dog".
_OFTEN_NEGATED = 0.2  # The share of such examples in a row that is there for refusals.
# "A train ticket" is a short question that the row accounts for, but for one thing that it names.
_OTHER_THING_ODDS = 0.08
_OTHER_WORD_ODDS = 0.5  # If the word is not clearly the name of another thing.
_NEAR_MISS_WORDS, _NEAR_MISS_LACKING = 9, 2
# Without a synonym the question is less like the row, and without such a word it is more so.
_LEAST_PULL, _CLEAR_PULL = -0.01, 0.03
_MAX_NOVELTY = 1.0  # New words an example, in a row that is about anything: "Translate...".
_MIN_OPEN_WORDS = 6.5  # In shorter examples, new words are synonyms.
# The chance of a row whose keyword is in the question, by how many other words the row lacks.
_KEYWORD_CHANCES = (0.85, 0.75, 0.5)


class Search:
    """For one request, whose pieces it remembers."""

    def __init__(self, knowledge: Knowledge, closed: set[str], *, use_model: bool) -> None:
        self.closed = closed
        self._knowledge = knowledge
        self._lexicon = knowledge.lexicon
        self._rows = knowledge.intents if use_model else None
        self._embedder = knowledge.embedder if use_model else None
        self._vectors: dict[str, Vectors] = {}
        self._matches: dict[str, Ranking] = {}

    def close(self, answers: set[str]) -> None:
        self.closed = self.closed | answers
        self._matches = {
            text: match
            for text, match in self._matches.items()
            if answers.isdisjoint(answer for answer, _ in match.chances)
        }

    def vector(self, text: str) -> Vectors | None:
        return self._embed(text) if self._embedder else None

    def similarity(self, answer: str, text: str) -> float:
        rows = self._rows
        return rows.similarity(answer, self._embed(text)) if rows and answer in rows else 0.0

    def example_of(self, text: str) -> str:
        """The answer that has these very words as an example. A dated row overrides another."""
        owners = self._knowledge.owners.get(plain(text), ())
        current = [answer for answer in owners if answer not in self.closed]
        current = [answer for answer in current if answer in self._knowledge.dated] or current
        return current[0] if len(current) == 1 else ""

    def by_examples(self, text: str) -> Ranking:
        if text not in self._matches:
            self._matches[text] = self._by_examples(text)
        return self._matches[text]

    def by_everything(self, text: str, prior_odds: float = 1.0) -> Ranking:
        """`prior_odds` favour the best row, unless the question clearly names another thing."""
        match = self.by_examples(text)
        if match.similarity == 1:
            return match
        words = content_words(plain(text), self._lexicon).split()
        chances, level = dict(match.chances), match.level
        closed = self.closed | self._excluded(text, chances)
        if match.confidence < _CLEAR:
            if self._embedder:
                knowledge, vector = self._knowledge, self._embed(text)
                found = mentions(
                    words, vector, knowledge.rows, knowledge.vocabulary, closed, self._embed
                )
                chances = _with_evidence(chances, found)
            if max(chances.values(), default=0) < self._knowledge.settings.threshold:
                found = self._by_keywords(text, words, closed, match.answer)
                chances = _with_evidence(chances, found)
                level = "keyword" if found and _ranked(chances)[0][0] in found else level
        if not chances:
            return match
        odds = self._odds_against(text, words, _ranked(chances)[0][0])
        odds *= prior_odds if odds >= _OTHER_WORD_ODDS else 1
        chances = {answer: with_odds(each, odds) for answer, each in chances.items()}
        return replace(match, chances=_ranked(chances), level=level)

    def is_declined(self, text: str) -> bool:
        """Whether it only says what is not wanted, and no row is there for such words."""
        if self.example_of(text) or not holds(self._lexicon.negation, plain(text)):
            return False
        match = self.by_examples(text)
        negated = self._negated_share(match.answer)
        if is_refusal(text, self._lexicon):
            return negated < _OFTEN_NEGATED
        rows, opposite = self._rows, affirmed(text, self._lexicon)
        if negated or not (rows and opposite and match.answer in rows):
            return False
        nearest = rows.nearest(match.answer, self._embed(opposite))
        return nearest >= max(_DENIED_COSINE, rows.nearest(match.answer, self._embed(text)))

    def _embed(self, text: str) -> Vectors:
        assert self._embedder
        if text not in self._vectors:
            self._vectors[text] = self._embedder.embed(text)
        return self._vectors[text]

    def _by_examples(self, text: str) -> Ranking:
        if answer := self.example_of(text):
            return Ranking(((answer, 1.0),), 1.0, 1.0)
        if self._rows is None:
            return Ranking()
        found = dict(self._rows.candidates(plain(text), self._embed(text), self.closed))
        excluded = self._excluded(text, found)
        ranked = [answer for answer in found if answer not in excluded]
        if not ranked:
            return Ranking()
        split = shares([found[answer] for answer in ranked])
        seasonal = [answer for answer in ranked[:2] if answer in self._knowledge.dated]
        if len(seasonal) == 1 and len(split) > 1 and split[0] < _CLEAR:
            ranked[:2], split[:2] = seasonal, [split[0] + split[1]]  # It stands in for the other.
        best = found[ranked[0]]
        confidence = chance(best, split[0])
        in_scope = max(chance(best), confidence)
        # What is left of the chance that the kiosk has an answer goes to the rivals.
        rivals = [min(confidence, in_scope * share, 1 - confidence) for share in split[1:]]
        similarity = self.similarity(ranked[0], text) + _COVERAGE_SHARE * best.coverage
        chances = tuple(zip(ranked, (confidence, *rivals), strict=True))
        return Ranking(chances, min(similarity, 0.999), in_scope)

    def _excluded(self, text: str, answers: Iterable[str]) -> set[str]:
        """The rows that have a question in their `not` column which is nearer than any example."""
        excluded = set(self._knowledge.refusers.get(plain(text), ()))
        if self._rows:
            vector = self._embed(text)
            for answer in {*answers, *self._knowledge.keywords.named(text, self.closed)}:
                if (unwanted := self._knowledge.unwanted.get(answer)) is not None:
                    own = self._rows.nearest(answer, vector) if answer in self._rows else 0
                    if (unwanted @ vector).max() >= max(own, _MIN_EXCLUDED_COSINE):
                        excluded.add(answer)
        return excluded

    def _by_keywords(
        self, text: str, words: list[str], closed: set[str], likeliest: str
    ) -> dict[str, float]:
        keywords = self._knowledge.keywords
        named = keywords.named(text, closed)
        if not self._embedder:
            named = named or keywords.resembled(text, closed)
            return {answer: _KEYWORD_CHANCES[0] / len(named) for answer in named}
        named = [answer for answer in named if answer == likeliest] or named
        lacking = {
            answer: len(self._knowledge.vocabulary.lacking(answer, words)) for answer in named
        }
        last = len(_KEYWORD_CHANCES) - 1
        return {row: _KEYWORD_CHANCES[min(lacking[row], last)] / len(named) for row in named}

    def _odds_against(self, text: str, words: list[str], answer: str) -> float:
        odds = self._near_miss_odds(text, words, answer)
        if self._asks_another_kind(text, answer):
            odds = min(odds, _OTHER_KIND_ODDS)
        if affirmed(text, self._lexicon) and not self._negated_share(answer):
            denied = content_words(
                re.split(rf"\b{self._lexicon.negation}\b", plain(text))[-1], self._lexicon
            )
            if denied and not self._knowledge.vocabulary.lacking(answer, denied.split()):
                return odds * _DENIED_ODDS
        return odds

    def _asks_another_kind(self, text: str, answer: str) -> bool:
        """Such as for a price, where the row's examples and answer tell only of a place."""
        row, lexicon = self._knowledge.rows.get(answer), self._lexicon
        if row is None or lexicon.language != "en" or len(row.answer.split()) < _SENTENCE_WORDS:
            return False
        has_such_example = any(lacks_kind(example, "", lexicon) for example in row.questions)
        return lacks_kind(text, row.answer, lexicon) and not has_such_example

    def _negated_share(self, answer: str) -> float:
        examples = self._knowledge.examples.get(answer, ())
        negated = sum(holds(self._lexicon.negation, plain(example)) for example in examples)
        return negated / max(len(examples), 1)

    def _near_miss_odds(self, text: str, words: list[str], answer: str) -> float:
        knowledge, lexicon, said = self._knowledge, self._lexicon, plain(text).split()
        lacking = [word for word in knowledge.vocabulary.lacking(answer, words) if word.isalpha()]
        lacking = without(f"(?:{lexicon.light}|{lexicon.alarm})", " ".join(lacking)).split()
        lacking = [word for word in lacking if not knowledge.vocabulary.is_topic(word)]
        is_short = len(said) <= _NEAR_MISS_WORDS and len(lacking) <= _NEAR_MISS_LACKING
        # A skill's examples have values in them, and the visitor has others.
        is_row = self._rows and answer in self._rows and answer in knowledge.rows
        is_row = is_row and answer not in knowledge.foreign
        if not (lacking and is_short and is_row and starts(lexicon.opener, " ".join(said))):
            return 1
        is_named = any(
            word in lacking and _names_a_thing(before, after, lexicon)
            for before, word, after in zip(["", *said], said, [*said[1:], ""], strict=False)
        )
        if not (is_named or said[-1] in lacking) or self._is_open_ended(answer):
            return 1
        rest = " ".join(word for word in text.split() if plain(word) not in lacking).rstrip("?")
        pull = self.similarity(answer, rest + "?" * text.endswith("?")) - self.similarity(
            answer, text
        )
        if is_named and pull >= _CLEAR_PULL:
            return _OTHER_THING_ODDS
        return _OTHER_WORD_ODDS if pull >= _LEAST_PULL else 1

    def _is_open_ended(self, answer: str) -> bool:
        """Whether its examples, each held out in turn, name things that the others do not."""
        examples = [
            {stem(word) for word in content_words(plain(example), self._lexicon).split()}
            for example in self._knowledge.examples[answer]
        ]
        counts = Counter(word for example in examples for word in example)
        novel = sum(count == 1 for count in counts.values())
        words = sum(len(example.split()) for example in self._knowledge.examples[answer])
        is_wordy = words >= _MIN_OPEN_WORDS * len(examples)
        return len(examples) > 2 and is_wordy and novel > _MAX_NOVELTY * (len(examples) + 1)


def _names_a_thing(before: str, after: str, lexicon: Lexicon) -> bool:
    """By its neighbours. "A train ticket" is another thing, but "my Visa card" is still a card."""
    is_mine = says(lexicon.possessive, before) and content_words(after, lexicon)
    return says(lexicon.determiner, before) and not is_mine


def _with_evidence(chances: dict[str, float], found: dict[str, float]) -> dict[str, float]:
    """A row that other evidence speaks for takes its chance from the rest."""
    gained = {answer: each for answer, each in found.items() if each > chances.get(answer, 0)}
    others = {answer: each for answer, each in chances.items() if answer not in gained}
    against = max(others.values(), default=0)
    merged = {
        answer: each * (1 - against) / (1 - each * against) for answer, each in gained.items()
    }
    scale = 1 - sum(merged.values())
    return merged | {answer: each * scale for answer, each in others.items()}


def _ranked(chances: dict[str, float]) -> tuple[tuple[str, float], ...]:
    return tuple(sorted(chances.items(), key=lambda each: -each[1]))
