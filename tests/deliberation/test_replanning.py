"""`/plan add`, `/plan drop` and `/source`, at whatever moment they come."""

import pytest

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.outcomes import outcome_of
from moot.deliberation.replanning import MAX_SOURCES
from tests.support.table import FACT, GROUNDS, URL, Table, findings, library, scripted, source

TIDES = "Tides reach 3 metres."
CHAIN = scripted(planner="1. Which harbour?\n2. How deep is #1?\n3. Is the harbour dredged?")


def read_source(table, text=TIDES):
    found = findings((source("tides", "file", "/tides.md"), text))
    by_step = tuple((step.id, found.excerpts) for step in table.thread.steps)
    table.send(events.SourceRead, key=table.job("source").key, findings=found, by_step=by_step)


def test_nothing_is_added_to_a_plan_that_is_still_being_made():
    table = Table(None).run_to_turn("plan")
    assert "still being made" in table.tell(events.StepAdded, question="Tides?")
    assert "no Q1" in table.tell(events.StepsDropped, ids=("Q1",))
    assert len(table.prepare().thread.plan) == 1


def test_a_step_added_mid_round_is_researched_before_the_turns_that_have_not_begun():
    table = Table(search=library(tides=TIDES), rounds=1)
    table.send(events.TurnStarted, key=table.key("Analyst"))

    assert "Added as Q2" in table.tell(events.StepAdded, question="How high are the tides?")

    assert [job.subject for job in wanted_jobs(table.thread)] == [table.turn("Analyst").id, "Q2"]
    assert TIDES in table.prepare().prompt("Explorer")
    assert effects.Show(what="step", step="Q2") in table.effects
    assert "How high are the tides?" in table.run_to("Editor").prompt("Editor")


def test_a_step_added_to_a_finished_draft_leaves_the_draft_alone():
    table = Table(search=library(tides=TIDES), rounds=1).run()
    before = table.thread.conclusion, table.thread.gate
    assert "stays as it is" in table.tell(events.StepAdded, question="How high are the tides?")

    thread = table.run().thread
    assert (thread.state, thread.conclusion, thread.gate) == ("ready", *before)
    assert thread.plan[1].findings and outcome_of(thread, thread.plan[1])[0] == "inconclusive"


@pytest.mark.parametrize("stage", ["search", "read"])
def test_dropping_a_step_stops_its_work_and_takes_what_waits_for_it_along(stage):
    table = Table(None, script=CHAIN).run_to_job("search")
    if stage == "read":
        table.run_to_turn("read")

    assert "with that Q2" in table.tell(events.StepsDropped, ids=("Q1",))

    assert [job.subject for job in wanted_jobs(table.thread)] == ["Q3"]
    assert [step.id for step in table.run().thread.steps] == ["Q3"]


def test_one_unknown_id_drops_nothing():
    table = Table(script=CHAIN)
    assert "no Q7" in table.tell(events.StepsDropped, ids=("Q1", "Q7"))
    assert len(table.thread.steps) == 3


def test_a_requirement_that_the_owner_dropped_is_not_held_against_the_editor():
    plan = "1. How deep is the harbour?"
    script = scripted(planner=plan, grader="R1: yes\nR2: no")
    table = Table(None, None, "How deep is the harbour? Who owns it now?", script, rounds=1)
    table.run_to_job("search").tell(events.StepsDropped, ids=("Q2",))

    thread = table.run().thread
    assert [r.outcome for r in thread.gate.requirements] == ["answered", "not researched"]
    assert thread.sent_back == []


def test_a_source_added_while_planning_is_among_the_first_passages():
    table = Table(None).run_to_turn("plan")
    table.tell(events.SourceAdded, source="/tides.md")
    table.write("Editor")
    read_source(table)

    thread = table.prepare().thread
    assert TIDES in table.prompt("Analyst")
    assert TIDES in [thread.passage(handle).text for handle in thread.plan[0].passages]


@pytest.mark.parametrize("tuning", [{}, {"guided": True}, {"solo": True}])
def test_a_new_source_has_what_was_not_found_searched_for_again(tuning):
    table = Table(findings(), tuning, search=library(), hold=True, rounds=1).run()
    assert outcome_of(table.thread, table.thread.plan[0]) == ("inconclusive", None)
    table.thread.research_seconds = 3600

    table.tell(events.SourceAdded, source="/tides.md")
    read_source(table, FACT)
    found = findings((table.thread.source("tides"), FACT))
    table.search = lambda _: found.but(likely=found.excerpts)

    assert outcome_of(table.run().thread, table.thread.plan[0]) == ("answered", FACT)
    table.tell(events.ConcludeRequested)
    assert table.run().thread.gate.requirements[0].outcome == "answered"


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
    assert {step.status for step in table.thread.plan} == {"skipped"}
