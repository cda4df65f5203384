"""A stand-in for the entailment model."""

from moot.checking.entailment import Judgement
from moot.checking.support import Checker, _checker
from moot.tasks.trial import trial
from moot.text.words import coverage
from tests.support.scripted import judging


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


def sound_judge(rule=lambda _: "stated"):
    """A scripted model that is right in the judge's trial, and otherwise follows `rule`."""
    holds = {s.text: trial().holds[s.id] for case in trial().cases for s in case.sentences}

    def ruling(line):
        text = line.rpartition(" [")[0]
        return ("unsupported", "stated")[holds[text]] if text in holds else rule(text)

    return judging(ruling)
