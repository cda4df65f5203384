"""A plan is carried out as its planner wrote it."""

import pytest

from tests.support.scripted import first_passage, plan, scripted
from tests.support.table import Table, findings, source

ROME = ["What caused inflation in the third century?", "Who were the Goths?", "Did plague matter?"]
DATABASES = ["What does PostgreSQL cost to run?", "Can SQLite take many writers?"]


def planned(reply, question="How deep is the harbour?", **more):
    return Table(question=question, script=scripted(planner=reply), **more)


@pytest.mark.parametrize(
    ("question", "steps"),
    [("Why did the Roman Empire fall?", ROME), ("Which database should we use?", DATABASES)],
)
def test_steps_that_share_no_word_with_the_question_are_all_researched(question, steps):
    table = planned(plan(*steps), question)
    assert [step.question for step in table.thread.steps] == steps
    assert table.queries == [question, *steps]


@pytest.mark.parametrize(
    ("passage", "answer"),
    [("It has two acts.", "2"), ("She is Polish.", "Poland"), ("It never froze.", "No.")],
)
def test_a_short_answer_in_other_words_than_its_passages_is_kept(passage, answer):
    def reader(prompt):
        return {"passage": first_passage(prompt)[0], "quote": passage, "answer": answer}

    script = scripted(planner=plan("What is it?", "What follows from #1?"), reader=reader)
    first, second = Table(findings((source(), f"Ahoy. {passage}")), script=script).thread.steps
    assert [(found.text, found.citations[0].quote) for found in first.findings] == [
        (answer, passage)
    ]
    assert second.query == f"What follows from {answer.rstrip('.')}?"


def test_a_single_ask_is_the_question_in_the_owners_words():
    thread = planned(plan("Which harbour?", asks=["Something else"])).thread
    assert thread.plan.requirements == ("How deep is the harbour?",)


def test_a_step_serves_an_ask_that_exists_and_waits_only_for_earlier_steps():
    steps = [{"question": "Is #2 or #1 deep?", "ask": 0}, {"question": "Is #1 #9?", "ask": 7}]
    thread = planned(plan(*steps, asks=["Depth", "Owner"])).thread
    assert [(s.requirement, s.after) for s in thread.steps] == [(0, ()), (1, ("Q1",))]


@pytest.mark.parametrize(
    ("question", "computer", "context", "shown"),
    [
        ("How do I descale a kettle?", "no", None, []),
        ("Will it run here?", "specification", None, ["2 cores"]),
        ("Why is it slow now?", "current state", None, ["2 cores", "1 GB free"]),
        ("Which quantisation is best?", "no", None, ["2 cores"]),
        ("Why is it slow now?", "current state", False, []),
        ("How do I descale a kettle?", "no", True, ["2 cores"]),
    ],
)
def test_the_planner_says_what_is_shown_of_this_computer(question, computer, context, shown):
    machine = source("machine", "machine", "machine")
    grounds = findings((machine, "It has 2 cores."), (machine, "It has 1 GB free."))
    grounds = grounds.but(excerpts=(grounds.excerpts[0], grounds.excerpts[1].but(start=16)))
    table = planned(plan("What?", computer=computer), question, grounds=grounds, context=context)
    assert [fact for fact in ("2 cores", "1 GB free") if fact in table.prompt("Analyst")] == shown
