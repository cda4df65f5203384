"""How much a passage bears on a question, judged by its words and by its meaning."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.grounding.ranking.keywords import KeywordTable, Scores, hashed_terms
from moot.models.encoders import Embedder, OnDemand, PairClassifier, load_classifier, load_embedder
from moot.text.language import language_of

Vectors = NDArray[np.float32]

RELEVANT = 0.1
"""A passage that scores less rarely bears on the query, unless as a loose paraphrase."""

CONTENDERS = 3
"""How many leading passages the reranker may reorder. Each costs it about 40 ms."""

_SHORTLIST = 48
_RERANKED = 12
_REMEMBERED = 5000
_KEYWORD_WEIGHT = 0.55
_SECTION_WEIGHT = 0.4
_BARE_CODE = 2.0  # in log-odds of relevance
_CLOSE_CALL = 1.2  # in log-odds of relevance
_MARGIN = 1e-6

_Item = TypeVar("_Item")


class Ranker:
    """Scores passages from 0 to 1 on one scale, whatever else they are ranked with.

    Models are loaded when first needed. One that cannot be had is done without, and named in
    `warnings`. Threads may share a ranker.
    """

    def __init__(self, settings: NotesSettings, threads: int) -> None:
        self.warnings: list[str] = []
        self._settings = settings
        self._lock = threading.Lock()
        self._vectors: dict[int, Vectors] = {}
        self._embedder: OnDemand[Embedder] = OnDemand(
            settings.embedding_model,
            lambda name: load_embedder(name, threads),
            lambda error: self._warn(f"Passages are matched by keywords alone. {error}"),
        )
        self._reranker: OnDemand[PairClassifier] = OnDemand(
            settings.reranker,
            lambda name: load_classifier(name, threads),
            lambda error: self._warn(f"Passages are not reranked. {error}"),
        )

    def rank(
        self, query: str, excerpts: Sequence[Excerpt], top: int, embedded: int = _SHORTLIST
    ) -> list[tuple[Excerpt, float]]:
        """The `top` best excerpts, best first. Those with the best keywords are `embedded`."""
        if not excerpts or top < 1:
            return []
        texts = list(map(_with_trail, excerpts))
        keywords = KeywordTable([hashed_terms(text) for text in texts]).scores(query)
        shortlist = best_first(keywords, max(embedded, top))
        vectors = self.remembered([texts[row] for row in shortlist])
        scores = self.relevance(keywords[shortlist], self.similarity(query, vectors))
        scores = _in_their_places([excerpts[row] for row in shortlist], scores)
        return [(excerpts[shortlist[row]], float(scores[row])) for row in best_first(scores, top)]

    def rerank(
        self, query: str, ranked: Sequence[tuple[Excerpt, float]]
    ) -> list[tuple[Excerpt, float]]:
        """Order the leaders by the reranker's view and their own. Scores stay with the places."""
        leaders = [
            (excerpt, score) for excerpt, score in ranked[:_RERANKED] if score >= RELEVANT / 3
        ]
        texts = [_with_trail(excerpt) for excerpt, _ in leaders]
        with self._lock:
            if len(leaders) < 2 or (model := self._reranker_for([query, " ".join(texts)])) is None:
                return list(ranked)
            pairs = [(query, text) for text in texts]
            verdicts = model.logits(pairs)[:, 0]
        both = np.add(verdicts, [_log_odds(score) for _, score in leaders], dtype=np.float32)
        both -= _handicaps(excerpt for excerpt, _ in leaders)
        order = best_first(both, len(leaders))
        return [
            *((leaders[old][0], ranked[new][1]) for new, old in enumerate(order)),
            *ranked[len(leaders) :],
        ]

    def remembered(self, texts: Sequence[str]) -> Vectors | None:
        """Every step of a plan ranks the same sources, so each passage is embedded once."""
        known = self._vectors if len(self._vectors) < _REMEMBERED else {}
        if fresh := [text for text in dict.fromkeys(texts) if hash(text) not in known]:
            if (vectors := self.embed_passages(fresh)) is None:
                return None
            known = known | dict(zip(map(hash, fresh), vectors, strict=True))
        self._vectors = known
        return np.stack([known[hash(text)] for text in texts])

    def embed_passages(self, texts: Sequence[str]) -> Vectors | None:
        """A unit vector for each text, or None if there is no embedding model."""
        with self._lock:
            if (model := self._embedder.get()) is None:
                return None
            return model.of_passages(texts)

    def similarity(self, query: str, passages: Vectors | None) -> Scores | None:
        """The query's cosine with each passage, or None if there is no embedding model."""
        with self._lock:
            if passages is None or (model := self._embedder.get()) is None:
                return None
            vector = model.of_query(query)
        # Unlike `@`, this wakes no BLAS threads, which would spin while a model needs the cores.
        return np.asarray(np.einsum("ij,j->i", passages, vector), np.float32)

    def relevance(self, keywords: Scores, similarity: Scores | None) -> Scores:
        """Both signals as one. A passage whose similarity is NaN is judged by keywords alone."""
        by_keywords = np.where(keywords > 0, _logistic(8 * (keywords - 0.4)), 0)
        if similarity is None:
            return by_keywords.astype(np.float32)
        floor = self._settings.unrelated_similarity
        evidence = (similarity - floor) / (1 - floor) + _KEYWORD_WEIGHT * keywords
        combined = _logistic(9 * (evidence - 0.55))
        return np.where(np.isnan(similarity), by_keywords, combined).astype(np.float32)

    def settle(
        self, query: str, ranked: Sequence[tuple[_Item, float]], text_of: Callable[[_Item], str]
    ) -> list[tuple[_Item, float]]:
        """Let the reranker order the leaders, if they are close. Scores stay with the places."""
        leaders = [
            item
            for item, score in ranked[:CONTENDERS]
            if score >= RELEVANT and _log_odds(ranked[0][1]) - _log_odds(score) < _CLOSE_CALL
        ]
        texts = [text_of(item) for item in leaders]
        with self._lock:
            if len(leaders) < 2 or (model := self._reranker_for([query, *texts])) is None:
                return list(ranked)
            verdicts = model.logits([(query, text) for text in texts])[:, 0]
        order = best_first(verdicts, len(leaders))
        settled = [(leaders[old], ranked[new][1]) for new, old in enumerate(order)]
        return [*settled, *ranked[len(leaders) :]]

    def unload(self) -> None:
        """Free the models. They are loaded, or tried, again when next needed."""
        with self._lock:
            self._embedder.forget()
            self._reranker.forget()

    def _reranker_for(self, texts: Sequence[str]) -> PairClassifier | None:
        languages = self._settings.reranker_languages
        if self._embedder.get() is None or any(language_of(t) not in languages for t in texts):
            return None
        return self._reranker.get()

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def _in_their_places(excerpts: Sequence[Excerpt], scores: Scores) -> Scores:
    """Each is drawn towards the best under its heading, as a list's items seldom name a subject."""
    best: dict[tuple[str, str], float] = {}
    sections = [(excerpt.source, excerpt.trail or excerpt.heading) for excerpt in excerpts]
    own = np.array([_log_odds(float(score)) for score in scores])
    for section, log_odds in zip(sections, own, strict=True):
        best[section] = max(log_odds, best.get(section, log_odds))
    pull = _SECTION_WEIGHT * (np.array([best[section] for section in sections]) - own)
    has_heading = np.array([bool(excerpt.heading) for excerpt in excerpts])
    return np.where(
        scores > 0, _logistic(own + pull * has_heading - _handicaps(excerpts)), 0
    ).astype(np.float32)


def _handicaps(excerpts: Iterable[Excerpt]) -> NDArray[np.floating]:
    """Bare code is marked down: its names and comments match any query, and explain little."""
    return np.array([_BARE_CODE * excerpt.text.startswith("```") for excerpt in excerpts], float)


def _with_trail(excerpt: Excerpt) -> str:
    return f"{excerpt.trail or excerpt.heading}\n{excerpt.text}".strip()


def best_first(scores: Scores, count: int) -> list[int]:
    """The rows with the highest scores. Of equals, the earlier comes first."""
    return [int(row) for row in np.argsort(-scores, kind="stable")[:count]]


def _logistic(log_odds: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def _log_odds(probability: float) -> float:
    return float(np.log((probability + _MARGIN) / (1 - probability + _MARGIN)))
