"""What counts as answered, and what goes back to the editor."""

import pytest

from moot.deliberation import events
from moot.deliberation.outcomes import outcome_of
from moot.evidence.records import Check
from moot.tasks.drafting import ABSTAIN
from tests.support.scripted import grading, plan, scripted
from tests.support.table import FACT, RESEARCHERS, Table, findings, library

OWNER = "The ferries belong to the town."
PAGES = library(harbour=FACT, ferries=OWNER)
ASKS = ("How deep is the harbour?", "Who owns the ferries?", "When do cranes rust?")
SOLO = {"solo": True}


def asking(count):
    steps = ({"question": ask, "ask": number} for number, ask in enumerate(ASKS[:count], 1))
    return plan(*steps, asks=ASKS[:count])


def concluded(text, search=PAGES, question=ASKS[0], **replies):
    """With an editor that keeps `text` if it comes back."""
    return Table(findings(), SOLO, question, scripted(Editor=text, **replies), search).run()


def results(thread):
    return [(r.outcome, r.grade) for r in thread.gate.requirements]


def test_each_requirement_ends_by_what_was_searched_for_and_answered():
    def search(query):
        return events.Findings() if "cranes" in query else library(harbour=FACT)(query)

    grader = grading("answered", "unknown", "unknown")
    thread = concluded(f"{FACT} [S1]", search, planner=asking(3), grader=grader).thread

    expected = ["answered", "inconclusive", "not researched"]
    first, second, _ = thread.gate.requirements
    assert [r.outcome for r in thread.gate.requirements] == expected
    assert [outcome_of(thread, step)[0] for step in thread.steps] == expected
    assert outcome_of(thread, thread.steps[0])[1] == FACT
    assert first.follow_up is None
    assert second.follow_up.startswith("moot ask 'Who owns the ferries?' --follow abc123")


@pytest.mark.parametrize(
    ("grader", "outcome"),
    [
        (grading("answered"), "answered"),
        (grading("partly"), "inconclusive"),
        ("Hm.", "inconclusive"),
    ],
)
def test_a_quotation_is_an_answer_only_if_the_critic_says_so(grader, outcome):
    assert results(concluded(f"{FACT} [S1]", grader=grader).thread)[0][0] == outcome


def test_the_grader_sees_every_sentence_the_code_and_each_ask():
    text = f"{FACT} [S1] So tankers fit.\n\n```sh\nsound --depth\n```"
    (prompt,) = concluded(text, planner=asking(2)).prompts_of("grader")
    assert all(part in prompt for part in (FACT, "So tankers fit.", "sound --depth", *ASKS[:2]))


@pytest.mark.parametrize(
    ("verdict", "by", "outcome"),
    [
        ("unsupported", "model", "inconclusive"),
        ("unsupported", "code", "inconclusive"),
        ("unsupported", "encoder", "answered"),
        ("contradicted", "encoder", "inconclusive"),
    ],
)
def test_a_doubted_sentence_answers_nothing_unless_only_the_encoder_misses_it(verdict, by, outcome):
    table = Table(tuning=SOLO).run_to_job("review")
    post, check = table.thread.conclusion, Check(verdict=verdict, by=by)
    doubted = tuple(s.but(check=check) if s.citations else s for s in post.sentences)
    table.send(events.Reviewed, key=table.job("review").key, sentences=doubted, blocks=post.blocks)
    assert results(table.run().thread) == [(outcome, "pass")]


def test_a_choice_may_be_answered_in_the_questions_own_words():
    question = "Which was built first, the bridge or the mill?"
    search = library(bridge="The bridge dates from 1902.", mill="The mill dates from 1950.")
    thread = concluded("The bridge was built first. [S1] [S2]", search, question).thread
    assert (results(thread), thread.closing.sent_back) == ([("answered", "pass")], ())


def test_a_conclusion_that_leaves_an_ask_out_goes_back_and_can_add_it():
    script = scripted(planner=asking(2), grader=grading("answered", "missing"))
    table = Table(findings(), SOLO, script=script, search=PAGES).run_to_turn("revise")

    (complaint,) = table.thread.closing.sent_back
    assert ASKS[1] in complaint.reason and complaint.reason in table.prompt("Editor")
    table.script = scripted()
    table.write("Editor", {"answers": [], "addition": f"{OWNER} [S2]"})
    thread = table.run().thread
    assert (results(thread), thread.gate.doubts) == ([("answered", "pass")] * 2, ())
    assert [(change.was, change.now) for change in thread.conclusion.changes] == [("", OWNER)]


@pytest.mark.parametrize(
    ("word", "goes_back"), [("missing", True), ("partly", True), ("unknown", False)]
)
def test_a_skipped_requirement_goes_back_unless_the_conclusion_admits_the_gap(word, goes_back):
    thread = concluded(f"{FACT} [S1]", planner=asking(2), grader=grading("answered", word)).thread
    assert [outcome for outcome, _ in results(thread)] == ["answered", "inconclusive"]
    assert (bool(thread.closing.sent_back), thread.state) == (goes_back, "ready")


def test_an_editor_that_abstains_has_admitted_the_gap_whatever_the_grade():
    thread = concluded(ABSTAIN, grader=grading("missing")).thread
    assert results(thread) == [("inconclusive", "fail")]
    assert (thread.closing.sent_back, thread.gate.doubts) == ((), ())


def test_an_editor_that_abstains_leaves_the_question_inconclusive_whatever_it_cites():
    assert results(concluded(f"{ABSTAIN} It is a deep one. [S1]").thread)[0][0] == "inconclusive"


def with_a_rejected_answer():
    table = Table(script=scripted(**dict.fromkeys(RESEARCHERS, f"{FACT} [S1]")), rounds=1)
    table.run_to("Editor").write("Editor", "Ships find 14 metres of water. [S1]")
    table.run().send(events.ClaimsRequested)
    table.tell(events.Decided, verdicts=((1, False),), reason="It silted up.")
    table.script = scripted(**dict.fromkeys(RESEARCHERS, ABSTAIN))
    table.tell(events.RoundRequested, brief="Again.")
    return table.run_to("Editor")


def test_a_conclusion_that_rests_on_a_rejected_claim_goes_back_in_any_words():
    table = with_a_rejected_answer()
    table.write("Editor", "There is room for large vessels. [S1]")
    (complaint,) = table.run_to_turn("revise").thread.closing.sent_back
    assert "rejected" in complaint.reason and "large vessels" in complaint.reason


def test_the_editor_is_not_asked_to_bring_back_an_answer_that_the_owner_rejected():
    table = with_a_rejected_answer()
    table.script = scripted(grader=grading("unknown"))
    table.write("Editor", ABSTAIN)
    assert (table.run().thread.state, table.thread.closing.sent_back) == ("ready", ())


def test_an_answer_that_the_owner_rejects_no_longer_answers_its_step():
    table = Table(rounds=1).run()
    table.send(events.ClaimsRequested)
    table.tell(events.Decided, verdicts=((1, False),))
    assert outcome_of(table.thread, table.thread.steps[0]) == ("inconclusive", None)


def test_each_step_of_an_ask_is_answered_by_the_sentence_that_quotes_its_passages():
    def grader(_):
        return {"parts": [{"ask": "R1", "claims": ["K1", "K2"], "grade": "answered"}]}

    thread = concluded(f"{FACT} [S1] {OWNER} [S2]", planner=plan(*ASKS[:2]), grader=grader).thread
    outcomes = [outcome_of(thread, step) for step in thread.steps]
    assert outcomes == [("answered", FACT), ("answered", OWNER)]
