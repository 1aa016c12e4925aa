"""A kiosk's content, indexed. It never changes: a reload makes another."""

from bisect import bisect_left
from collections import defaultdict
from datetime import date

from agents.nlp.content import Content
from agents.nlp.language.lexicon import content_words, holds, lexicon, plain, says
from agents.nlp.matching.cache import Cache
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.keywords import Keywords
from agents.nlp.matching.overlap import stems
from agents.nlp.matching.passages import Passages
from agents.nlp.matching.rows import Intents
from agents.nlp.matching.tables import Tables
from agents.nlp.settings import NlpSettings
from models.embedding import Embedder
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
        encoder = Encoder(embedder, cache) if embedder else None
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
        self.intents = Intents(self._named(), encoder) if encoder and self.examples else None
        self.passages = Passages(content.passages, encoder, reranker, self.lexicon, self.phrases)
        self.tables = Tables(content.tables, encoder, self.lexicon, self.phrases)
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
        for answer, texts in self.examples.items():
            for words in dict.fromkeys(map(plain, texts)):
                self.owners[words].append(answer)
        self._sorted_examples = sorted(self.owners)
        self.first_words = {words.partition(" ")[0] for words in self.owners}

    def closed(self, day: date) -> set[str]:
        """The rows that are not valid that day."""
        return {row.id for row in self.dated.values() if not row.is_valid(day)}

    def _is_farewell(self, answer: str) -> bool:
        """Whether most of its examples are goodbyes."""
        examples = self.examples.get(answer, ())
        return 2 * sum(says(self.lexicon.goodbye, plain(text)) for text in examples) > len(examples)

    def label(self, answer: str) -> str:
        return self.rows[answer].label if answer in self.rows else self.skills[answer].examples[0]

    def begins_example(self, words: str) -> bool:
        at = bisect_left(self._sorted_examples, f"{words} ")
        return any(text.startswith(f"{words} ") for text in self._sorted_examples[at : at + 1])

    def _named(self) -> dict[str, tuple[str, ...]]:
        """A row's title, or an id made of words, sums it up, so it serves as one more example."""
        examples = dict(self.examples)
        for answer, row in self.rows.items():
            name = row.title or answer.replace("_", " ").replace("-", " ")
            if row.questions and (row.title or name.replace(" ", "").isalpha()) and len(name) > 2:
                examples[answer] += (name,)
        return examples
