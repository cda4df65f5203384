"""The plan and its hops."""

import re

import pytest

from moot.deliberation import effects, events
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.outcomes import outcome_of
from moot.deliberation.research import rests_on_private_sources, second_query
from moot.prompts.hops import FOUND, NOT_FOUND
from tests.support.scripted import first_passage
from tests.support.table import (
    FACT,
    GROUNDS,
    Table,
    findings,
    library,
    many_passages,
    scripted,
    source,
)

QUESTION = "Which river runs by the town where the painter of Dusk was born?"
CHAIN = "1. Who painted Dusk?\n2. Where was #1 born?\n3. Which river runs by #2?"
PAGES = library(
    dusk="Dusk is by Ada Vance.", vance="Vance comes from Ely.", ely="The Ouse passes Ely."
)
ANSWERS = {"Dusk is by": "Ada Vance", "Vance comes": "Ely", "The Ouse": "The Ouse"}


def short_answer(prompt):
    handle, sentence = first_passage(prompt)
    (answer,) = [answer for start, answer in ANSWERS.items() if sentence.startswith(start)]
    return f"{FOUND} {answer}. [{handle}]"


def chain(reader=short_answer, grounds=GROUNDS, tuning=None, search=PAGES):
    script = scripted(planner=CHAIN, reader=reader)
    return Table(grounds, tuning, QUESTION, script, search, rounds=1)


def statuses(table):
    return [step.status for step in table.thread.plan]


def core(table):
    return [table.thread.passage(handle).text for handle in table.thread.core]


def test_each_answer_is_put_into_the_step_that_waits_for_it():
    table = chain()

    steps = table.thread.plan
    assert table.queries[:3] == [
        "Who painted Dusk?",
        "Where was Ada Vance born?",
        "Which river runs by Ely?",
    ]
    assert outcome_of(table.thread, steps[2]) == ("answered", "The Ouse.")
    assert [c.quote for c in steps[1].citations] == ["Vance comes from Ely."]
    assert effects.Show(what="plan") in table.effects


def test_the_core_leads_with_what_answered_and_keeps_the_whole_questions_own_passages():
    *answering, own = core(chain())
    assert answering == ["Dusk is by Ada Vance.", "Vance comes from Ely.", "The Ouse passes Ely."]
    assert own.startswith(FACT)


def test_an_ambiguous_answer_is_followed_in_each_meaning():
    table = chain(grounds=None, search=library(dusk="Dusk is by Ada Vance. Bo Li made a Dusk too."))
    table.run_to_turn("read").write("Editor", f"{FOUND} Ada Vance [S3]\n{FOUND} Bo Li [S3]")

    first, second, _ = table.thread.plan
    assert second.query == "Where was Ada Vance / Bo Li born?"
    assert outcome_of(table.thread, first) == ("answered", "Ada Vance / Bo Li")
    assert len({citation.quote for citation in first.citations}) == 2


@pytest.mark.parametrize(
    "reply",
    [
        NOT_FOUND,
        f"{FOUND} {NOT_FOUND} [S3]",
        f"{FOUND} Ada Vance [inference]",
        f"{FOUND} Bo Li",
        f"{FOUND} Bo [S9]",
        "",
    ],
)
def test_a_step_without_a_quoted_answer_is_described_by_its_question(reply):
    table = chain(reply)
    assert table.queries[1] == "Where was (Who painted Dusk) born?"
    assert outcome_of(table.thread, table.thread.plan[0]) == ("inconclusive", None)
    assert "Dusk is by Ada Vance." in core(table)


@pytest.mark.parametrize("verdict", ["Yes,", "No,", "Ja,", "Non,"])
def test_a_yes_or_no_need_not_stand_in_the_passage(verdict):
    script = scripted(
        planner="1. Is the harbour deep?", reader=f"{FOUND} {verdict} it is deep. [S1]"
    )
    (step,) = Table(script=script).thread.plan
    assert [citation.quote for citation in step.citations] == [FACT]


@pytest.mark.parametrize(
    ("answer", "is_kept"),
    [
        ("Yes, the old harbour has a deep berth.", True),
        ("Having been dredged in 1987, its basin now reaches 14 metres, which suits ships.", True),
        ("The old harbour has a berth of 9 fathoms.", False),
    ],
)
def test_a_reworded_answer_is_kept_and_an_invented_one_is_not(answer, is_kept):
    question = "Does the old harbour have a deep berth?"
    script = scripted(planner=f"1. {question}", reader=f"{FOUND} {answer} [S1]")
    (step,) = Table(question=question, script=script).thread.plan
    assert bool(step.findings) == is_kept


def test_an_answer_without_a_handle_is_quoted_from_the_passage_that_holds_it():
    first, second, _ = chain(f"{FOUND} Ada Vance").thread.plan
    assert [citation.quote for citation in first.citations] == ["Dusk is by Ada Vance."]
    assert second.query == "Where was Ada Vance born?"


def test_a_remark_after_an_answer_is_not_put_into_the_next_step():
    reply = f"{FOUND} Ada Vance. [S3] The passage states that Dusk is by Ada Vance. [S3]"
    assert chain(reply).thread.plan[1].query == "Where was Ada Vance born?"


def test_the_second_query_is_what_is_left_of_the_question_and_the_answers_so_far():
    table = chain(f"{FOUND} Dusk is by Ada Vance. [S3]")
    words = second_query(table.thread, table.thread.plan[1]).split()
    assert {"town", "born?", "Ada", "Vance."} <= set(words) and "Dusk" not in words


def test_a_synonym_is_searched_for_once():
    plan = "1. How deep is the harbour?\nSynonyms: draught, harbour draught, depth"
    thread = Table(script=scripted(planner=plan)).thread
    assert second_query(thread, thread.plan[0]) == "How deep is the harbour? draught depth"


def test_a_step_is_read_from_its_four_best_passages_however_short_they_are():
    table = Table(None, search=lambda _: many_passages(9, 40)).run_to_turn("read")
    assert re.findall(r"Fact (\d)", table.prompt("Editor")) == list("0123")


def test_a_search_that_fails_costs_no_evidence():
    table = chain(grounds=None).run_to_job("search")
    table.send(events.JobFailed, key=table.job("search").key, reason="The index is locked.")

    thread = table.run().thread
    assert outcome_of(thread, thread.plan[0]) == ("not researched", None)
    assert any("Q1" in notice and "The index is locked." in notice for notice in thread.notices)
    assert (thread.state, statuses(table)) == ("ready", ["skipped", "done", "done"])
    assert any(FACT in text for text in core(table))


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
    assert [step.text for step in thread.plan] == [thread.brief.question]
    assert any("without a plan" in notice for notice in thread.notices)
    assert thread.gate.requirements[0].outcome == "answered"


def test_after_a_failure_research_resumes_at_its_step():
    table = chain(grounds=None).run_to_turn("plan")
    table.send(events.JobFailed, key=table.key("Editor"), reason="The model is damaged.")
    assert "`/retry` first" in table.tell(events.StepAdded, question="And?")
    table.tell(events.RetryRequested)
    table.run_to_turn("read")
    table.send(events.TurnCrashed, key=table.key("Editor"), reason="it died")

    assert table.prepare().queries[:2] == ["Who painted Dusk?", "Where was Ada Vance born?"]


def test_every_requirement_gets_a_step_before_any_gets_a_second():
    plan = (
        "Ask: How deep is the harbour\n1. Which harbour?\n2. How deep is #1?\n"
        "Ask: Who owns the ferries\n3. Who owns the ferries?"
    )
    question = "How deep is the harbour? Who owns the ferries?"
    table = Table(GROUNDS, {"steps": 2}, question, scripted(planner=plan))
    assert statuses(table) == ["done", "skipped", "done"]
    assert any("Q2" in notice and "allows 2" in notice for notice in table.thread.notices)


def test_when_time_runs_out_only_the_owners_own_steps_are_still_researched():
    table = chain(tuning={"research_minutes": 1.5 / 60})
    assert statuses(table) == ["done", "skipped", "skipped"]
    assert sum("`research_minutes`" in notice for notice in table.thread.notices) == 2

    table.tell(events.StepAdded, question="What passes Ely?")
    assert table.prepare().thread.plan[3].findings


@pytest.mark.parametrize(("kind", "is_private"), [("web", False), ("note", True), ("file", True)])
def test_an_answer_from_the_owners_files_keeps_every_later_step_private(kind, is_private):
    def search(query):
        own = findings((source("own", kind, "/own.md"), "Dusk is by Ada Vance."))
        return own if "Dusk" in query else PAGES(query)

    thread = chain(search=search).thread
    private = [rests_on_private_sources(thread, step) for step in thread.plan]
    assert private == [False, is_private, is_private]


def test_the_planner_sees_no_passage():
    table = Table(None).run_to_turn("plan")
    assert table.thread.passages and FACT not in table.prompt("Editor")


def test_a_guided_model_reads_only_what_is_likely_to_answer():
    unlikely = findings((source(), FACT))
    table = Table(tuning={"guided": True}, search=lambda _: unlikely)
    (step,) = table.thread.plan
    assert (step.passages, step.findings, len(table.thread.research_usage)) == (("S1",), (), 1)


def test_a_question_to_a_seat_waits_for_the_research_and_then_searches_afresh():
    table = Table(None).run_to_turn("plan")
    reply = table.tell(events.SeatsAsked, seats=("Analyst",), question="And the tides?")
    assert "once the sources are in" in reply
    assert [job.subject for job in wanted_jobs(table.thread)] == [table.turn("Editor").id]

    table.search = library(tides="Tides reach 3 metres.")
    assert "Tides reach" in table.prepare().prompt("Analyst", "answer")
    assert "Tides reach" not in table.prompt("Explorer")


def test_steps_that_need_no_other_are_read_side_by_side_four_at_a_time():
    plan = "Options: gas; coal; wood\nCriteria: cost; smoke"
    table = Table(None, question="Gas, coal or wood?", script=scripted(planner=plan))
    table.run_to_job("search")
    while searches := [job for job in wanted_jobs(table.thread) if job.kind == "search"]:
        (search,) = searches
        table.do(search)
    assert statuses(table)[:5] == [*["reading"] * 4, "waiting"]
    table.do(wanted_jobs(table.thread)[2])
    assert statuses(table)[:5] == ["reading", "reading", "done", "reading", "searching"]


def test_a_step_waits_for_those_of_its_own_ask_and_another_ask_goes_past_it():
    plan = (
        "Ask: How deep is the harbour\n1. Which harbour?\n2. How deep is that harbour?\n"
        "Ask: Who owns the ferries\n3. Who owns the ferries?"
    )
    question = "How deep is the harbour? Who owns the ferries?"
    table = Table(None, question=question, script=scripted(planner=plan)).run_to_turn("read")
    assert statuses(table) == ["reading", "waiting", "searching"]
