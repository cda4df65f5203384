"""Telling a passage that answers a question from one that is only on its subject."""

import re
import threading
from collections.abc import Sequence

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.models.encoders import OnDemand, PairClassifier, load_classifier
from moot.text.language import language_of

_QUESTION = re.compile(r"[?？]|^(?:what|which|who|whom|whose|when|where|why|how)\b", re.IGNORECASE)
_MULTILINGUAL_BAR = -2
"""In log-odds. On German XQuAD the default model errs there as often one way as the other."""


class Reader:
    """A second opinion on the ranker. Threads may share it."""

    def __init__(self, settings: NotesSettings, threads: int) -> None:
        self.warnings: set[str] = set()
        self._settings = settings
        self._lock = threading.Lock()
        self._models: dict[str, OnDemand[PairClassifier]] = {
            name: OnDemand(
                name,
                lambda name: load_classifier(name, threads),
                lambda error: self.warnings.add(
                    f"Any passage on a question's subject may count as answering it. {error}"
                ),
            )
            for name in (settings.reader, settings.multilingual_reader)
        }

    def answering(self, question: str, excerpts: Sequence[Excerpt]) -> list[Excerpt]:
        """Those that are not found to leave the question open."""
        verdicts = self.verdicts(question, excerpts)
        return [excerpt for excerpt in excerpts if verdicts.get(excerpt, True)]

    def verdicts(self, question: str, excerpts: Sequence[Excerpt]) -> dict[Excerpt, bool]:
        """Whether each answers the question. One that no model can judge is left out."""
        settings = self._settings
        # The models know questions only. Any passage on the subject helps with "Compare A and B."
        if not (settings.reader and settings.embedding_model and _QUESTION.search(question)):
            return {}
        known = [e for e in excerpts if self._knows(question) and self._knows(e.text)]
        others = [excerpt for excerpt in excerpts if excerpt not in known]
        return {
            **self._judged(settings.reader, 0, question, known),
            **self._judged(settings.multilingual_reader, _MULTILINGUAL_BAR, question, others),
        }

    def unload(self) -> None:
        with self._lock:
            for model in self._models.values():
                model.forget()

    def _judged(
        self, name: str, bar: float, question: str, excerpts: Sequence[Excerpt]
    ) -> dict[Excerpt, bool]:
        texts = [f"{excerpt.heading}: {excerpt.text}".removeprefix(": ") for excerpt in excerpts]
        with self._lock:
            if not excerpts or (model := self._models[name].get()) is None:
                return {}
            log_odds = model.logits([(question, text) for text in texts])[:, 0]
        return {e: bool(odds >= bar) for e, odds in zip(excerpts, log_odds, strict=True)}

    def _knows(self, text: str) -> bool:
        return language_of(text) in self._settings.reader_languages
