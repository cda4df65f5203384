"""Reports and memos, written a section at a time."""

import re

import pytest

from moot.deliberation import events
from moot.deliberation.comparison import NOT_FOUND, NOT_RESEARCHED
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.thread import Inspection
from moot.evidence.records import LinkCheck
from moot.prompts.assignment import fit
from moot.prompts.briefing import assign
from moot.prompts.planning import CASE_AGAINST
from tests.support.scripted import first_passage, sensible, whole
from tests.support.table import FACT, GROUNDS, Table, findings, scripted, source

CHOICE = "Options: gas; coal\nCriteria: cost; smoke"
PAGES = {
    "gas: cost": "Gas is cheap to run.",
    "coal: cost": "A tonne of coal is dear.",
    "gas: smoke": "A blue flame leaves no soot.",
    "coal: smoke": "Chimneys must be swept yearly.",
    f"gas: {CASE_AGAINST}": "Pipes can leak.",
}


def address(query):
    return f"http://ovens.example/{list(PAGES).index(query)}"


def search(query):
    if query not in PAGES:
        return events.Findings()
    return findings((source(address(query), locator=address(query)), PAGES[query]))


def editor(prompt):
    """From passages, the first one. From findings, a new sentence that names one."""
    if passage := first_passage(prompt):
        return f"{passage[1]} [{passage[0]}]"
    finding = re.search(r"\[(K\d+)\]", prompt)
    return f"Point{len(prompt)} follows. [{finding[1]}]" if finding else sensible(prompt)


def choosing(format="report", **tuning):
    script = scripted(planner=CHOICE, Editor=editor)
    question = "Should we bake with gas or coal?"
    return Table(findings(), {"solo": True, **tuning}, question, script, search, format=format)


def headings(thread):
    return [block.text for block in thread.conclusion.blocks if block.kind == "heading"]


def rows(prose):
    places = (index for index, block in enumerate(prose.blocks) if block.kind == "row")
    return [[cell.text for cell in prose.in_block(index)] for index in places]


def next_section(table):
    return table.thread.section(table.run_to_turn("section").turn("Editor").subject)


def write_up_to(table, kind):
    while next_section(table.run_to_turn("section")).kind != kind:
        table.write("Editor")
    return table


def find_missing(table, url):
    dead = Inspection(links=(LinkCheck(url=url, verdict="missing"),))
    table.run_to_job("inspect").send(
        events.Inspected, key=table.job("inspect").key, inspection=dead
    )
    table.write("Editor", purpose="grade")


def test_a_report_opens_with_its_answer_and_a_cited_table_and_has_a_section_a_criterion():
    thread = choosing().run().thread

    conclusion = thread.conclusion
    assert [section.kind for section in thread.outline] == ["answer", "table", *["topic"] * 3]
    assert headings(thread) == ["Cost", "Smoke", CASE_AGAINST.capitalize()]
    assert conclusion.blocks[1].columns == ("", "gas", "coal")
    assert rows(conclusion)[0] == ["Cost", PAGES["gas: cost"], PAGES["coal: cost"]]
    assert rows(conclusion)[2][2] == NOT_FOUND
    assert all(claim.citations for claim in conclusion.claims)
    assert conclusion.claims[1].statement == f"Cost, gas: {PAGES['gas: cost']}"
    assert (conclusion.usage.attempts, thread.state) == (4, "ready")


def test_a_cell_that_nobody_searched_for_does_not_say_that_nothing_was_found():
    assert rows(choosing(steps=4).run().thread.conclusion)[2][1:] == [NOT_RESEARCHED] * 2


def test_each_section_sees_its_own_passages_and_the_answer_sees_the_sections():
    table = choosing()
    assert next_section(table.run_to_turn("section")).heading == "Cost"
    prompt = table.prompt("Editor")
    assert [query for query, text in PAGES.items() if text in prompt] == ["gas: cost", "coal: cost"]

    prompt = write_up_to(table, "answer").prompt("Editor")
    assert all(text in prompt for text in PAGES.values())


def test_a_report_can_be_longer_than_the_models_context():
    table, context = choosing(post_tokens=60, thinking_tokens=0), 3000
    for number in range(4):
        turn = table.run_to_turn("section").turn("Editor")
        fitted, _ = fit(assign(table.thread, turn), lambda prompt: context - len(whole(prompt)))
        handle = fitted.passages[0].handle if fitted.passages else next(iter(fitted.claims))
        words = (f"Item{number}x{n} has trait{number}x{n}. [{handle}]" for n in range(70))
        table.write("Editor", " ".join(words))
    assert len(table.run().thread.conclusion.words) > 2 * context


def test_a_section_loses_what_another_has_said_but_not_a_like_fact_from_another_source():
    table = choosing().run_to_turn("section")
    said = "Bakers who tried it for several long winters report that gas suits them."
    table.write("Editor", f"{said} [S1] Prices vary by region.")
    like = said.replace("gas", "coal")
    table.write("Editor", f"- Prices vary by region.\n- {like} [S4]")

    prose = table.thread.outline[3].prose
    assert ([s.text for s in prose.sentences], len(prose.blocks)) == ([like], 1)


def test_a_section_that_opens_with_its_own_heading_does_not_say_it_twice():
    table = choosing().run_to_turn("section")
    section = next_section(table)
    table.write("Editor", f"{section.heading}:\n\nGas suits bakers. [S1]")

    prose = table.thread.section(section.id).prose
    assert ([s.text for s in prose.sentences], len(prose.blocks)) == (["Gas suits bakers."], 1)


def test_a_section_that_cites_nothing_is_asked_for_once_more_and_then_marked():
    table = choosing().run_to_turn("section")
    table.write("Editor", "It is all much the same.")
    assert table.turn("Editor").refusal == "it cited no passage"
    table.write("Editor", "It is all much the same.")
    assert [claim.mark for claim in table.thread.outline[2].prose.claims] == ["inference"]


def test_a_section_that_fails_is_reported_in_its_place():
    table = choosing().run_to_turn("section")
    table.tell(events.CancelRequested, seat="Editor")
    thread = table.run().thread
    assert "This section is missing: the owner stopped it." in thread.conclusion.words
    assert thread.state == "ready"


def test_without_an_answer_the_thread_fails_and_a_retry_keeps_the_other_sections():
    table = write_up_to(choosing(), "answer")
    written = table.thread.outline[1:]
    table.tell(events.CancelRequested, seat="Editor")
    assert table.thread.state == "failed"
    table.tell(events.RetryRequested)
    assert (table.run().thread.state, table.thread.outline[1:]) == ("ready", written)


def test_a_revision_rewrites_only_what_cites_the_dead_link_and_the_answer():
    table = choosing()
    find_missing(table, address("gas: smoke"))

    unwritten = [s.heading or s.kind for s in table.thread.outline if s.prose is None]
    assert unwritten == ["answer", "Smoke"]
    assert table.thread.sent_back[0] in table.prompt("Editor")
    table.write("Editor", f"{PAGES['coal: smoke']} [S4]")
    conclusion = table.run().thread.conclusion
    assert address("gas: smoke") not in {citation.source for citation in conclusion.citations}
    assert rows(conclusion)[1][1] == NOT_FOUND


def test_a_section_that_recalls_a_missing_link_is_rewritten():
    table, url = choosing().run_to_turn("section"), "http://prices.example/gone"
    table.write("Editor", f"{PAGES['gas: cost']} [S1] More is at {url} today.")
    find_missing(table, url)
    assert url not in table.run().thread.conclusion.words


def test_a_revision_after_the_comparison_was_dropped_has_no_table():
    table = choosing().run_to_job("inspect")
    table.tell(events.StepsDropped, ids=tuple(step.id for step in table.thread.steps))
    find_missing(table, address("gas: cost"))
    assert rows(table.run().thread.conclusion) == []


def test_if_the_revised_answer_fails_the_first_draft_stands():
    table = choosing()
    find_missing(table, address("gas: smoke"))
    first = table.thread.conclusion_id
    write_up_to(table, "answer").tell(events.CancelRequested, seat="Editor")
    find_missing(table, address("gas: smoke"))
    assert (table.thread.state, table.thread.conclusion_id) == ("blocked", first)


def test_a_report_whose_searches_all_failed_is_written_from_the_questions_own_passages():
    table = Table(GROUNDS, script=scripted(Editor=editor), search=search, format="report", rounds=1)
    conclusion = table.run().thread.conclusion
    assert FACT in conclusion.words and conclusion.claims[0].citations
    assert {table.thread.claim(name)[0].role for name in conclusion.claims[0].origins} == {
        "researcher"
    }


@pytest.mark.parametrize(
    ("bench", "middle"),
    [
        ("product", ["What to copy, adapt or avoid", "Product recommendation"]),
        ("small", ["Options"]),
    ],
)
def test_a_memo_has_product_headings_only_on_the_product_bench(bench, middle):
    assert headings(choosing("memo", name=bench).run().thread) == [
        "Recommendation",
        "Sourced findings",
        *middle,
        "Risks and mitigations",
        "Validation plan",
        "Open questions",
        "Next actions",
    ]


def test_what_follows_from_a_memos_recommendation_is_written_from_it_and_anew_with_it():
    table = write_up_to(choosing("memo"), "answer")
    table.write("Editor", "Buy the gas oven.")
    assert next_section(table).kind == "risks" and "Buy the gas oven." in table.prompt("Editor")

    find_missing(table, address("coal: smoke"))

    kept = [section.kind for section in table.thread.outline if section.prose]
    assert kept == ["findings", "options", "table"]


@pytest.mark.parametrize(
    ("format", "waves"),
    [
        ("report", [["topic"] * 3, ["answer"]]),
        (
            "memo",
            [["findings"], ["options"], ["answer"], ["risks", "validation", "open", "actions"]],
        ),
    ],
)
def test_sections_that_do_not_rest_on_each_other_are_written_side_by_side(format, waves):
    table = choosing(format).run_to_turn("section")
    for kinds in waves:
        jobs = wanted_jobs(table.thread)
        assert [table.thread.section(turn.subject).kind for turn in table.thread.turns] == kinds
        for job in reversed(jobs):
            table.do(job)
        table.run(lambda thread: thread.turns or thread.conclusion)
    assert headings(table.thread) == headings(choosing(format).run().thread)


def test_a_comparison_takes_each_option_in_turn_and_the_model_makes_the_choice():
    table = choosing()

    def leads(kind):
        moves = assign(write_up_to(table, kind).thread, table.turn("Editor")).moves
        return [(move.lead, move.choices) for move in moves]

    assert leads("topic") == [("gas", ()), ("coal", ())]
    assert leads("answer") == [("I recommend", ())]
