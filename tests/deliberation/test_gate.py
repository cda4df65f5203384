import pytest

from moot.deliberation import events
from moot.deliberation.cautions import cautions
from moot.deliberation.closing import Inspection, SourceCheck
from moot.deliberation.provenance import caveats, shared_sources
from moot.evidence.records import LinkCheck
from tests.support.scripted import grading, last_message, scripted
from tests.support.table import FACT, RESEARCHERS, URL, Table, findings, source


def inspect(table, verdict):
    table.run(lambda thread: thread.state == "gating")
    links = (LinkCheck(url=URL, verdict=verdict, detail="HTTP"),)
    table.send(events.Inspected, key=table.job("inspect").key, inspection=Inspection(links=links))
    table.run(lambda thread: thread.state != "gating")


def test_a_missing_link_gets_one_revision_and_then_blocks_until_the_gate_is_retried():
    table = Table(rounds=1)
    inspect(table, "missing")
    assert f"The link {URL} is missing" in table.prompt("Editor")
    assert f"[assistant]\n{FACT} [S1]" in table.prompt("Editor")
    table.run()
    assert (table.thread.state, table.thread.gate.passed) == ("blocked", False)
    table.tell(events.RetryRequested)
    inspect(table, "ok")
    assert table.thread.state == "ready"


@pytest.mark.parametrize("verdict", ["refused", "unreachable", "doubtful", "skipped"])
def test_other_link_verdicts_block_nothing(verdict):
    table = Table(rounds=1)
    inspect(table, verdict)
    assert table.thread.state == "ready"


def test_a_revision_that_gives_up_the_dead_link_passes():
    other = source("other", locator="http://other.example")
    table = Table(findings((source(), FACT), (other, "Depth is 14 metres.")), rounds=1)
    inspect(table, "missing")
    (complaint,) = table.thread.closing.sent_back
    assert complaint.about in last_message(table.prompt("Editor"))
    answer = {"id": complaint.about, "reason": "", "choice": "rewrite", "text": "It is deep. [S2]"}
    table.write("Editor", {"answers": [answer]})
    thread = table.run().thread
    assert (thread.state, [c.source for c in thread.conclusion.citations]) == ("ready", ["other"])


def test_models_are_told_that_a_refusal_is_no_evidence():
    table = Table()
    table.run_to_job("review")
    refused = (LinkCheck(url=URL, verdict="refused"),)
    post, key = table.thread.post(table.job("review").subject), table.job("review").key
    table.send(
        events.Reviewed, key=key, sentences=post.sentences, blocks=post.blocks, links=refused
    )
    assert "no evidence about the page" in table.run_to("Skeptic").prompt("Skeptic")


@pytest.mark.parametrize(
    ("grader", "grade"),
    [
        (grading("answered"), "pass"),
        (grading("partly"), "partial"),
        (grading("missing"), "fail"),
        (grading("unknown"), "fail"),
        ("Looks fine to me", "ungraded"),
        ({"parts": []}, "ungraded"),
    ],
)
@pytest.mark.parametrize("validate", [False, True])
def test_grades_advise_unless_validation_was_asked_for(grader, grade, validate):
    script = scripted(grader=grader)
    thread = (
        Table(tuning={"solo": True}, script=script, validate_requirements=validate).run().thread
    )
    assert thread.gate.requirements[0].grade == grade
    assert thread.state == ("blocked" if validate and grade != "pass" else "ready")


def test_earlier_panel_output_is_labelled_and_answers_nothing():
    note = source("old", "note", "/vault/old.md", panel_output_of="2026-05-01")
    table = Table(findings((note, FACT)))
    assert "no independent support" in table.prompt("Analyst")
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


@pytest.mark.parametrize(
    ("fault", "state"), [("quotes_gone", "ready"), ("quotes_not_in_snapshot", "blocked")]
)
def test_a_quotation_that_left_its_page_is_a_doubt_and_one_never_read_blocks(fault, state):
    table = Table(tuning={"solo": True}).run_to_job("inspect")
    claim = table.thread.conclusion.claims[0]
    check = SourceCheck(source="page", **{fault: (claim.citations[0].quote,)})
    table.send(
        events.Inspected, key=table.job("inspect").key, inspection=Inspection(sources=(check,))
    )

    thread = table.run().thread
    assert [complaint.about for complaint in thread.closing.sent_back] == [claim.id]
    assert thread.state == state and FACT in cautions(thread)[0].text
