"""The editor's conclusion, in each format."""

import pytest

from moot.deliberation import events
from tests.support.scripted import WRITE, passages, scripted
from tests.support.table import FACT, Table, library

TIDES = "Tides reach 3 metres."
SECTIONS = {"answer": 1, "report": 2, "memo": 7}


def alone(format, name="test", **replies):
    tuning = {"solo": True, "name": name}
    return Table(tuning=tuning, script=scripted(**replies), format=format).run_to("Editor")


def headings(table):
    return [(b.level, b.text) for b in table.thread.conclusion.blocks if b.kind == "heading"]


@pytest.mark.parametrize(("format", "sections"), SECTIONS.items())
def test_each_section_is_written_with_every_cited_passage_objection_and_remark(format, sections):
    script = scripted(Skeptic={"objections": [{"claim": "K1", "objection": "The margin is thin."}]})
    search = library(harbour=FACT, tides=TIDES)
    table = Table(tuning={"actions": 1}, script=script, search=search, format=format, hold=True)
    table.write("Explorer", {"actions": [{"action": "search", "query": "tides"}]})
    table.write("Explorer", "Mind the water. [S4]")
    table.run_to("Explorer", 2).write("Explorer", WRITE)
    table.write("Explorer", "I concede that. [S4]")
    table.run().tell(events.Remarked, text="My draught is 9 metres.")
    table.tell(events.ConcludeRequested)

    prompts = table.run().prompts_of("Editor")
    assert len(prompts) == sections
    for prompt in prompts:
        assert passages(prompt)["S4"] == TIDES
        assert all(said in prompt for said in ("margin is thin", "I concede", "My draught is 9"))


@pytest.mark.parametrize(
    ("bench", "middle"),
    [
        ("product", ["What to copy, adapt or avoid", "Product recommendation"]),
        ("small", ["Options"]),
    ],
)
def test_a_memo_has_product_headings_only_on_the_product_bench(bench, middle):
    ending = ["Risks and mitigations", "Validation plan", "Open questions", "Next actions"]
    expected = ["Recommendation", "Sourced findings", *middle, *ending]
    assert headings(alone("memo", bench).run()) == [(1, text) for text in expected]


def test_a_section_that_opens_with_its_own_heading_does_not_say_it_twice():
    table = alone("memo")
    table.write("Editor", f"## Recommendation\n\n{FACT} [S1]\n\n### Why\n\nIt is deep.")
    assert [text for _, text in headings(table.run())[:3]] == [
        "Recommendation",
        "Why",
        "Sourced findings",
    ]
    assert headings(table)[1][0] > 1


def test_what_follows_a_recommendation_is_written_with_it_in_view():
    table = alone("memo")
    table.write("Editor", "Moor at the north quay. [S1]")
    assert "north quay" in table.run().prompts_of("Editor")[-1]


def test_the_table_of_a_report_is_the_editors_own():
    table = alone("report")
    table.write("Editor", f"{FACT} [S1]")
    table.write("Editor", "| | Alder | Birch |\n|-|-|-|\n| Depth | 14 metres [S1] | unknown |")
    cells = [(claim.statement, claim.handles) for claim in table.run().thread.conclusion.claims[1:]]
    assert cells == [("Depth, Alder: 14 metres", ["S1"]), ("Depth, Birch: unknown", [])]


@pytest.mark.parametrize("format", ["report", "memo"])
@pytest.mark.parametrize(("text", "stop_reason"), [("", "stop"), ("```\nrm -r", "length")])
def test_a_later_section_that_fails_twice_is_reported_in_its_place(format, text, stop_reason):
    table = alone(format)
    table.write("Editor")
    for _ in range(2):
        table.write("Editor", text, stop_reason)

    thread = table.run().thread
    assert thread.state == "ready" and "This section is missing" in thread.conclusion.words
    assert all(block.kind != "code" for block in thread.conclusion.blocks)
    assert any("is missing" in notice for notice in thread.notices)


def test_a_retry_goes_on_from_the_sections_that_are_written():
    table = alone("memo")
    table.write("Editor", "Moor at the north quay. [S1]")
    table.tell(events.CancelRequested, seat="Editor")
    assert table.thread.state == "failed"

    table.tell(events.RetryRequested)

    assert table.run().thread.conclusion.claims[0].text == "Moor at the north quay."
    assert len(table.prompts_of("Editor")) == len(headings(table)) == SECTIONS["memo"]


def test_a_reports_claims_lead_back_to_the_researchers_who_first_quoted_their_passage():
    thread = Table(format="report").run().thread
    posts = [thread.claim(name)[0] for name in thread.conclusion.claims[0].origins]
    assert {(post.role, post.round) for post in posts} == {("researcher", 1)}
