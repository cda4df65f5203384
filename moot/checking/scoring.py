"""Turning what the model and the rules found into one score."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from moot.checking.entailment import Judgement

_SURE = 0.9
_RESTATES = 0.7
_LEAST_PROBABILITY = 1e-6


class Signals(NamedTuple):
    """The inputs of the score for a long source, or their weights."""

    entailment_log_odds: float
    missing_words: float
    missing_name: float
    constant: float = 1


# Logistic regression on WiCE with both classes weighted equally: benchmarks/support.py fits it.
WEIGHTS = Signals(entailment_log_odds=0.17, missing_words=-1.1, missing_name=-1.1, constant=1.53)


@dataclass(frozen=True)
class Assessment:
    """All that is known about one claim and its source."""

    judgement: Judgement
    whole: bool
    """The model read all of the source, not an extract."""
    missing_words: float
    """The claim's content words that the source lacks, over the root of their total."""
    missing_names: tuple[str, ...]
    restated: float
    """The share of the claim's content words that are in the closest sentence."""

    @property
    def signals(self) -> Signals:
        share = min(max(self.judgement.entailment, _LEAST_PROBABILITY), 1 - _LEAST_PROBABILITY)
        return Signals(math.log(share / (1 - share)), self.missing_words, bool(self.missing_names))

    @property
    def contradicted(self) -> bool:
        return self.judgement.contradiction >= _SURE and (self.whole or self.restated >= _RESTATES)

    def score(self, weights: Signals = WEIGHTS) -> float:
        # The model is reliable on a passage. On sentences torn from a page it doubts too much,
        # so there its view is weighed against how much of the claim the page mentions.
        if self.whole or self.contradicted:
            return self.judgement.entailment
        log_odds = sum(w * signal for w, signal in zip(weights, self.signals, strict=True))
        return (1 + math.tanh(log_odds / 2)) / 2

    @property
    def doubt(self) -> str:
        """The best explanation of a low score."""
        if self.missing_names:
            return f"the passage does not mention {', '.join(self.missing_names[:3])}"
        if self.contradicted:
            return "the passage seems to say something different"
        return "the passage does not seem to say all of this"
