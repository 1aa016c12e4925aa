"""A kiosk's content, indexed. It never changes: a reload makes another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import accumulate
from typing import get_args

from agents.nlp.content import Content
from agents.nlp.language.lexicon import content_words, holds, lexicon, plain, says
from agents.nlp.matching.cache import Cache
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.keywords import Keywords
from agents.nlp.matching.overlap import stems
from agents.nlp.matching.passages import Passages
from agents.nlp.matching.rows import Rows
from agents.nlp.matching.spelling import SoundAlikes, Speller
from agents.nlp.matching.tables import Tables
from agents.nlp.matching.vocabulary import Vocabulary
from agents.nlp.settings import NlpSettings
from languages.prose import sentences
from models.embedding import Embedder, Vectors
from models.reranking import Reranker


class Knowledge:
    """With no embedder, it knows its content by the words alone."""

    def __init__(
        self,
        content: Content,
        settings: NlpSettings,
        embedder: Embedder | None,
        cache: Cache,
        reranker: Reranker | None = None,
    ) -> None:
        encoder = (
            Encoder(embedder, cache, content.written_in and content.language) if embedder else None
        )
        self.embedder = embedder
        self.reranker = reranker
        self.cache = cache
        self.content = content
        self.settings = settings
        self.phrases = content.phrases
        self.lexicon = lexicon(content.language)
        self.rows = {row.id: row for row in content.rows}
        self.skills = {skill.id: skill for skill in content.skills}
        self.examples = {row.id: row.questions for row in content.rows if row.questions}
        self.examples |= {skill.id: skill.examples for skill in content.skills}
        keywords = {row.id: row.keywords for row in content.rows}
        keywords |= {skill.id: skill.keywords for skill in content.skills}
        self.keywords = Keywords(keywords, self.examples, self.lexicon)
        self._plain_examples = {
            answer: list(dict.fromkeys(map(plain, texts)))
            for answer, texts in self.examples.items()
        }
        self.vocabulary = Vocabulary(self._words_by_answer(keywords))
        own = {row.id for row in content.rows if row.translation(content.language).questions}
        self.foreign = self.examples.keys() - own if content.written_in else set()
        """The answers that have no example in this language, so that their words say little."""
        self.intents = self.speller = None
        if encoder and self.examples:
            self.intents = Rows(self._named(), self.vocabulary, encoder, self.foreign)
        if embedder and (own or not content.written_in):
            self.speller = Speller(self.vocabulary.words, embedder.is_word, content.language)
        self.refusers: dict[str, list[str]] = defaultdict(list)
        """By its plain words, the rows that have a question in their `not` column."""
        for row in content.rows:
            for question in row.not_questions:
                self.refusers[plain(question)].append(row.id)
        self.unwanted = self._unwanted_vectors(encoder) if encoder and self.refusers else {}
        self.passages = Passages(
            content.passages, encoder, reranker, self.lexicon, self.phrases, content.written_in
        )
        self.tables = Tables(
            content.tables, encoder, self.lexicon, self.phrases, content.written_in
        )
        self.dated = {row.id: row for row in content.rows if row.is_dated}
        self.farewells = [row.id for row in content.rows if self._is_farewell(row.id)]
        self.urgent = [row for row in content.rows if row.urgent]
        self.urgent_stems = {
            stem
            for row in self.urgent
            for words in map(plain, (*row.questions, *row.keywords))
            if not holds(self.lexicon.negation, words)
            for stem in stems(content_words(words, self.lexicon))
        }
        self.owners: dict[str, list[str]] = defaultdict(list)
        """By its plain words, the answers that have an example."""
        for answer, texts in self._plain_examples.items():
            for words in texts:
                self.owners[words].append(answer)
        self._sorted_examples = sorted(self.owners)
        self.sound_alikes = SoundAlikes(self.owners, self.lexicon)
        self.first_words = {words.partition(" ")[0] for words in self.owners}

    def closed(self, day: date) -> set[str]:
        """The rows that are not valid that day."""
        return {row.id for row in self.dated.values() if not row.is_valid(day)}

    def _is_farewell(self, answer: str) -> bool:
        """Whether most of its examples are goodbyes."""
        examples = self._plain_examples.get(answer, ())
        return 2 * sum(says(self.lexicon.goodbye, words) for words in examples) > len(examples)

    def label(self, answer: str) -> str:
        return self.rows[answer].label if answer in self.rows else self.skills[answer].examples[0]

    def untranslated(self, answer: str) -> tuple[str, ...]:
        """The sentences of a row's answer, if it has none in this language."""
        row, content = self.rows[answer], self.content
        is_own = not content.written_in or row.translation(content.language).answer
        return () if is_own else tuple(sentences(row.answer))

    def has_own_label(self, answer: str) -> bool:
        own = self.rows[answer].translation(self.content.language) if answer in self.rows else None
        return not self.content.written_in or bool(own and (own.title or own.questions))

    def begins_example(self, words: str) -> bool:
        at = bisect_left(self._sorted_examples, f"{words} ")
        return any(text.startswith(f"{words} ") for text in self._sorted_examples[at : at + 1])

    def _words_by_answer(self, keywords: Mapping[str, Sequence[str]]) -> dict[str, str]:
        rest = {row.id: f"{row.title} {row.answer}" for row in self.rows.values()}
        for skill in self.skills.values():
            values = (
                value for each in skill.parameters for value in (*each.words, *get_args(each.kind))
            )
            rest[skill.id] = " ".join(map(str, values))
        return {
            answer: " ".join(
                (*self._plain_examples.get(answer, ()), plain(" ".join((text, *keywords[answer]))))
            )
            for answer, text in rest.items()
        }

    def _unwanted_vectors(self, encoder: Encoder) -> dict[str, Vectors]:
        rows = [row for row in self.rows.values() if row.not_questions]
        vectors = encoder.vectors("not", [text for row in rows for text in row.not_questions])
        ends = accumulate(len(row.not_questions) for row in rows)
        return {
            row.id: vectors[end - len(row.not_questions) : end]
            for row, end in zip(rows, ends, strict=True)
        }

    def _named(self) -> dict[str, tuple[str, ...]]:
        """A row's title, or an id made of words, sums it up, so it serves as one more example."""
        examples = dict(self.examples)
        for answer, row in self.rows.items():
            name = row.title or answer.replace("_", " ").replace("-", " ")
            if row.questions and (row.title or name.replace(" ", "").isalpha()) and len(name) > 2:
                examples[answer] += (name,)
        return examples
