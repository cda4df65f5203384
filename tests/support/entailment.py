"""A stand-in for the entailment model."""

from moot.checking.entailment import Judgement
from moot.checking.support import Checker, _checker
from moot.text.words import coverage


def judge_by_words(monkeypatch):
    """A claim follows if the premise has nearly all its words. Returns the calls, as they come."""
    calls = []

    def judge(self, model, pairs):
        calls.extend((model, *pair) for pair in pairs)
        shares = (coverage(claim, premise) for premise, claim in pairs)
        return [Judgement(0.99 if share > 0.85 else 0.001, 0.001) for share in shares]

    monkeypatch.setattr(Checker, "_judge", judge)
    _checker.cache_clear()
    return calls
