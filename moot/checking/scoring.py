"""Turning the model's view and the words in common into one score."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from moot.checking.entailment import Judgement

_SURE = 0.9
RESTATES = 0.7
_ON_THE_SUBJECT = 1 / 3
_LEAST_PROBABILITY = 1e-6


class Signals(NamedTuple):
    """The inputs of the score for a long source, or their weights."""

    entailment: float
    """Its log-odds for every ten words: the longer a claim, the less the model's doubt means."""
    contradiction: float
    missing_words: float
    missing_name: float
    constant: float = 1


# A logistic regression in which a false flag costs twice a miss: benchmarks/support.py fits it.
WEIGHTS = Signals(
    entailment=0.36, contradiction=-1.32, missing_words=-1.3, missing_name=-0.88, constant=2.41
)


@dataclass(frozen=True)
class Assessment:
    """All that is known about one claim and some sentences of its source."""

    judgement: Judgement
    by_model_alone: bool
    """The source is short, or its words cannot be compared with the claim's."""
    words: int = 1
    """In the claim."""
    missing_words: float = 0
    """The weight of the claim's words that the best sentences lack, over the root of the total."""
    missing_names: tuple[str, ...] = ()
    """Those that the whole source lacks."""
    restated: float = 0
    """The share of the claim's content words that are in the closest sentence."""
    mentioned: float = 1
    """The share of them that are anywhere in the source."""

    @property
    def signals(self) -> Signals:
        share = min(max(self.judgement.entailment, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
        entailment = math.log(share / (1 - share)) * 10 / self.words
        return Signals(
            entailment, self.judgement.contradiction, self.missing_words, bool(self.missing_names)
        )

    @property
    def is_denied(self) -> bool:
        is_about_the_same = self.by_model_alone or self.restated >= RESTATES
        return self.judgement.contradiction >= _SURE and is_about_the_same

    @property
    def _is_a_guess(self) -> bool:
        """The model half believes a denial of anything on which the passage is silent."""
        return self.judgement.entailment < _SURE and self.mentioned < _ON_THE_SUBJECT

    def score(self, weights: Signals) -> float:
        # The model is reliable on a passage. On sentences torn from a page it doubts too much,
        # so there its view is weighed against how much of the claim they mention.
        if self.by_model_alone and self._is_a_guess:
            return self.judgement.entailment * self.mentioned
        if self.by_model_alone or self.is_denied:
            return self.judgement.entailment
        log_odds = sum(w * signal for w, signal in zip(weights, self.signals, strict=True))
        return (1 + math.tanh(log_odds / 2)) / 2

    @property
    def doubt(self) -> str:
        """The best explanation of a low score."""
        if self.missing_names:
            return f"the passage does not mention {', '.join(self.missing_names[:3])}"
        if self.is_denied:
            return "the passage seems to say something different"
        return "the passage does not seem to say all of this"
