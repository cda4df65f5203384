"""Checking whether a source supports the claim that cites it."""

from collections.abc import Sequence
from functools import lru_cache

from moot.evidence.checker_settings import CheckerSettings
from moot.evidence.conflicts import find_conflicts
from moot.evidence.entailment import EntailmentModel, Judgement
from moot.evidence.mismatches import find_mismatch
from moot.evidence.premise import choose_premise
from moot.evidence.records import Support


class Checker:
    """Loads its model when first needed."""

    def __init__(self, settings: CheckerSettings, threads: int) -> None:
        self._settings = settings
        self._threads = threads
        self._model: EntailmentModel | None = None

    def check(self, claim: str, source_text: str) -> Support:
        premise = choose_premise(claim, source_text)
        if reason := find_mismatch(claim, premise.quote, source_text):
            return Support(supported=False, score=0, quote=premise.quote, reason=reason)
        score = self._judge([(premise.text, claim)])[0].entailment
        supported = score >= self._settings.threshold
        reason = "" if supported else "the passage does not clearly say this"
        return Support(supported=supported, score=score, quote=premise.quote, reason=reason)

    def contradictions(self, claims: Sequence[tuple[str, str]]) -> list[tuple[int, int, float]]:
        """Which (seat, sentence) claims of different seats conflict: (index, index, score)."""
        return find_conflicts(claims, self._judge, self._settings.conflict_threshold)

    def unload(self) -> None:
        self._model = None

    def _judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        if not pairs:
            return []
        if self._model is None:
            self._model = EntailmentModel(self._settings.model, self._threads)
        return self._model.judge(pairs)


def check_claim(claim: str, source_text: str) -> Support:
    """Whether `source_text` supports `claim`."""
    return _checker(CheckerSettings()).check(claim, source_text)


@lru_cache(maxsize=1)
def _checker(settings: CheckerSettings) -> Checker:
    return Checker(settings, threads=2)
