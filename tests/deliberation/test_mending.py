"""The editor acts on flags, with the real librarian and a stand-in for the checker's model."""

import json

import pytest

from moot.client.result import thread_result
from moot.export.runs import write_stale_runs
from moot.grounding.ranking.reader import Reader
from moot.prompts.briefing import assign
from moot.store.snapshots import run_directory
from tests.support.entailment import judge_by_words
from tests.support.rig import FACT, Rig, write_page
from tests.support.scripted import first_passage, sensible, speaker

LONG = ", and it was dredged in 1987, and ferries leave from the north quay twice a day"
WRONG = FACT.replace("14", "41")


@pytest.fixture(autouse=True)
def checker(monkeypatch):
    judge_by_words(monkeypatch)


def editing(conclusion, mended=None):
    def script(prompt):
        if speaker(prompt) == "Editor" and first_passage(prompt):
            return conclusion.format(first_passage(prompt)[0])
        return mended if speaker(prompt) == "mender" and mended is not None else sensible(prompt)

    return script


def test_a_flagged_sentence_is_mended_before_the_owner_sees_it(home):
    rig = Rig(home, editing(f"{WRONG} [{{0}}] It was dredged in 1987. [{{0}}]"), checker={})

    thread = rig.ask(bench="quick")

    mended, untouched = thread.conclusion.claims
    assert (mended.text, mended.first_wording, mended.support.supported) == (FACT, WRONG, True)
    assert (untouched.first_wording, thread.sent_back, thread.state) == ("", [], "ready")
    (prompt,) = rig.loader.prompts("mender")
    assert WRONG in prompt and FACT in prompt
    assert not any(WRONG in entry.body for entry in rig.feed())


@pytest.mark.parametrize(
    "reply", ["Not stated.", f"Fact: {WRONG}", "", "I am a teapot.", f"Fact: {FACT[:-1]}{LONG}."]
)
def test_one_that_cannot_be_mended_becomes_an_inference_and_the_owner_is_told(home, reply):
    rig = Rig(home, editing(f"It was dredged in 1987. [{{0}}] {WRONG} [{{0}}]", reply), checker={})

    thread = rig.ask(bench="quick")

    conclusion = thread_result(rig.panel.places, thread).conclusion
    assert [(s.label, len(s.citations)) for s in conclusion.sentences] == [
        ("", 1),
        ("inference", 0),
    ]
    assert "did not bear it out" in conclusion.text and "14, not 41" in conclusion.text


@pytest.mark.parametrize(("before", "mended"), [(f"{FACT} [{{0}}] ", 0), ("", 1)])
def test_a_step_beyond_a_passage_is_mended_only_if_nothing_else_cites_it(home, before, mended):
    rig = Rig(home, editing(before + "So the harbour suits large tankers. [{0}]"), checker={})

    thread = rig.ask(bench="quick")

    assert len(rig.loader.prompts("mender")) == mended
    assert [claim.text for claim in thread.conclusion.claims if claim.citations] == [FACT]
    told = thread_result(rig.panel.places, thread).conclusion.text
    assert ("for going beyond what was cited: 1 sentence" in told) != bool(mended)


def test_a_mend_that_fails_too_is_undone(home):
    step = "So the harbour suits large tankers."
    rig = Rig(home, editing(f"{step} [{{0}}]", "Fact: The passages do not say."), checker={})
    (claim,) = rig.ask(bench="quick").conclusion.claims
    assert (claim.text, claim.mark, claim.lost_its_citation) == (step, "inference", True)


def test_a_sentence_with_another_passages_handle_gets_the_one_that_supports_it(home, tmp_path):
    gulls = "Gulls nest in the deep harbour at Port Alder."
    pages = [write_page(tmp_path, FACT), write_page(tmp_path, gulls, "gulls.md")]
    rig = Rig(home, editing(f"{gulls} [{{0}}]"), checker={})

    (claim,) = rig.ask(sources=pages, bench="quick").conclusion.claims

    assert ([c.quote for c in claim.citations], rig.loader.prompts("mender")) == ([gulls], [])


def test_a_passage_that_only_a_step_read_can_be_the_one_that_was_meant(home, tmp_path):
    gulls = "Gulls nest in the deep harbour all through the spring."
    too_long = gulls + " They are loud." * 2
    pages = [write_page(tmp_path, FACT), write_page(tmp_path, too_long, "gulls.md")]
    benches = {"lone": {"seats": ["Editor"], "evidence_characters": 300}}
    rig = Rig(home, editing(f"{gulls} [{{0}}]"), checker={}, benches=benches)

    thread = rig.ask(sources=pages, bench="lone")

    (citation,) = thread.conclusion.citations
    assert citation.quote == gulls and citation.passage not in thread.core


def test_a_restart_while_mending_loses_nothing(home):
    rig = Rig(home, editing(f"{WRONG} [{{0}}]"), checker={})
    thread_id = rig.open(bench="quick")
    rig.run(lambda: any(turn.purpose == "mend" for turn in rig.store.thread(thread_id).turns))
    rig.restart()
    rig.run()
    assert [claim.text for claim in rig.store.thread(thread_id).conclusion.claims] == [FACT]


def test_a_reports_answer_is_written_from_the_quotation_of_a_flagged_finding(home):
    rig = Rig(home, editing(f"{WRONG} [{{0}}]"), checker={})

    thread = rig.ask(bench="quick", format="report")

    answer_prompt = rig.loader.prompts("Editor")[-1]
    assert FACT in answer_prompt and WRONG not in answer_prompt
    assert not any(claim.flagged for claim in thread.conclusion.claims)


def test_the_checker_picks_the_quotation_and_a_derived_figure_is_shown_as_such(home, tmp_path):
    page = write_page(tmp_path, f"Gulls nest in the harbour at Port Alder. {FACT}")
    claim = 'The harbour at Port Alder is 46 feet deep. [{0} "Gulls nest in the harbour"]'
    rig = Rig(home, editing(claim), checker={})

    thread = rig.ask(sources=[page], bench="quick")

    write_stale_runs(rig.panel.places, rig.store)
    run, working = run_directory(rig.panel.places, thread), "14 metres = 45.93 feet"
    assert [citation.quote for citation in thread.conclusion.citations] == [FACT]
    assert json.loads((run / "claims.json").read_text())[-1]["derived"] == [working]
    for name in ("decision.md", "report.html"):
        assert f"Derived: {working}" in (run / name).read_text().replace("</b>", "")


@pytest.mark.parametrize(
    ("plan", "is_graded"),
    [("1. How deep is the harbour?", False), ("1. Which harbour?\n2. Which port?", True)],
)
def test_a_sentence_that_lost_its_source_is_graded_only_where_steps_must_be_joined(
    home, plan, is_graded
):
    editor = editing(f"So the harbour suits large tankers. [{{0}}] {FACT} [{{0}}]")
    rig = Rig(home, lambda p: plan if speaker(p) == "planner" else editor(p), checker={})

    rig.ask(bench="quick")

    (prompt,) = rig.loader.prompts("grader")
    assert ("tankers" in prompt, FACT in prompt) == (is_graded, True)


@pytest.mark.parametrize(
    ("before", "reader_agrees", "lead"),
    [
        ("", True, f"Fact: {FACT}"),
        ("", False, ""),
        ("It was dredged in 1987. [{0}] ", True, ""),
    ],
)
def test_a_garbled_answer_gives_way_to_the_quotation_that_research_found(
    home, monkeypatch, before, reader_agrees, lead
):
    monkeypatch.setattr(
        Reader, "verdicts", lambda _, __, found: dict.fromkeys(found, reader_agrees)
    )
    rig = Rig(home, editing(f"{before}{WRONG} [{{0}}]"), checker={})
    name = rig.open(bench="quick")

    rig.run(until=lambda: any(turn.purpose == "mend" for turn in rig.store.thread(name).turns))

    thread = rig.store.thread(name)
    (move,) = assign(thread, thread.turns[0]).moves
    assert (move.lead, bool(move.tokens)) == (lead, not lead)
