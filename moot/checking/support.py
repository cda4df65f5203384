"""Checking whether sources support the claim that cites them."""

import logging
import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

from moot.checking.comparison import Comparison, Finding, found
from moot.checking.entailment import EntailmentModel, Judgement
from moot.checking.parts import parts_of
from moot.checking.pieces import Material, Piece, Text
from moot.checking.scoring import WEIGHTS
from moot.checking.vocabulary import standardise
from moot.config.checker import CheckerSettings
from moot.config.notes import NotesSettings
from moot.config.settings import Settings, load_settings
from moot.errors import MootError
from moot.evidence.records import Support
from moot.grounding.ranking.ranker import Ranker
from moot.models.capacity import cores
from moot.models.memory import release_memory
from moot.paths import Places
from moot.text.language import language_of
from moot.text.words import coverage, shorten, words

_log = logging.getLogger(__name__)

# With a longer claim, the model's input would be cut short.
_LONGEST_CLAIM = 1000
_MOST_PARTS = 24
_SAME_WORDS = 0.6
"""A claim with this share of its words in the source is in the source's language."""
_REMEMBERED = 4096
_LIST_MARKER = re.compile(r"\A(?:[-*•]|\d{1,2}[.)]) +")


class _CannotCheckError(Exception):
    """With the reason, in words for the owner."""


class Checker:
    """Loads each model when first needed. Threads may share it."""

    def __init__(
        self, settings: CheckerSettings, threads: int, notes: NotesSettings | None = None
    ) -> None:
        """`notes` names the embedding model, which finds a claim's place in another language."""
        self.weights = WEIGHTS
        self._settings, self._threads = settings, threads
        self._page_model = settings.model_for_pages
        self._ranker = Ranker(notes or NotesSettings(), threads)
        self._lock = threading.Lock()
        self._models: dict[str, EntailmentModel] = {}
        # Seats repeat each other, and the editor repeats the seats.
        self._judge_one = lru_cache(_REMEMBERED)(lambda model, *pair: self._judge(model, [pair])[0])

    def check(self, claim: str, source_text: str) -> Support:
        # A caller's text may hold half a character, which no tokenizer takes.
        claim, source_text = (t.encode(errors="replace").decode() for t in (claim, source_text))
        return self.examine(claim, [Text(source_text)]).support

    def examine(self, claim: str, texts: Sequence[Text]) -> Finding:
        try:
            return self._examine(claim, texts)
        except _CannotCheckError as obstacle:
            material = Material(texts, "en")
            support = Support(
                supported=False, score=0, quote="", checked=False, reason=str(obstacle)
            )
            return found(material, material.bearing_on(claim)[:1], support)

    def unload(self) -> None:
        self._ranker.unload()
        with self._lock:
            if self._models:
                self._models.clear()
                release_memory()

    def _examine(self, claim: str, texts: Sequence[Text]) -> Finding:
        if not claim.strip():
            raise _CannotCheckError("the claim is empty")
        if not words(claim := _LIST_MARKER.sub("", claim.strip())):
            return Finding(Support(supported=False, score=0, quote="", reason="it says nothing"))
        language, source_language = _languages(claim, texts)
        for role, code in (("claim", language), ("passage", source_language)):
            if not self._model_for(code):
                reason = f"the checker does not know the language of the {role} ({code})"
                raise _CannotCheckError(reason)
        material, parts = Material(texts, source_language), parts_of(claim, language)
        if len(parts) > _MOST_PARTS or max(map(len, parts)) > _LONGEST_CLAIM:
            raise _CannotCheckError("the claim is too long to check")
        whole = self._try(claim, language, material) if len(claim) <= _LONGEST_CLAIM else None
        if whole and (whole.support.supported or not whole.assessment or len(parts) == 1):
            return whole
        by_part = {part: self._try(part, language, material) for part in parts}
        return _of_parts(material, whole, by_part)

    def _try(self, claim: str, language: str, material: Material) -> Finding:
        model = self._model_for(language, material.language)
        is_page = model == self._settings.model and not material.is_short
        judge = self._judge_page if is_page else partial(self._judge_one, model)
        order = self._order(claim, language, material)
        comparison = Comparison(claim, language, material, order, judge, self.weights)
        return comparison.run(self._settings.threshold)

    def _judge_page(self, premise: str, claim: str) -> Judgement:
        if self._page_model:
            try:
                return self._judge_one(self._page_model, premise, claim)
            except MootError as error:
                _log.warning("Long sources are judged by the smaller model. %s", error)
                self._page_model = ""
        return self._judge_one(self._settings.model, premise, claim)

    def _order(self, claim: str, language: str, material: Material) -> list[Piece]:
        if language != material.language and material.pieces:
            vectors = self._ranker.remembered(list(map(material.words, material.pieces)))
            if (similarities := self._ranker.similarity(claim, vectors)) is not None:
                return material.likest(similarities.tolist())
            if not material.is_short:
                raise _CannotCheckError(
                    "a long source in another language needs notes.embedding_model"
                )
        return material.bearing_on(standardise(claim, language))

    def _model_for(self, *languages: str) -> str:
        """Empty if none knows them all."""
        settings = self._settings
        if settings.languages and not set(languages) <= set(settings.languages):
            return settings.multilingual_model
        return settings.model if settings.languages else ""

    def _judge(self, model: str, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        if not pairs:
            return []
        with self._lock:
            if model not in self._models:
                self._models[model] = EntailmentModel(model, self._threads)
            return self._models[model].judge(pairs)


def check_claim(claim: str, source_text: str) -> Support:
    """Whether `source_text` supports `claim`, by the checker that the owner's config names."""
    return checker_for(load_settings(Places.from_environment())).check(claim, source_text)


def checker_for(settings: Settings) -> Checker:
    """For use outside a thread. While the settings stay the same, it keeps its models."""
    return _checker(settings.checker, settings.engine.threads or cores(), settings.notes)


_checker = lru_cache(maxsize=1)(Checker)


def _languages(claim: str, texts: Sequence[Text]) -> tuple[str, str]:
    """Of the claim and of the source. A few words around a foreign name can look foreign."""
    source = "\n".join(text.body for text in texts)
    language = language_of(claim)
    if not words(source):
        return language, language
    # The top of a page is often its menus.
    source_language = language_of(source[max(len(source) // 2 - 1000, 0) :])
    if language != source_language and coverage(claim, source) >= _SAME_WORDS:
        material = Material(texts, language)
        near = " ".join(map(material.words, material.bearing_on(claim)))
        language = source_language = language_of(near)
    return language, source_language


def _of_parts(material: Material, whole: Finding | None, by_part: dict[str, Finding]) -> Finding:
    """A model loses its way in a long claim, so one that failed whole may still pass in parts."""
    lacking = [part for part, finding in by_part.items() if not finding.support.supported]
    pieces = list(dict.fromkeys(piece for finding in by_part.values() for piece in finding.pieces))
    weakest = min(by_part, key=lambda part: by_part[part].support.score)
    support = by_part[weakest].support
    if whole and (len(lacking) == len(by_part) or (not lacking and whole.is_disputed)):
        return whole
    if lacking:
        reason = f"“{shorten(weakest, 120).rstrip('.')}” lacks support: {support.reason}"
        support = support.but(reason=reason)
    derived = tuple(working for finding in by_part.values() for working in finding.support.derived)
    finding = found(material, pieces, support.but(derived=derived))
    return replace(finding, assessment=whole.assessment if whole else None)
