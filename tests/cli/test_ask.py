"""`moot ask --follow`, with the rig's supervisor in the place of Ray."""

import json

import pytest
from typer.testing import CliRunner

from moot.cli.main import app
from moot.client.session import Session
from moot.errors import UsageError
from tests.support.rig import FACT, QUESTION, Rig
from tests.support.scripted import plan, scripted

MEANING = "When was the harbour at Port Alder dredged?"


@pytest.fixture
def rig(home, monkeypatch):
    plans = iter([plan(QUESTION), plan(MEANING)])
    rig = Rig(home, scripted(planner=lambda _: next(plans)))
    monkeypatch.setattr(Session, "fetch_models", lambda *_: None)
    monkeypatch.setattr(Session, "keep_going", lambda _: rig.run())
    return rig


def follow(earlier):
    return CliRunner().invoke(app, ["ask", "and when?", "--follow", earlier, "--no-web", "--json"])


def test_a_follow_up_knows_the_earlier_question_answer_sources_and_bench(rig):
    first = rig.ask(bench="quick")
    result = follow(first.id[:4])
    thread = json.loads(result.stdout)
    assert (result.exit_code, thread["follows"], thread["bench"]) == (0, first.id, "quick")
    assert (thread["question"], thread["plan"][0]["question"]) == ("and when?", MEANING)
    assert thread["conclusion"]["citations"][0]["source"] == first.conclusion.citations[0].source
    assert QUESTION in rig.loader.prompts("planner")[1] and FACT in rig.loader.prompts("planner")[1]


def test_only_a_concluded_thread_can_be_followed_up(rig):
    for earlier, cause in ((rig.open(), "no finished conclusion"), ("zz", "no thread 'zz'")):
        error = follow(earlier).exception
        assert isinstance(error, UsageError) and cause in str(error)
