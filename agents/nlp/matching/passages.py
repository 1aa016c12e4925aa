"""Finds the sentences of the kiosk's documents that answer a question."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from agents.nlp.language.asking import lacks_kind, subject
from agents.nlp.language.lexicon import Lexicon, lexicon, plain, starts
from agents.nlp.matching.encoder import Encoder
from agents.nlp.matching.evidence import (
    ACROSS_LANGUAGES,
    BY_MEANING,
    BY_READING,
    BY_WORDS,
    Evidence,
)
from agents.nlp.matching.finding import Finding
from agents.nlp.matching.overlap import Overlap
from bus.events import Card, Reply
from languages.prose import sentences
from models.embedding import Vectors
from models.reranking import Reranker

_MAX_PASSAGES = 3
_COVERAGE_SHARE = 0.3  # Added to the cosine, for holding all of the question's own words.
_MIN_SCORE = 0.55
_MIN_COVERAGE_ALONE = 0.7  # With no model.
_HOPELESS_RANK = 0.45  # Below it, the reranker is not worth its time.
# These two are for a question in another language, where no words add to the cosine.
_MIN_SCORE_ACROSS, _HOPELESS_RANK_ACROSS = 0.3, 0.25
_CANDIDATES = 6  # Each takes the reranker about 7 ms.
_UNRELATED = -11.0  # The reranker's score for a sentence on another matter.
_SAID_WORDS = 55  # About 20 s of speech. A second sentence is added only within it.
_LEANING_WORDS = 80  # The same, if the answer makes no sense without the sentence before.
_CONTEXT_CHARS = 400  # Of each passage that a language model is given.


@dataclass(frozen=True)
class Passage:
    """A paragraph, or a few sentences of one."""

    source: str  # The document's title, and the page if it has pages.
    heading: str
    text: str


class Passages:
    def __init__(
        self,
        passages: Sequence[Passage],
        encoder: Encoder | None,
        reranker: Reranker | None,
        lexicon: Lexicon,
        phrases: Mapping[str, str],
        written_in: str = "",
    ) -> None:
        """`written_in` is the documents' language, if the visitor's is another."""
        self._phrases = phrases
        self._written_in = written_in
        self._passages = passages
        self._reranker = reranker if reranker and reranker.is_loaded else None
        self._lexicon = lexicon
        cut = [(at, text) for at, each in enumerate(passages) for text in sentences(each.text)]
        self._sentences = [text for _, text in cut]
        self._owners = np.array([at for at, _ in cut], np.intp)
        texts = [f"{passages[at].heading}\n{text}" for at, text in cut]
        self._in_sentence = Overlap([[plain(text)] for text in texts])
        self._in_passage = Overlap([[plain(f"{each.heading} {each.text}")] for each in passages])
        self._vectors = encoder.vectors("passages", texts) if encoder and texts else None

    def search(self, text: str, vector: Vectors | None) -> list[tuple[Passage, float]]:
        """Best first, each with a score that compares with an intent's similarity."""
        cosines, in_sentence, in_passage = self._measures(subject(text, self._lexicon), vector)
        scores, least = in_passage, _MIN_COVERAGE_ALONE
        if cosines is not None:
            scores, least = cosines + _COVERAGE_SHARE * in_passage, _MIN_SCORE
            least = _MIN_SCORE_ACROSS if self._written_in else least
        good = np.flatnonzero(scores >= least)
        best: dict[int, int] = {}
        for at in good[np.lexsort((-in_sentence[good], -scores[good]))]:
            best.setdefault(self._owners[at], at)
            if len(best) == _MAX_PASSAGES:
                break
        return [(self._context(at), float(scores[at])) for at in best.values()]

    def quote(self, text: str, vector: Vectors | None) -> Finding | None:
        """The sentence or two that answer the question, with the chance that they do."""
        found = self.weigh(text, vector)
        if found is None:
            return None
        passage, evidence = found
        scale = (
            BY_READING if self._reranker else ACROSS_LANGUAGES if self._written_in else BY_MEANING
        )
        if vector is None or self._vectors is None:
            scale = BY_WORDS
        fields = {"source": passage.source, "passage": passage.text}
        said = re.sub(r"{(source|passage)}", lambda name: fields[name[1]], self._phrases["quote"])
        is_new = plain(passage.heading) not in ("", plain(passage.source))
        title = f"{passage.source}: {passage.heading}" if is_new else passage.source
        card = Card(id="passage", title=title, text=passage.text)
        reply = Reply(text=said, level="documents", cards=(card,))
        return Finding(reply, scale.chance(evidence), passage.source)

    def weigh(self, text: str, vector: Vectors | None) -> tuple[Passage, Evidence] | None:
        """What would be quoted, and what speaks for it."""
        words = subject(text, self._lexicon)
        if not words or not self._sentences:
            return None
        cosines, in_sentence, in_passage = self._measures(words, vector)
        ranks = in_sentence + in_passage
        if cosines is not None:
            ranks = cosines + _COVERAGE_SHARE * ranks
        if ranks.max() < (_HOPELESS_RANK_ACROSS if self._written_in else _HOPELESS_RANK):
            return None
        candidates = map(int, np.argsort(-ranks, kind="stable")[:_CANDIDATES])
        scores, floor = {at: float(ranks[at]) for at in candidates}, 0.0
        if self._reranker and cosines is not None:
            scores = {at: self._reranker.score(text, self._headed(at)) for at in scores}
            floor = _UNRELATED
        best = max(scores, key=scores.__getitem__)
        quoted = self._with_neighbour(best, scores)
        said = [self._sentences[at] for at in quoted]
        rivals = (score for at, score in scores.items() if self._sentences[at] not in said)
        passage = replace(self._passage(best), text=" ".join(said))
        return passage, Evidence(
            score=scores[best],
            lead=scores[best] - max(rivals, default=floor),
            cosine=0.0 if cosines is None else float(cosines[best]),
            coverage=float(in_passage[best]),
            lacks_kind=lacks_kind(text, passage.text, self._lexicon),
            sentences=len(self._sentences),
        )

    def _measures(
        self, words: str, vector: Vectors | None
    ) -> tuple[Vectors | None, Vectors, Vectors]:
        """By sentence: its cosine, and the share of the words that it and its passage hold."""
        cosines = None if vector is None or self._vectors is None else self._vectors @ vector
        if cosines is not None and self._written_in:
            words = ""  # Those that two languages share, such as "museum", say little.
        in_passage = self._in_passage.coverage(words)[self._owners]
        return cosines, self._in_sentence.coverage(words), in_passage

    def _passage(self, at: int) -> Passage:
        return self._passages[int(self._owners[at])]

    def _headed(self, at: int) -> str:
        heading = self._passage(at).heading
        return f"{heading}: {self._sentences[at]}" if heading else self._sentences[at]

    def _beside(self, at: int, reach: int) -> list[int]:
        """The other sentences of its passage: the nearest first, and the later of two."""
        near = (at + side * step for step in range(1, reach + 1) for side in (1, -1))
        owners = self._owners
        return [other for other in near if 0 <= other < len(owners) and owners[other] == owners[at]]

    def _with_neighbour(self, at: int, scores: Mapping[int, float]) -> list[int]:
        """The sentence beside an answer often holds its subject, its condition or its exception."""

        def fits(other: int, words: int) -> bool:
            return len(f"{self._sentences[at]} {self._sentences[other]}".split()) <= words

        beside = self._beside(at, 1)
        leans = _leans_back(self._sentences[at], self._written_in or self._lexicon.language)
        if leans and at - 1 in beside and fits(at - 1, _LEANING_WORDS):
            return [at - 1, at]
        beside.sort(key=lambda other: -scores.get(other, -np.inf))
        return sorted([at, *[other for other in beside if fits(other, _SAID_WORDS)][:1]])

    def _context(self, at: int) -> Passage:
        kept, chars = [at], len(self._sentences[at])
        for other in self._beside(at, 4):
            chars += len(self._sentences[other])
            if chars > _CONTEXT_CHARS:
                break
            kept.append(other)
        text = " ".join(self._sentences[each] for each in sorted(kept))
        return replace(self._passage(at), text=text)


def _leans_back(sentence: str, language: str) -> bool:
    """Whether its first word points to the sentence before."""
    return starts(lexicon(language).pointing_back, sentence.lower())
