"""Checking whether a source supports the claim that cites it."""

import math
import threading
from collections.abc import Sequence
from functools import lru_cache

from moot.checking.conflicts import find_conflicts
from moot.checking.entailment import EntailmentModel, Judgement
from moot.checking.mismatches import find_mismatch, unmentioned_names
from moot.checking.premise import Premise, choose_premise, keys
from moot.checking.scoring import Assessment
from moot.checking.spelling import standardise
from moot.config.checker import CheckerSettings
from moot.config.settings import load_settings
from moot.evidence.records import Support
from moot.models.memory import release_memory
from moot.paths import Places
from moot.text.language import language_of
from moot.text.words import coverage, words

# With a longer claim, the model's input would be cut short.
_LONGEST_CLAIM = 1000
_THREADS_WHEN_ALONE = 2


class Checker:
    """Loads its model when first needed. Threads may share it."""

    def __init__(self, settings: CheckerSettings, threads: int) -> None:
        self._settings = settings
        self._threads = threads
        self._lock = threading.Lock()
        self._model: EntailmentModel | None = None

    def check(self, claim: str, source_text: str) -> Support:
        return self.examine(claim, source_text)[0]

    def examine(self, claim: str, source_text: str) -> tuple[Support, Assessment | None]:
        """The verdict and, unless rules alone settled it, what its score was made from."""
        premise = choose_premise(claim, source_text)
        quote = premise.quote
        if obstacle := self._obstacle(claim, premise.text or source_text):
            unchecked = Support(
                supported=False, score=0, quote=quote, checked=False, reason=obstacle
            )
            return unchecked, None
        if _bare(claim) == _bare(quote):
            return Support(supported=True, score=1, quote=quote), None
        claim, source_text = standardise(claim), standardise(source_text)
        reason = find_mismatch(claim, standardise(quote), source_text)
        if reason or not quote:
            reason = reason or "the source says nothing about this"
            return Support(supported=False, score=0, quote=quote, reason=reason), None
        assessment = self._assessment(claim, premise, source_text)
        score = assessment.score()
        supported = score >= self._settings.threshold
        reason = "" if supported else assessment.doubt
        return Support(supported=supported, score=score, quote=quote, reason=reason), assessment

    def contradictions(self, claims: Sequence[tuple[str, str]]) -> list[tuple[int, int, float]]:
        """Which (seat, sentence) claims of different seats conflict: (index, index, score)."""
        readable = [
            (seat, "" if self._obstacle(sentence) else standardise(sentence))
            for seat, sentence in claims
        ]
        return find_conflicts(readable, self._judge, self._settings.conflict_threshold)

    def unload(self) -> None:
        with self._lock:
            if self._model:
                self._model = None
                release_memory()

    def _obstacle(self, claim: str, source_text: str = "") -> str | None:
        """Why no verdict can be given, if so."""
        if not words(claim):
            return "the claim is empty"
        if len(claim) > _LONGEST_CLAIM:
            return "the claim is too long to check in one piece"
        for role, text in (("claim", claim), ("passage", source_text)):
            if words(text) and (language := language_of(text)) not in self._settings.languages:
                return f"the checker does not know the language of the {role} ({language})"
        return None

    def _assessment(self, claim: str, premise: Premise, source_text: str) -> Assessment:
        extract, wanted = standardise(premise.text), keys(claim)
        # A word that is on the page but not in the extract counts as half missing.
        missing = (len(wanted - keys(extract)) + len(wanted - keys(source_text))) / 2
        return Assessment(
            judgement=self._judge([(extract, claim)])[0],
            whole=premise.whole,
            missing_words=missing / math.sqrt(len(wanted) or 1),
            missing_names=tuple(unmentioned_names(claim, source_text)),
            restated=coverage(claim, standardise(premise.quote)),
        )

    def _judge(self, pairs: Sequence[tuple[str, str]]) -> list[Judgement]:
        if not pairs:
            return []
        with self._lock:
            if self._model is None:
                self._model = EntailmentModel(self._settings.model, self._threads)
            return self._model.judge(pairs)


def check_claim(claim: str, source_text: str) -> Support:
    """Whether `source_text` supports `claim`, by the checker that the owner's config names."""
    settings = load_settings(Places.from_environment())
    return _checker(settings.checker).check(claim, source_text)


@lru_cache(maxsize=1)
def _checker(settings: CheckerSettings) -> Checker:
    return Checker(settings, threads=_THREADS_WHEN_ALONE)


def _bare(sentence: str) -> list[str]:
    return sentence.casefold().strip().rstrip(".").split()
