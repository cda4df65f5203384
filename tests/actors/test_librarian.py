"""The ranking models are loaded once, unless memory is short."""

import pytest

from moot.grounding.gatherer import Gatherer
from tests.support.research import researching
from tests.support.rig import QUESTION, Rig


@pytest.mark.parametrize(("engine", "stay"), [({}, True), ({"max_loaded": 1}, False)])
def test_whether_turns_run_beside_the_ranking_models(home, monkeypatch, engine, stay):
    loaded, turns, do = set(), [], Gatherer.do
    plan = researching((QUESTION, "When was the harbour dredged?"))

    def doing(self, *arguments):
        loaded.add(self)
        return do(self, *arguments)

    def script(prompt):
        turns.append(bool(loaded))
        return plan(prompt)

    monkeypatch.setattr(Gatherer, "do", doing)
    monkeypatch.setattr(Gatherer, "unload", lambda self: loaded.discard(self))
    benches = {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}
    thread = Rig(home, script, engine=engine, benches=benches).ask(bench="trio", rounds=1)
    assert (thread.state, set(turns)) == ("ready", {stay})
