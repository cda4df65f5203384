"""The plan, and the first searches that code makes for it."""

import re

import pytest

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.outcomes import outcome_of
from tests.support.scripted import first_passage, passages, plan, scripted, sensible
from tests.support.table import FACT, GROUNDS, Table, findings, library, many_passages

QUESTION = "Which river runs by the town where that painter was born?"
CHAIN = plan("Who painted Dusk?", "Where was #1 born?", "Which river runs by #2?")
PAGES = library(
    painter=FACT,
    dusk="Dusk is by Ada Vance.",
    vance="Vance comes from Ely.",
    ely="The Ouse passes Ely.",
)
NO_GROUNDS = findings()
ANSWERS = {"Dusk is by": "Ada Vance", "Vance comes": "Ely", "The Ouse": "The Ouse"}


def short_answer(prompt):
    handle, sentence = first_passage(prompt)
    (answer,) = [answer for start, answer in ANSWERS.items() if sentence.startswith(start)]
    return {"passage": handle, "quote": sentence, "answer": answer}


def chain(reader=short_answer, grounds=NO_GROUNDS, tuning=None, search=PAGES):
    script = scripted(planner=CHAIN, reader=reader)
    return Table(grounds, tuning, QUESTION, script, search, rounds=1)


def statuses(table):
    return [step.status for step in table.thread.steps]


def first_shown(table):
    return list(passages(table.prompt("Analyst")).values())


def test_each_answer_is_put_into_the_step_that_waits_for_it():
    table = chain()

    hops = ["Who painted Dusk?", "Where was Ada Vance born?", "Which river runs by Ely?"]
    assert table.queries == [QUESTION, *hops]
    assert outcome_of(table.thread, table.thread.steps[1]) == ("answered", "Ely")
    assert [c.quote for c in table.thread.steps[1].citations] == ["Vance comes from Ely."]
    assert len(table.prompts_of("reader")) == 2, "no step waits for the last one"
    assert effects.Show(what="plan") in table.effects


def test_seats_first_see_what_answered_and_the_whole_questions_own_passages_too():
    hops = ["Dusk is by Ada Vance.", "Vance comes from Ely.", "The Ouse passes Ely."]
    assert first_shown(chain()) == [*hops, FACT]


def test_the_planners_terms_go_out_as_written():
    terms = "US interest rate decision December 2026 Federal Reserve statement -surfing"
    script = scripted(planner=plan({"question": "What did the Fed decide?", "terms": terms}))
    actions = Table(script=script, reaches_web=True).thread.evidence.actions
    assert [(a.input["where"], a.input["query"]) for a in actions if a.step] == [
        ("web", terms),
        ("notes", "What did the Fed decide?"),
        ("notes", terms),
    ]


@pytest.mark.parametrize(
    "reply", [{"passage": "none"}, {"passage": "S2"}, {"passage": "S9", "answer": "Bo"}, ""]
)
def test_a_step_without_a_quoted_answer_is_described_by_its_question(reply):
    table = chain(reply)
    assert table.queries[2] == "Where was (Who painted Dusk) born?"
    assert outcome_of(table.thread, table.thread.steps[0]) == ("inconclusive", None)
    assert "Dusk is by Ada Vance." in first_shown(table)


def test_a_step_is_read_from_its_four_best_passages_however_short_they_are():
    table = chain(sensible, None, search=lambda _: many_passages(9, 40)).run_to_turn("read")
    assert re.findall(r"Fact (\d)", table.prompt("Editor")) == list("0123")


def test_a_search_that_fails_costs_no_evidence():
    table = chain(grounds=None).run_to_job("act")
    table.do(table.job("act"))
    table.send(events.JobFailed, key=table.job("act").key, reason="The index is locked.")

    assert outcome_of(table.thread, table.thread.steps[0]) == ("not researched", None)
    assert "The index is locked." in table.thread.notices
    assert FACT in first_shown(table.prepare())
    assert table.run().thread.state == "ready"


def stop_the_editor(table):
    table.tell(events.CancelRequested, seat="Editor")


def crash_the_editor(table):
    for _ in range(3):
        table.send(events.TurnCrashed, key=table.key("Editor"), reason="it died")


@pytest.mark.parametrize("mishap", [stop_the_editor, crash_the_editor])
def test_passages_that_could_not_be_read_still_reach_the_panel(mishap):
    table = chain(grounds=None).run_to_turn("read")
    mishap(table)
    assert "Dusk is by Ada Vance." in table.prepare().prompt("Analyst")
    assert any("found but not read" in notice for notice in table.thread.notices)


@pytest.mark.parametrize(
    "mishap", [stop_the_editor, crash_the_editor, lambda table: table.write("Editor", "Gladly!")]
)
def test_without_a_plan_the_question_is_researched_as_a_whole(mishap):
    table = Table(None).run_to_turn("plan")
    mishap(table)

    thread = table.run().thread
    assert [step.text for step in thread.steps] == [thread.brief.question]
    assert any("without a plan" in notice for notice in thread.notices)
    assert thread.gate.requirements[0].outcome == "answered"


def test_after_a_failure_research_resumes_at_its_step():
    table = chain(grounds=None).run_to_turn("plan")
    table.send(events.JobFailed, key=table.key("Editor"), reason="The model is damaged.")
    assert "`/retry` first" in table.tell(events.StepAdded, question="And?")
    table.tell(events.RetryRequested)
    table.run_to_turn("read")
    table.send(events.TurnCrashed, key=table.key("Editor"), reason="it died")

    assert table.prepare().queries[1:3] == ["Who painted Dusk?", "Where was Ada Vance born?"]


def test_every_requirement_gets_a_step_before_any_gets_a_second():
    ferries = {"question": "Who owns the ferries?", "ask": 2}
    steps = plan("Which harbour?", "How deep is #1?", ferries, asks=("Depth", "Owner"))
    table = Table(GROUNDS, {"steps": 2}, script=scripted(planner=steps))
    assert statuses(table) == ["done", "skipped", "done"]
    assert any("Q2" in notice and "allows 2" in notice for notice in table.thread.notices)


def test_when_time_runs_out_only_the_owners_own_steps_are_still_researched():
    table = chain(tuning={"research_minutes": 1.5 / 60})
    assert statuses(table) == ["done", "skipped", "skipped"]
    assert sum("`research_minutes`" in notice for notice in table.thread.notices) == 2

    table.tell(events.StepAdded, question="What passes Ely?")
    assert table.prepare().thread.steps[3].findings


def test_the_planner_sees_no_passage():
    table = Table(None).run_to_turn("plan")
    assert table.thread.passages and FACT not in table.prompt("Editor")


def test_a_question_to_a_seat_waits_for_the_research_and_then_searches_afresh():
    table = Table(None, {"actions": 2}).run_to_turn("plan")
    reply = table.tell(events.SeatsAsked, seats=("Analyst",), question="And the tides?")
    assert "once the sources are in" in reply
    assert [job.subject for job in wanted_jobs(table.thread)] == [table.turn("Editor").id]

    table.search = library(tides="Tides reach 3 metres.")
    table.write("Analyst", {"actions": [{"action": "search", "query": "tides"}]}, task="answer")
    assert "Tides reach" in table.prepare().prompt("Analyst", "answer")
    assert "Tides reach" not in table.prompt("Explorer")


def test_steps_that_need_no_other_are_read_side_by_side():
    steps = plan("Which harbour?", "Which ship?", "Does #2 fit in #1?")
    table = Table(None, script=scripted(planner=steps)).run_to_job("act")
    while searches := [job for job in wanted_jobs(table.thread) if job.kind == "act"]:
        (search,) = searches
        table.do(search)
    assert statuses(table) == ["reading", "reading", "waiting"]
    table.do(wanted_jobs(table.thread)[1])
    assert statuses(table) == ["reading", "done", "waiting"]
