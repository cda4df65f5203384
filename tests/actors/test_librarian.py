"""The ranking models are in memory only while searching is still to come."""

import pytest

from moot.grounding.gatherer import Gatherer
from tests.support.research import researching
from tests.support.rig import QUESTION, Rig
from tests.support.scripted import speaker


@pytest.mark.parametrize(
    ("bench", "engine", "beside"),
    [
        ("quick", {}, ["planner", "reader"]),
        ("trio", {}, ["planner", "reader", "reader"]),
        ("trio", {"max_loaded": 1}, []),
    ],
)
def test_the_turns_that_run_beside_the_ranking_models(home, monkeypatch, bench, engine, beside):
    loaded, turns, do = set(), [], Gatherer.do
    plan = researching((QUESTION, "When was the harbour dredged?"))

    def doing(self, *arguments):
        loaded.add(self)
        return do(self, *arguments)

    def script(prompt):
        turns.extend(speaker(prompt) for _ in loaded)
        return plan(prompt)

    monkeypatch.setattr(Gatherer, "do", doing)
    monkeypatch.setattr(Gatherer, "unload", lambda self: loaded.discard(self))
    benches = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
    thread = Rig(home, script, engine=engine, benches=benches).ask(bench=bench, rounds=1)
    assert (thread.state, turns) == ("ready", beside)
