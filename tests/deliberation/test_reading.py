"""Sources that answer one sub-question in different ways."""

import pytest

from moot.deliberation import events
from moot.deliberation.thread import Verdict
from moot.prompts.briefing import assign
from moot.prompts.hops import FOUND, NOT_FOUND
from tests.support.scripted import first_passage, sensible
from tests.support.table import FACT, Table, findings, scripted, source

OTHER = "The harbour is 11 metres deep."
AGAIN = "It is 14 metres deep at the quay."
ASIDE = "Gulls nest by the harbour."
HOW_DEEP = "How deep is the harbour?"


def table(*texts, answering=None, grounds=True, tuning=None, question=HOW_DEEP, **replies):
    """Each text is a source. By default all but the aside seem to answer."""
    found = findings(*((source(f"p{n}"), text) for n, text in enumerate(texts)))
    seem_to = answering or [text for text in texts if text != ASIDE]
    found = found.but(answering=tuple(e for e in found.excerpts if e.text in seem_to))
    return Table(
        findings() if grounds else None,
        {"solo": True, "thinking_tokens": 0, **(tuning or {})},
        question=question,
        script=scripted(**replies),
        search=lambda _: found,
    )


def recording(prompts):
    def reader(prompt):
        prompts.append(prompt)
        return sensible(prompt)

    return reader


def answers(table):
    return [(f.text, f.citations[0].source) for f in table.thread.plan[0].findings]


def test_each_other_source_that_seems_to_answer_is_read_alone_and_a_new_answer_is_kept():
    prompts = []
    read = table(FACT, ASIDE, AGAIN, OTHER, reader=recording(prompts))

    assert answers(read) == [(FACT, "p0"), (OTHER, "p3")]
    shown = [[text for text in (FACT, ASIDE, AGAIN, OTHER) if text in p] for p in prompts]
    assert shown == [[FACT, ASIDE, AGAIN, OTHER], [AGAIN], [OTHER]]
    assert (read.thread.plan[0].status, read.thread.plan[0].to_read) == ("done", ())


def test_a_passage_that_was_overlooked_among_others_gets_a_reading_of_its_own():
    def reader(prompt):
        return NOT_FOUND if ASIDE in prompt else sensible(prompt)

    assert answers(table(ASIDE, FACT, reader=reader)) == [(FACT, "p1")]


def test_a_passage_that_was_read_alone_already_is_not_read_again():
    prompts = []
    table(FACT, reader=lambda prompt: prompts.append(prompt) or NOT_FOUND)
    assert len(prompts) == 1


def test_a_chain_of_hops_follows_one_answer():
    prompts = []
    table(FACT, OTHER, planner="1. How deep is it?\n2. What needs #1?", reader=recording(prompts))
    assert len(prompts) == 2


def test_a_further_reading_that_fails_costs_no_answer_and_is_reported():
    read = table(FACT, OTHER, grounds=False).run(lambda t: any(s.to_read for s in t.plan))
    read.send(events.JobFailed, key=read.key("Editor"), reason="the model is gone")

    assert (answers(read), read.thread.plan[0].status) == ([(FACT, "p0")], "done")
    assert any(n.startswith("Further passages for Q1") for n in read.thread.notices)


def test_no_further_source_is_read_once_the_time_has_run_out():
    read = table(FACT, OTHER, tuning={"research_minutes": 1.5 / 60})
    assert answers(read) == [(FACT, "p0")]
    assert any(n.startswith("Other sources may answer Q1") for n in read.thread.notices)


def test_a_no_after_a_yes_is_a_new_answer():
    def reader(prompt):
        handle, sentence = first_passage(prompt)
        return f"{FOUND} {'Yes' if sentence == FACT else 'No'}, the harbour is deep. [{handle}]"

    read = table(FACT, OTHER, planner="1. Is the harbour deep?", reader=reader)
    assert [text.partition(",")[0] for text, _ in answers(read)] == ["Yes", "No"]


@pytest.mark.parametrize(
    ("tuning", "expected"),
    [
        ({}, [([FACT], ""), ([], f"Another answer: {OTHER} [S2]")]),
        ({"thinking_tokens": 99}, [([FACT, OTHER], "")]),
    ],
)
def test_an_editor_that_does_not_think_is_led_from_source_to_source(tuning, expected):
    read = table(FACT, OTHER, tuning=tuning).run_to_turn("conclude")
    moves = assign(read.thread, read.turn("Editor", "conclude")).moves
    assert [([t for t in (FACT, OTHER) if t in m.cue], m.lead) for m in moves] == expected


def test_no_answer_is_put_in_the_editors_mouth_once_the_owner_has_rejected_one():
    read = table(FACT, OTHER).run_to_turn("conclude")
    read.thread.verdicts.append(Verdict(claim=OTHER, accepted=False, reason="", seats=()))
    assert [move.lead for move in assign(read.thread, read.turn("Editor")).moves] == [""]


def test_a_source_that_does_not_name_the_subject_is_not_read_alone():
    named = "Port Alder has a harbour that is 9 metres deep."
    question = "How deep is the harbour at Port Alder?"
    read = table(FACT, OTHER, named, question=question, planner=f"1. {question}")
    assert answers(read) == [(FACT, "p0"), (named, "p2")]


@pytest.mark.parametrize(("figure", "is_kept"), [("3559", True), ("837", False)])
def test_an_answer_is_dropped_if_its_passage_lacks_its_figure(figure, is_kept):
    passage = "At the census of 2010, the harbour town had 3,559 people."
    read = table(passage, reader=f"{FOUND} The census of 2010 had {figure} people. [S1]")
    assert bool(answers(read)) == is_kept


def test_the_words_that_lead_to_another_answer_are_no_part_of_the_claim():
    text = f"{FACT} [S1]\n\nAnother answer: {OTHER} [S2]"
    conclusion = table(FACT, OTHER, Editor=text).run().thread.conclusion
    assert [(c.text, c.mark) for c in conclusion.claims] == [(FACT, "cited"), (OTHER, "cited")]


def test_a_summary_of_a_further_passage_is_no_further_answer():
    def reader(prompt):
        return sensible(prompt).replace(OTHER, f"The passage discusses this: {OTHER[4:]}")

    assert answers(table(FACT, OTHER, reader=reader)) == [(FACT, "p0")]
