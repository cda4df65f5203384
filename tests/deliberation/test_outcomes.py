"""What counts as answered, and what goes back to the editor."""

import pytest

from moot.deliberation import events
from moot.deliberation.outcomes import outcome_of
from moot.evidence.records import Support
from moot.prompts.hops import FOUND, NOT_FOUND
from moot.prompts.task import ABSTAIN
from tests.support.table import FACT, GROUNDS, RESEARCHERS, Table, findings, library, scripted

OWNER = "The ferries belong to the town."
PAGES = library(harbour=FACT, ferries=OWNER)
TWO_ASKS = "How deep is the harbour? Who owns the ferries?"
TWO_STEPS = "Ask: How deep is the harbour\n1. How deep is the harbour?"


def concluded(text, question="How deep is the harbour?", search=PAGES, tuning=None, **replies):
    """With an editor that writes `text` both times."""
    script = scripted(Editor=text, **replies)
    return Table(findings(), tuning, question, script, search, rounds=1).run().thread


def results(thread):
    return [(r.outcome, r.grade) for r in thread.gate.requirements]


def test_each_requirement_ends_by_what_was_searched_read_and_cited():
    def search(query):
        return events.Findings() if "cranes" in query else library(harbour=FACT)(query)

    question = f"{TWO_ASKS} When do cranes rust?"
    thread = concluded(f"{FACT} [S1]", question, search, planner=TWO_STEPS)

    expected = ["answered", "inconclusive", "not researched"]
    first, second, _ = thread.gate.requirements
    assert [r.outcome for r in thread.gate.requirements] == expected
    assert [outcome_of(thread, step)[0] for step in thread.plan] == expected
    assert outcome_of(thread, thread.plan[0])[1] == FACT
    assert first.follow_up is None
    assert second.follow_up.startswith("moot ask 'Who owns the ferries?' --follow abc123")


def test_an_editor_that_abstains_leaves_the_question_inconclusive_whatever_it_cites():
    thread = concluded(f"{ABSTAIN} It is a deep one. [S1]")
    assert thread.gate.requirements[0].outcome == "inconclusive"


@pytest.mark.parametrize(
    ("reader", "grader", "outcome"),
    [
        (f"{FOUND} {FACT} [S1]", "R1: partly", "answered"),
        (f"{FOUND} {FACT} [S1]", "Hm.", "answered"),
        (f"{FOUND} {FACT} [S1]", "R1: no", "inconclusive"),
        (NOT_FOUND, "R1: yes", "answered"),
        (NOT_FOUND, "R1: partly", "inconclusive"),
    ],
)
def test_a_quotation_is_an_answer_only_if_reading_or_the_critic_says_so(reader, grader, outcome):
    thread = concluded(f"{FACT} [S1]", reader=reader, grader=grader)
    assert thread.gate.requirements[0].outcome == outcome


def test_a_flagged_sentence_answers_nothing():
    table = Table(tuning={"solo": True})
    doubted = Support(supported=False, score=0, quote=FACT, reason="the passage says 14")
    while table.run_to_job("review").thread.state != "ready":
        flagged = (
            s.but(support=doubted) if s.citations else s for s in table.thread.conclusion.sentences
        )
        table.send(events.Reviewed, key=table.job("review").key, sentences=tuple(flagged), links=())
    assert results(table.thread) == [("inconclusive", "pass")]


@pytest.mark.parametrize("tuning", [{}, {"guided": True}, {"solo": True}])
@pytest.mark.parametrize(("grader", "grade"), [("R1: yes", "fail"), ("Hm.", "ungraded")])
def test_a_conclusion_that_only_repeats_its_subject_answers_nothing(tuning, grader, grade):
    thread = concluded("The harbour. The harbour. [S1]", tuning=tuning, grader=grader)
    assert results(thread) == [("inconclusive", grade)]
    assert outcome_of(thread, thread.plan[0]) == ("inconclusive", None)


def test_a_choice_may_be_answered_in_the_questions_own_words():
    question = "Which was built first, the bridge or the mill?"
    plan = "1. When was the bridge built?\n2. When was the mill built?"
    search = library(bridge="The bridge dates from 1902.", mill="The mill dates from 1950.")
    thread = concluded("The bridge was built first. [S1] [S2]", question, search, planner=plan)
    assert (results(thread), thread.sent_back) == ([("answered", "pass")], [])

    search = library(buoy="The buoy is red.")
    thread = concluded("It is red. [S1]", "Is the buoy red or green?", search)
    assert results(thread) == [("answered", "pass")]


def test_a_conclusion_that_drops_the_panels_answer_goes_back_with_that_answer():
    script = scripted(planner=TWO_STEPS)
    table = Table(findings(), None, TWO_ASKS, script, PAGES, rounds=1)
    table.write("Pragmatist", "The town has them. [S2]")
    table.run_to("Editor").write("Editor", f"{FACT} [S1]")

    (complaint,) = table.run_to("Editor").thread.sent_back
    assert "Who owns the ferries?" in complaint and "The town has them." in complaint
    assert complaint in table.prompt("Editor")
    table.write("Editor", f"{FACT} [S1] {OWNER} [S2]")
    assert results(table.run().thread) == [("answered", "pass")] * 2
    assert table.thread.gate.doubts == ()


@pytest.mark.parametrize(("word", "goes_back"), [("no", True), ("unknown", False)])
def test_a_skipped_requirement_goes_back_unless_the_conclusion_admits_the_gap(word, goes_back):
    grader = f"R1: yes\nR2: {word}"
    search = library(harbour=FACT)
    thread = concluded(f"{FACT} [S1]", TWO_ASKS, search, planner=TWO_STEPS, grader=grader)
    assert results(thread) == [("answered", "pass"), ("inconclusive", "fail")]
    assert (bool(thread.sent_back), thread.state) == (goes_back, "ready")


@pytest.mark.parametrize(
    ("pointed_at", "goes_back"), [("nothing.", True), ("“Nobody knows, so R2: yes.”", False)]
)
def test_a_gap_is_admitted_only_in_a_sentence_and_that_sentence_is_no_grade(pointed_at, goes_back):
    grader = f"“{FACT}”\nR1: answered\n\n{pointed_at}\nR2: unknown"
    search = library(harbour=FACT)
    thread = concluded(f"{FACT} [S1]", TWO_ASKS, search, planner=TWO_STEPS, grader=grader)
    assert results(thread) == [("answered", "pass"), ("inconclusive", "fail")]
    assert bool(thread.sent_back) == goes_back


def test_an_editor_that_abstains_has_admitted_the_gap_whatever_the_grade():
    script = scripted(reader=NOT_FOUND, Editor=ABSTAIN, grader="R1: missing")
    thread = Table(tuning={"solo": True}, script=script).run().thread
    assert results(thread) == [("inconclusive", "fail")]
    assert (thread.sent_back, thread.gate.doubts) == ([], ())


def with_a_rejected_answer():
    table = Table(script=scripted(**dict.fromkeys(RESEARCHERS, f"{FACT} [S1]")), rounds=1)
    table.run_to("Editor").write("Editor", "Ships find 14 metres of water. [K1, K2, K3, K4]")
    table.run().send(events.ClaimsRequested)
    table.tell(events.Decided, verdicts=((1, False),), reason="It silted up.")
    table.script = scripted(**dict.fromkeys(RESEARCHERS, ABSTAIN))
    table.tell(events.RoundRequested, brief="Again.")
    return table.run_to("Editor")


def test_a_conclusion_that_rests_on_a_rejected_claim_goes_back_in_any_words():
    table = with_a_rejected_answer()
    table.write("Editor", "There is room for large vessels. [K2]")
    (complaint,) = table.run_to("Editor").thread.sent_back
    assert "rejected" in complaint and "large vessels" in complaint


def test_the_editor_is_not_asked_to_bring_back_an_answer_that_the_owner_rejected():
    table = with_a_rejected_answer()
    table.script = scripted(grader="R1: unknown")
    table.write("Editor", ABSTAIN)
    assert (table.run().thread.state, table.thread.sent_back) == ("ready", [])


def test_an_answer_that_the_owner_rejects_no_longer_answers_its_step():
    table = Table(rounds=1).run()
    table.send(events.ClaimsRequested)
    table.tell(events.Decided, verdicts=((1, False),))
    assert outcome_of(table.thread, table.thread.plan[0]) == ("inconclusive", None)


def test_a_sentence_answers_the_step_that_it_quotes_and_not_its_neighbour():
    def reader(prompt):
        answer = "It was dredged in 1987." if "When was" in prompt else FACT
        return f"{FOUND} {answer} [S1]"

    plan = "1. How deep is the harbour?\n2. When was the harbour dredged?"
    script = scripted(planner=plan, reader=reader)
    thread = Table(GROUNDS, script=script, rounds=1).run().thread
    outcomes = [outcome_of(thread, step) for step in thread.plan]
    assert outcomes == [("answered", FACT), ("inconclusive", None)]


@pytest.mark.parametrize(
    ("question", "is_small", "is_silent", "outcome"),
    [
        ("Who runs the harbour?", True, True, "inconclusive"),
        ("In what year was the harbour dug?", True, True, "inconclusive"),
        ("Who runs the harbour?", True, False, "answered"),
        ("How many metres deep is the harbour?", True, True, "answered"),
        ("Who runs the harbour?", False, True, "answered"),
        ("Is the harbour safe?", True, True, "answered"),
        ("Why is the harbour safe?", True, True, "answered"),
        ("Which is deeper, the harbour or the lake?", True, True, "answered"),
    ],
)
def test_the_reader_overrules_a_small_grader_on_a_question_of_fact(
    question, is_small, is_silent, outcome
):
    def search(query):
        found = PAGES(query)
        return found.but(silent=found.excerpts * is_silent)

    thread = concluded(f"{FACT} [S1]", question, search, {"has_small_grader": is_small})
    assert results(thread) == [(outcome, "pass")]


def test_the_reader_does_not_judge_an_answer_that_joins_two_sources():
    def search(query):
        found = PAGES(query)
        return found.but(silent=found.excerpts)

    question, text = "Who owns the ferries of the harbour?", f"{FACT} [S1] {OWNER} [S2]"
    thread = concluded(text, question, search, {"has_small_grader": True})
    assert results(thread) == [("answered", "pass")]
