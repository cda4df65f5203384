"""A bench of one seat."""

import pytest

from moot.deliberation import events
from tests.support.scripted import passages, plan, scripted, speaker
from tests.support.table import FACT, Table, findings, library, many_passages

SOLO = {"solo": True}


def test_one_seat_plans_answers_and_is_gated_with_no_discussion():
    table = Table(tuning=SOLO).run()
    thread = table.thread
    assert [(post.seat, post.claims[0].text) for post in thread.posts] == [("Editor", FACT)]
    assert (thread.state, thread.gate.requirements[0].outcome) == ("ready", "answered")
    assert list(map(speaker, table.prompts)) == ["planner", "Editor", "grader"]
    assert [usage.attempts for usage in thread.usages] == [1, 1, 1]


@pytest.mark.parametrize(
    ("steps", "actions", "shown"), [(1, 5, 3), (2, 5, 4), (4, 5, 6), (9, 5, 6), (1, 0, 8)]
)
def test_it_is_first_shown_what_its_plan_calls_for_or_all_if_it_cannot_look(steps, actions, shown):
    script = scripted(planner=plan(*(f"How deep is berth {n}?" for n in range(steps))))
    tuning = SOLO | {"actions": actions}
    table = Table(many_passages(12, 1000), tuning, script=script).run_to("Editor")
    assert len(passages(table.prompt("Editor"))) == shown


def test_what_it_found_it_must_cite():
    table = Table(tuning=SOLO).run_to("Editor")
    table.write("Editor", "Deep enough.")
    assert table.turn("Editor").refusal == "it cited no passage"


def test_with_no_source_it_answers_by_hypothesis():
    thread = Table(findings(), SOLO).run().thread
    assert {claim.mark for claim in thread.conclusion.claims} == {"hypothesis"}
    assert thread.gate.requirements[0].outcome == "not researched"


def test_it_does_not_conclude_before_its_research_is_done():
    table = Table(None, SOLO).run_to_job("act")
    assert "nothing to conclude from" in table.tell(events.ConcludeRequested)


def test_an_extra_round_is_more_research_whenever_it_is_asked_for():
    search = library(harbour=FACT, tides="Tides are high.", pilots="Pilots board at sea.")
    table = Table(None, SOLO, search=search, hold=True)
    assert "Queued" in table.tell(events.RoundRequested, brief="Mind the tides.")
    assert table.run().thread.state == "ready"  # a lone seat never holds
    assert "open again" in table.run().tell(events.RoundRequested, brief="And the pilots?")

    prompt = table.run_to("Editor").prompt("Editor")
    assert "Tides are high." in prompt and "Pilots board at sea." in prompt
    assert table.run().thread.state == "ready"


def test_a_rejected_claim_is_its_own_lesson():
    table = Table(tuning=SOLO).run()
    table.send(events.ClaimsRequested)
    assert "lesson for Editor" in table.tell(events.Decided, verdicts=((1, False),))


def test_a_lone_seat_that_twice_cites_nothing_ends_inconclusive_and_keeps_its_research():
    thread = Table(tuning={"solo": True}, script=scripted(Editor="Ships fit in.")).run().thread
    assert (thread.state, thread.conclusion.claims[0].mark) == ("ready", "inference")
    assert thread.gate.requirements[0].outcome == "inconclusive"
