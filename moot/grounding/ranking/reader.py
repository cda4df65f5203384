"""Telling a passage that answers a question from one that is only on its subject."""

import re
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.models.encoders import OnDemand, load_cross_encoder
from moot.text.language import language_of

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder

_QUESTION = re.compile(r"[?？]|^(?:what|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)


class Reader:
    """A second opinion on the ranker, where chat models are too small. Threads may share it."""

    def __init__(self, settings: NotesSettings, threads: int) -> None:
        self.warnings: set[str] = set()
        self._languages = settings.reader_languages
        self._is_on = bool(settings.reader and settings.embedding_model)
        self._lock = threading.Lock()
        self._model: OnDemand[CrossEncoder] = OnDemand(
            settings.reader,
            lambda name: load_cross_encoder(name, threads),
            lambda error: self.warnings.add(
                f"Any passage on a question's subject may count as answering it. {error}"
            ),
        )

    def answering(self, question: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """Those that are not found to leave the question open."""
        return [excerpt for excerpt in excerpts if not self._leaves_open(question, excerpt)]

    def unload(self) -> None:
        with self._lock:
            self._model.forget()

    def _leaves_open(self, question: str, excerpt: Excerpt) -> bool:
        # The model knows questions only. Any passage on the subject helps with "Compare A and B."
        if not (self._is_on and _QUESTION.search(question)):
            return False
        if any(language_of(text) not in self._languages for text in (question, excerpt.text)):
            return False
        with self._lock:
            if (model := self._model.get()) is None:
                return False
            text = f"{excerpt.heading}: {excerpt.text}".removeprefix(": ")
            (log_odds,) = model.predict([(question, text)], activation_fn=lambda x: x)
        return bool(log_odds < 0)
