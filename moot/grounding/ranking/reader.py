"""Telling a passage that answers a question from one that is only on its subject."""

import re
import threading
from collections.abc import Sequence

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.models.encoders import OnDemand, PairClassifier, load_classifier
from moot.text.language import language_of

_QUESTION = re.compile(r"[?？]|^(?:what|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)


class Reader:
    """A second opinion on the ranker, where chat models are too small. Threads may share it."""

    def __init__(self, settings: NotesSettings, threads: int) -> None:
        self.warnings: set[str] = set()
        self._languages = settings.reader_languages
        self._is_on = bool(settings.reader and settings.embedding_model)
        self._lock = threading.Lock()
        self._model: OnDemand[PairClassifier] = OnDemand(
            settings.reader,
            lambda name: load_classifier(name, threads),
            lambda error: self.warnings.add(
                f"Any passage on a question's subject may count as answering it. {error}"
            ),
        )

    def answering(self, question: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """Those that are not found to leave the question open."""
        left_open = self._leaving_open(question, excerpts)
        return [excerpt for excerpt in excerpts if excerpt not in left_open]

    def unload(self) -> None:
        with self._lock:
            self._model.forget()

    def _leaving_open(self, question: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        # The model knows questions only. Any passage on the subject helps with "Compare A and B."
        if not (self._is_on and _QUESTION.search(question) and self._knows(question)):
            return []
        known = [excerpt for excerpt in excerpts if self._knows(excerpt.text)]
        texts = [f"{excerpt.heading}: {excerpt.text}".removeprefix(": ") for excerpt in known]
        with self._lock:
            if not known or (model := self._model.get()) is None:
                return []
            log_odds = model.logits([(question, text) for text in texts])[:, 0]
        return [excerpt for excerpt, odds in zip(known, log_odds, strict=True) if odds < 0]

    def _knows(self, text: str) -> bool:
        return language_of(text) in self._languages
