"""`/plan add`, `/plan drop` and `/source`, at whatever moment they come."""

import pytest

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.outcomes import outcome_of
from moot.deliberation.replanning import MAX_SOURCES
from tests.support.scripted import grading, plan, scripted
from tests.support.table import FACT, GROUNDS, URL, Table, findings, library, source

TIDES = "Tides reach 3 metres."
CHAIN = scripted(planner=plan("Which harbour?", "How deep is #1?", "Is the harbour dredged?"))


def read_source(table, text=TIDES):
    found = findings((source("tides", "file", "/tides.md"), text))
    table.send(events.SourceRead, key=table.job("source").key, findings=found)


def test_nothing_is_added_to_a_plan_that_is_still_being_made():
    table = Table(None).run_to_turn("plan")
    assert "still being made" in table.tell(events.StepAdded, question="Tides?")
    assert "no Q1" in table.tell(events.StepsDropped, ids=("Q1",))
    assert len(table.prepare().thread.plan.steps) == 1


def test_a_step_added_mid_round_is_researched_before_the_turns_that_have_not_begun():
    table = Table(search=library(tides=TIDES), rounds=1)
    table.send(events.TurnStarted, key=table.key("Analyst"))

    assert "Added as Q2" in table.tell(events.StepAdded, question="How high are the tides?")

    running, search = wanted_jobs(table.thread)
    assert running.subject == table.turn("Analyst").id
    assert table.thread.action(search.subject).step == "Q2"
    assert TIDES in table.prepare().prompt("Explorer")
    assert effects.Show(what="step", ids=("Q2",)) in table.effects
    assert "How high are the tides?" in table.run_to("Editor").prompt("Editor")


def test_a_step_added_to_a_finished_draft_leaves_the_draft_alone():
    table = Table(search=library(tides=TIDES), rounds=1).run()
    before = table.thread.conclusion, table.thread.gate
    assert "stays as it is" in table.tell(events.StepAdded, question="How high are the tides?")

    thread = table.run().thread
    assert (thread.state, thread.conclusion, thread.gate) == ("ready", *before)
    assert thread.plan.steps[1].findings


@pytest.mark.parametrize("stage", ["search", "read"])
def test_dropping_a_step_stops_its_work_and_takes_what_waits_for_it_along(stage):
    table = Table(None, script=CHAIN).run_to_job("act")
    if stage == "read":
        table.run_to_turn("read")

    assert "with that Q2" in table.tell(events.StepsDropped, ids=("Q1",))

    assert not any(turn.task == "read" for turn in table.thread.turns)
    assert {a.step for a in table.thread.evidence.actions if a.status == "due"} <= {None, "Q3"}
    assert [step.id for step in table.run().thread.steps] == ["Q3"]


def test_one_unknown_id_drops_nothing():
    table = Table(script=CHAIN)
    assert "no Q7" in table.tell(events.StepsDropped, ids=("Q1", "Q7"))
    assert len(table.thread.steps) == 3


def test_a_requirement_that_the_owner_dropped_is_not_held_against_the_editor():
    steps = plan("How deep?", {"question": "Who owns it?", "ask": 2}, asks=("Depth", "Owner"))
    script = scripted(planner=steps, grader=grading("answered", "missing"))
    table = Table(None, None, "How deep is the harbour? Who owns it now?", script, rounds=1)
    table.run_to_job("act").tell(events.StepsDropped, ids=("Q2",))

    thread = table.run().thread
    assert [r.outcome for r in thread.gate.requirements] == ["answered", "not researched"]
    assert thread.closing.sent_back == ()


def test_a_source_added_while_planning_is_among_the_first_passages():
    table = Table(None).run_to_turn("plan")
    table.tell(events.SourceAdded, source="/tides.md")
    table.write("Editor")
    read_source(table)

    assert TIDES in table.prepare().prompt("Analyst")


@pytest.mark.parametrize("solo", [False, True])
def test_a_new_source_can_answer_what_was_not_found(solo):
    table = Table(findings(), {"solo": solo}, search=library(), rounds=1).run()
    assert outcome_of(table.thread, table.thread.steps[0]) == ("inconclusive", None)

    assert "stays as it is" in table.tell(events.SourceAdded, source="/tides.md")
    read_source(table, FACT)
    table.tell(events.RoundRequested, brief="Use it.")

    assert outcome_of(table.run().thread, table.thread.steps[0]) == ("answered", FACT)


def test_a_source_that_cannot_be_read_is_announced_and_can_be_added_again():
    table = Table(hold=True, rounds=1).run()
    table.tell(events.SourceAdded, source="/tides.md")
    assert "already" in table.tell(events.SourceAdded, source="/tides.md")
    table.send(events.JobFailed, key=table.job("source").key, reason="It is locked.")
    assert (table.thread.state, table.said()[-1].text) == ("held", "It is locked.")

    assert "being read" in table.tell(events.SourceAdded, source="/tides.md")
    read_source(table)
    assert "already" in table.tell(events.SourceAdded, source="/tides.md")


def test_sources_are_capped():
    sources = tuple(f"{URL}/{number}" for number in range(MAX_SOURCES))
    assert "the limit" in Table(GROUNDS, sources=sources).tell(events.SourceAdded, source="/a.md")


def test_the_editor_waits_for_research_that_is_under_way():
    table = Table(search=library(tides=TIDES), hold=True, rounds=1).run()
    table.tell(events.StepAdded, question="How high are the tides?")
    assert "once the research" in table.tell(events.ConcludeRequested)
    assert TIDES in table.run_to("Editor").prompt("Editor")


def test_a_cancelled_thread_shows_no_step_as_under_way():
    table = Table(None, script=CHAIN).run_to_turn("read")
    table.tell(events.CancelRequested)
    assert {step.status for step in table.thread.plan.steps} == {"skipped"}
