"""A cross-encoder's view of whether one text follows from another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from moot.errors import UsageError
from moot.models.encoders import load_classifier
from moot.models.memory import trim_heap

_MOST_TOKENS = 512
_ENTAILMENT_LABELS = {"entailment", "entailed", "supported", "supports", "consistent"}
_CONTRADICTION_LABELS = {"contradiction", "contradicted", "refutes", "refuted"}


@dataclass(frozen=True)
class Judgement:
    entailment: float
    contradiction: float
    """Always 0 from a model that cannot tell contradiction from silence."""


@dataclass(frozen=True)
class Labels:
    """Which of a model's outputs means what."""

    entailment: int
    contradiction: int | None = None

    @classmethod
    def of(cls, model: str, id2label: Mapping[int, str]) -> "Labels":
        names = {name.lower(): index for index, name in id2label.items()}
        entailment = next((names[name] for name in names if name in _ENTAILMENT_LABELS), None)
        contradiction = next((names[name] for name in names if name in _CONTRADICTION_LABELS), None)
        if entailment is not None:
            return cls(entailment, contradiction)
        if len(names) <= 2:
            # Fact checkers with unnamed labels, such as MiniCheck, put "supported" last.
            return cls(len(names) - 1)
        raise UsageError(
            f'The checker model {model} has no "entailment" label (it has {", ".join(names)}). '
            "Set checker.model to a natural language inference or fact-checking model."
        )

    def read(self, logits: Sequence[float]) -> Judgement:
        # A single output is the log-odds of support.
        scores = np.array([*logits, 0.0] if len(logits) == 1 else logits)
        shares = np.exp(scores - np.logaddexp.reduce(scores))
        against = 0.0 if self.contradiction is None else float(shares[self.contradiction])
        return Judgement(float(shares[self.entailment]), against)


class EntailmentModel:
    def __init__(self, name: str, threads: int) -> None:
        self._encoder = load_classifier(name, threads, _MOST_TOKENS)
        self._labels = Labels.of(name, self._encoder.labels)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        """One judgement for each (premise, claim)."""
        logits = self._encoder.logits(pairs)
        trim_heap()
        return [self._labels.read(row) for row in logits.tolist()]
