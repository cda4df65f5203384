import pytest

from moot.deliberation import events
from moot.deliberation.provenance import caveats, shared_sources
from moot.deliberation.thread import Inspection
from moot.evidence.records import LinkCheck
from moot.prompts.briefing import assign
from tests.support.table import FACT, RESEARCHERS, URL, Table, findings, source


def inspect(table, verdict):
    table.run(lambda thread: thread.state == "gating")
    links = (LinkCheck(url=URL, verdict=verdict, detail="HTTP"),)
    table.send(events.Inspected, key=table.job("inspect").key, inspection=Inspection(links=links))
    table.write("Skeptic")


def test_a_missing_link_gets_one_revision_and_then_blocks_until_the_gate_is_retried():
    table = Table(rounds=1)
    inspect(table, "missing")
    assert f"The link {URL} is missing" in table.prompt("Editor")
    assert f"Editor (first draft):\n{FACT}" in table.prompt("Editor")
    inspect(table, "missing")
    assert (table.thread.state, table.thread.gate.passed) == ("blocked", False)
    table.tell(events.RetryRequested)
    inspect(table, "ok")
    assert table.thread.state == "ready"


@pytest.mark.parametrize("verdict", ["refused", "unreachable", "doubtful", "skipped"])
def test_other_link_verdicts_block_nothing(verdict):
    table = Table(rounds=1)
    inspect(table, verdict)
    assert table.thread.state == "ready"


def test_a_revision_may_not_cite_the_dead_link_when_the_panel_has_another_source():
    other = source("other", locator="http://other.example")
    table = Table(findings((source(), FACT), (other, "Depth is 14 metres.")), rounds=1)
    table.write("Analyst", "Depth is 14 metres. [S2]")
    inspect(table, "missing")
    assert [p.handle for p in assign(table.thread, table.turn("Editor")).passages] == ["S2"]


def test_models_are_told_that_a_refusal_is_no_evidence():
    table = Table()
    table.do(table.job("turn"))
    refused = (LinkCheck(url=URL, verdict="refused"),)
    sentences = table.thread.posts[0].sentences
    table.send(events.Reviewed, key=table.job("review").key, sentences=sentences, links=refused)
    assert "no evidence about the page" in table.run_to("Skeptic").prompt("Skeptic")


@pytest.mark.parametrize(
    ("reply", "grade"),
    [
        ("R1: yes", "pass"),
        ("**R1** - Partly, I think", "partial"),
        ("R1: no", "fail"),
        ("Looks fine to me", "ungraded"),
        ("R1: yes/no", "ungraded"),
        ("R1: yes\nR1: no", "ungraded"),
    ],
)
@pytest.mark.parametrize("validate", [False, True])
def test_grades_advise_unless_validation_was_asked_for(reply, grade, validate):
    table = Table(rounds=1, validate_requirements=validate)
    while table.run(lambda thread: thread.state == "gating").thread.state == "gating":
        table.write("Skeptic", reply)
        table.do(table.job("inspect"))
    assert table.thread.gate.requirements[0].grade == grade
    assert table.thread.state == ("blocked" if validate and grade != "pass" else "ready")


def test_earlier_panel_output_is_labelled_and_answers_nothing():
    note = source("old", "note", "/vault/old.md", panel_output_of="2026-05-01")
    table = Table(findings((note, FACT)))
    assert "own output of 2026-05-01" in table.prompt("Analyst")
    thread = table.run().thread
    assert thread.gate.requirements[0].outcome == "inconclusive"
    assert "no independent support" in " ".join(caveats(thread))


@pytest.mark.parametrize(
    ("second", "is_same"),
    [
        (source("b", locator="https://www.harbour.example/depth/?utm_source=x#top"), True),
        (source("b", locator="http://short.example/1", canonical=URL), True),
        (source("b", locator="http://mirror.example").but(sha256="page"), True),
        (source("b", locator="http://other.example"), False),
    ],
)
def test_one_page_under_two_urls_is_one_source(second, is_same):
    table = Table(findings((source(), FACT), (second, FACT)), rounds=1)
    for seat, handle in zip(RESEARCHERS, ["S1", "S1", "S2", "S2"], strict=True):
        table.write(seat, f"{FACT} [{handle}]")
    assert len(shared_sources(table.thread)) == (1 if is_same else 2)
    assert "not as consensus" in table.run_to("Editor").prompt("Editor")
