"""report.html, read as a document and used in a browser."""

import json
import re

import lxml.html
import pypdfium2
import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from moot.deliberation.brief import Parent
from moot.deliberation.closing import Filing
from moot.deliberation.discussion import Comparison
from moot.deliberation.plan import Step
from moot.export.report import render_report
from moot.export.report.statements import CONTEXT_CHARACTERS
from moot.export.report.timing import clock_time
from moot.export.runs import write_run
from moot.paths import Places
from moot.render import announce
from moot.store.snapshots import Snapshots, run_directory
from tests.support import browser
from tests.support.marked import SQL, marked_thread
from tests.support.rig import PAGE, Rig
from tests.support.structured import CONCLUSION, QUOTED_CODE, structured_thread
from tests.support.troubled_thread import (
    DEPTH,
    DREDGED,
    START,
    SURVEY_URL,
    troubled_thread,
    with_conclusion,
)

MARKUP = (
    "</script></title></style></pre><script>window.ran = 1</script>"
    '"><img src=x onerror="window.ran = 1"><a href="javascript:window.ran = 1">{{ 7 * 7 }}'
)
UNBREAKABLE = "x" * 300
TIMEOUT = 120


@pytest.fixture
def places():
    return Places.from_environment()


@pytest.fixture
def troubled(places):
    return troubled_thread(places)


def parsed(thread, snapshots):
    return lxml.html.fromstring(render_report(thread, snapshots))


def text_of(element):
    return " ".join(element.text_content().split())


def section(page, name):
    return text_of(page.get_element_by_id(name))


def found(page, name, css_class):
    return page.get_element_by_id(name).find_class(css_class)


def evidence(page, place):
    return page.get_element_by_id(found(page, "conclusion", "sentence")[place].get("href")[1:])


def matrix(page):
    rows = page.find_class("matrix")[0].findall("tr")[1:]
    return {row[0].text: [text_of(cell) for cell in row[1:]] for row in rows}


def test_each_sentence_of_the_conclusion_carries_its_mark(troubled):
    page = parsed(*troubled)
    sentences = found(page, "conclusion", "sentence")
    assert [(sentence.find_class("words")[0].tag, text_of(sentence)) for sentence in sentences] == [
        ("span", "The harbour is 14 metres deep at low water. [1]"),
        ("span", "⚠ Doubted: It was dredged in 1997. [2]"),
        ("span", "Two ferries sail each day. [3]"),
        ("span", "So most coasters can enter at any tide. ⟨own⟩"),
        ("span", "Berths may be cheaper in winter. ⟨guess⟩"),
        ("s", "No pilot is needed. ⟨rejected by the owner: the port requires one⟩"),
    ]
    assert "1 not checked" in text_of(found(page, "conclusion", "tally")[0])
    assert "the passage says 1987, not 1997" in text_of(evidence(page, 1))


def test_every_claim_in_a_list_or_a_cell_opens_its_evidence(places):
    thread, snapshots = structured_thread(places)
    page, claims = parsed(thread, snapshots), thread.conclusion.claims
    assert len(found(page, "conclusion", "sentence")) == len(claims)
    assert text_of(evidence(page, 2).find_class("claim")[0]).startswith("North, Depth: 14 metres")
    assert evidence(page, -1).findtext(".//blockquote[@class='verbatim']/mark") == QUOTED_CODE


def test_the_plan_shows_what_each_step_searched_found_and_quoted(places):
    thread, snapshots = structured_thread(places)
    thread.plan.steps += (Step(id="Q4", question="Why?", after=("Q1",), status="dropped"),)
    page = parsed(thread, snapshots)
    assert section(page, "step-Q1").startswith("answered Q1 How deep")
    assert f"2 passages in Harbour survey Read 14 metres {DEPTH}" in section(page, "step-Q1")
    assert "Searched “alder” · wikipedia: failed" in section(page, "step-Q2")
    assert page.get_element_by_id("step-Q3").findtext(".//pre/code") == QUOTED_CODE
    assert section(page, "step-Q4") == "dropped Q4 Why? Added by the owner. After Q1."


def test_each_action_is_shown_with_its_seat_reason_and_outcome(home, places):
    thread = marked_thread(home)
    page = parsed(thread, Snapshots(places, thread))
    query, calculation = map(text_of, page.get_element_by_id("actions").iter("li"))
    assert re.fullmatch(rf"A\d Editor: query {re.escape(SQL)} To total the fees · 1 row.", query)
    assert "135 * 4" in calculation and "It comes to 540." in calculation
    assert page.xpath("//nav/a[@href='#actions']")
    assert SQL in evidence(page, 0).findtext(".//mark")


def test_sources_that_disagree_stand_side_by_side_with_their_dates(troubled):
    thread, snapshots = troubled
    thread.evidence.sources = (thread.sources[0].but(date="1990-05-01"), *thread.sources[1:])
    older, other = map(text_of, found(parsed(thread, snapshots), "disputes", "conflict")[0])
    assert older == f"{DREDGED} Harbour survey, § Depths, page 3 · dated 1990-05-01"
    assert "The Alder Gazette" in other and "undated" in other


def test_a_follow_up_shows_the_thread_that_it_follows(troubled):
    thread, snapshots = troubled
    parent = Parent(id="ff0011", title="Ports", asked="", question="?", conclusion=("Alder.",))
    thread.brief, thread.plan.meaning = thread.brief.but(parent=parent), "How deep is Alder?"
    page = parsed(thread, snapshots)
    assert "Follows up thread ff0011: Ports" in section(page, "follows")
    assert "no independent support" in section(page, "follows")
    assert "Understood as: How deep is Alder?" in text_of(page.find(".//header"))


def test_a_seat_that_works_alone_has_no_rounds_matrix_or_discussion(home):
    rig = Rig(home, options={"bench": "quick"})
    page = written_report(rig, rig.ask().id)
    ids = set(page.xpath("//@id"))
    assert "plan" in ids and not ids & {"contradictions", "discussion"}
    assert {href[1:] for href in page.xpath("//a/@href") if href[0] == "#"} <= ids
    assert "The editor’s own grade" in section(page, "requirements")
    assert "Discussion" not in section(page, "time")
    assert section(page, "plan").count("sources: found") == 1
    assert "round" not in text_of(page.find(".//header"))
    assert evidence(page, 0).findtext(".//mark") == PAGE


@pytest.mark.parametrize("tex", [r"\frac{", "a^b^c", r"\left(", r"\href{javascript:x}{y}"])
def test_a_formula_that_cannot_be_set_is_shown_as_its_source(places, tex):
    page = parsed(*structured_thread(places, f"$$\n{tex}\n$$"))
    assert [code.text for code in found(page, "conclusion", "prose")[0].iter("code")] == [tex]


def test_a_title_cut_from_the_question_does_not_repeat_it(troubled):
    thread, snapshots = troubled
    thread.brief = thread.brief.but(title="How deep is the…")
    header = parsed(thread, snapshots).find(".//header")
    assert header.findtext("h1") == thread.brief.question
    assert text_of(header).count("How deep") == 1


def test_a_sentence_leads_to_its_passage_and_all_that_identifies_the_source(troubled):
    panel, source = evidence(parsed(*troubled), 0), troubled[0].sources[0]
    assert panel.findtext(".//mark") == DEPTH
    assert panel.find(".//figcaption//a").get("href") == SURVEY_URL
    retrieved = f"{source.retrieved_at:%Y-%m-%d %H:%M}"
    facts = (source.title, source.sha256, retrieved, "page 3", "Support 0.93", "link refused")
    for fact in (*facts, "from what Analyst said"):
        assert fact in text_of(panel)


def test_an_unchecked_sentence_gives_the_reason_and_no_score(troubled):
    said = text_of(evidence(parsed(*troubled), 2))
    assert "the language is unknown" in said
    assert "Support" not in said


def test_only_a_stretch_of_the_snapshot_is_embedded(troubled):
    page = parsed(*troubled)
    stretch = text_of(evidence(page, 0).find(".//blockquote"))
    assert "It was last dredged" in stretch
    assert len(stretch) <= len(DEPTH) + 2 * (CONTEXT_CHARACTERS + len("… "))
    assert "The survey begins" not in text_of(page)


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_text("?")])
def test_an_absent_or_damaged_snapshot_is_said_and_nothing_is_highlighted(troubled, spoil):
    thread, snapshots = troubled
    spoil(snapshots.path(thread.sources[0]))
    page = parsed(thread, snapshots)
    assert section(page, "cautions").count("Harbour survey is missing or damaged") == 1
    assert DEPTH in text_of(evidence(page, 0))
    assert evidence(page, 0).find(".//mark") is None


def test_a_quotation_that_is_not_at_its_offsets_is_not_passed_off_as_the_source(troubled):
    thread, snapshots = troubled
    sentence = thread.conclusion.sentences[0]
    moved = sentence.but(citations=(sentence.citations[0].but(start=0),))
    with_conclusion(thread, sentences=(moved,))
    panel = evidence(parsed(thread, snapshots), 0)
    assert "does not hold the quotation" in text_of(panel)
    assert panel.find(".//mark") is None


def test_requirements_show_their_outcomes_and_follow_ups(troubled):
    said = section(parsed(*troubled), "requirements")
    assert "answered How deep is the harbour at Port Alder?" in said
    assert "not researched What does a berth cost?" in said
    assert troubled[0].gate.requirements[1].follow_up in said


def test_every_warning_given_before_approval_is_in_the_report(troubled):
    page = parsed(*troubled)
    assert len(found(page, "cautions", "caution")) == len(announce.warnings(troubled[0]))
    for words in (
        "did not pass this draft",
        "is missing (HTTP 404)",
        "Doubted: “It was dredged",
        "has changed since it was read",
        "no evidence about the page",
        "Missing turns: Pragmatist",
        "A page could not be read.",
        "All seats share one model.",
    ):
        assert words in section(page, "cautions")


def test_a_verdict_on_an_earlier_draft_is_not_taken_for_one_on_the_revision(troubled):
    thread, snapshots = troubled
    thread.discussion.posts += (thread.conclusion.but(id="p7", at=thread.gate.at + 1),)
    thread.closing.conclusion_id = "p7"
    page = parsed(thread, snapshots)
    assert "did not pass an earlier draft" in section(page, "cautions")
    assert "earlier draft" in section(page, "p6")


def test_a_note_filed_over_the_gate_shows_the_override_and_what_blocked(troubled):
    thread, snapshots = troubled
    thread.state, thread.reason = "filed", ""
    thread.review.filing = Filing(
        path="/vault/alder.md", text="", revision="r", override="I have a copy"
    )
    page = parsed(thread, snapshots)
    assert "overrode the gate. I have a copy" in text_of(page.find(".//header"))
    assert "is missing (HTTP 404)" in section(page, "cautions")


def test_the_matrix_tells_conflict_from_none_and_from_nothing_to_compare(troubled):
    page = parsed(*troubled)
    assert matrix(page)["Explorer"] == ["0", "", "0", "–", "1"]
    assert matrix(page)["Skeptic"] == ["0", "1", "0", "–", ""]
    assert "too shallow for ferries" in section(page, "conflict-1")


@pytest.mark.parametrize(
    ("comparison", "words"),
    [
        (None, "Not looked for"),
        (Comparison(is_made=False), "Not looked for"),
        (Comparison(), "found no contr"),
    ],
)
def test_not_having_looked_differs_from_having_found_nothing(troubled, comparison, words):
    troubled[0].discussion.comparison = comparison
    assert words in section(parsed(*troubled), "contradictions")


def test_one_page_under_two_addresses_is_one_source_behind_two_seats(troubled):
    page = parsed(*troubled)
    rows = page.get_element_by_id("sources").findall("ol/li")
    seats = [[seat.text for seat in row.find_class("seat")] for row in rows]
    assert seats == [["Analyst"], ["Explorer", "Scholar"]]
    assert "not as consensus" in section(page, "sources")
    assert "1 source that nobody cited" in section(page, "sources")


def test_the_discussion_shows_missing_turns_and_addresses_that_nobody_read(troubled):
    page = parsed(*troubled)
    assert "This turn is missing: it was empty. 1 refused attempt" in section(page, "p4")
    assert "https://recalled.invalid/ was recalled by the model, not read" in section(page, "p5")


def test_time_counts_every_visit_to_a_stage_but_not_the_wait_for_review(troubled):
    thread, snapshots = troubled
    thread.history += (("gating", START + 800), ("blocked", START + 810))
    said = section(parsed(thread, snapshots), "time")
    assert "On the clock: 2 min 15 s" in said
    assert "At the gate 25 s" in said
    assert "Explorer, round 1 14 s 1,200 tokens read" in said


def test_times_are_given_in_the_units_that_suit_them():
    assert list(map(clock_time, (0.26, 59.7, 7322))) == ["0.3 s", "1 min 0 s", "2 h 2 min"]


def test_every_link_within_the_page_has_one_target(troubled):
    page = parsed(*troubled)
    ids = page.xpath("//@id")
    assert len(ids) == len(set(ids))
    assert {href[1:] for href in page.xpath("//a/@href") if href[0] == "#"} <= set(ids)


@pytest.mark.parametrize("locator", ["javascript:alert(1)//https://", "data:text/html,x", "//host"])
def test_markup_in_any_text_adds_no_element_and_only_web_pages_are_linked(places, locator):
    page = parsed(*troubled_thread(places, MARKUP, locator))
    assert len(page.xpath("//script")) == 1
    assert not page.xpath("//img | //@onerror | //@src")
    assert all(href.startswith(("#", "https://")) for href in page.xpath("//a/@href"))
    assert MARKUP in page.findtext(".//title")
    assert MARKUP in evidence(page, 0).findtext(".//mark")
    assert locator in text_of(evidence(page, 0))


def written_report(rig, thread_id):
    places = rig.panel.places
    thread = write_run(places, rig.store, thread_id)
    return lxml.html.fromstring((run_directory(places, thread) / "report.html").read_bytes())


def test_a_run_directory_has_a_report_at_every_step_of_a_thread(home):
    rig, states = Rig(home), set()
    thread_id = rig.open()
    assert "There is no conclusion" in section(written_report(rig, thread_id), "conclusion")

    def is_ready():
        states.add(written_report(rig, thread_id).xpath("//header//@data-kind")[0])
        return "ready" in states

    rig.run(until=is_ready)
    assert states >= {"discussing", "concluding", "gating", "ready"}
    assert evidence(written_report(rig, thread_id), 0).findtext(".//mark") == PAGE


def test_a_failed_thread_says_why(home):
    rig = Rig(home, script=lambda prompt: "")
    page = written_report(rig, rig.ask().id)
    assert "No researcher produced a post" in section(page, "reason")
    assert "Missing turns" in section(page, "cautions")


@pytest.fixture(scope="module")
def driver():
    if not browser.is_installed():
        pytest.skip(browser.ABSENT)
    with browser.chromium() as started:
        yield started


@pytest.fixture
def visit(driver, places, tmp_path):
    """Opens a report, and returns its sentences."""

    def open_report(size=browser.PHONE, **texts):
        path = tmp_path / "report.html"
        path.write_text(render_report(*troubled_thread(places, **texts)), encoding="utf-8")
        for log in ("browser", "performance"):
            driver.get_log(log)
        browser.show(driver, path, size)
        return driver.find_elements(By.CLASS_NAME, "sentence")

    return open_report


def highlights_in_sight(driver):
    return driver.execute_script(
        """return [...document.querySelectorAll("mark")].filter((mark) => {
          const [line] = mark.getClientRects();
          return line && document.elementFromPoint(line.x + 2, line.y + 5) === mark;
        }).map((mark) => mark.textContent)"""
    )


def wait_until_open(driver, sentence):
    WebDriverWait(driver, TIMEOUT, 0.02).until(lambda _: sentence.get_attribute("aria-current"))


@pytest.mark.slow
@pytest.mark.parametrize("size", [browser.PHONE, browser.DESKTOP])
def test_a_click_reveals_the_highlighted_passage_and_close_hides_it(driver, visit, size):
    sentences = visit(size)
    assert highlights_in_sight(driver) == []
    sentences[0].click()
    assert highlights_in_sight(driver) == [DEPTH]
    driver.find_element(By.CSS_SELECTOR, ".evidence:target .close").click()
    assert highlights_in_sight(driver) == []


@pytest.mark.slow
def test_the_keyboard_opens_a_passage_and_returns_to_its_sentence(driver, visit):
    first = visit()[0]
    ActionChains(driver).send_keys(Keys.TAB, Keys.ENTER).perform()
    wait_until_open(driver, first)
    assert driver.switch_to.active_element.find_element(By.TAG_NAME, "mark").text == DEPTH
    ActionChains(driver).send_keys(Keys.ESCAPE).perform()
    assert highlights_in_sight(driver) == []
    assert driver.switch_to.active_element == first


@pytest.mark.slow
def test_opening_and_closing_a_passage_keeps_the_readers_place(driver, visit):
    last = visit()[-1]
    place = driver.execute_script(
        "arguments[0].scrollIntoView({block: 'center'}); return scrollY", last
    )
    last.click()
    wait_until_open(driver, last)
    driver.find_element(By.CSS_SELECTOR, ".evidence:target .close").click()
    assert driver.execute_script("return scrollY") == place > 0


@pytest.mark.slow
def test_a_passage_opens_where_scripts_are_switched_off(driver, visit):
    driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        visit()[0].click()
        assert highlights_in_sight(driver) == [DEPTH]
    finally:
        driver.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), browser.PHONE, browser.DESKTOP])
def test_nothing_overflows_sideways_however_long_its_words(driver, visit, size):
    visit(size, extra=UNBREAKABLE, locator=SURVEY_URL + UNBREAKABLE)
    overflow = driver.execute_script(
        """document.querySelectorAll("details").forEach((details) => (details.open = true));
        document.querySelectorAll(".sentence")[1].click();
        return [document.documentElement, document.querySelector(".evidence:target")]
          .map((box) => box.scrollWidth - box.clientWidth)"""
    )
    assert overflow == [0, 0]


WIDE = f"""{CONCLUSION}
| {UNBREAKABLE} | b |
|---|---|
| `{UNBREAKABLE}` | ${"x + " * 60}x$ |

So ${"x + " * 60}x$.

```
{UNBREAKABLE} the-end
```

$${"x + " * 60}x$$
"""


@pytest.fixture
def wide(places, tmp_path):
    path = tmp_path / "wide.html"
    path.write_text(render_report(*structured_thread(places, WIDE)), encoding="utf-8")
    return path


@pytest.mark.slow
@pytest.mark.parametrize("size", [(320, 568), browser.DESKTOP])
def test_wide_blocks_stay_within_the_page_and_a_cell_can_be_clicked(driver, wide, size):
    browser.show(driver, wide, size)
    assert driver.execute_script("return document.documentElement.scrollWidth") == size[0]
    above, below = driver.find_elements(By.CSS_SELECTOR, "mfrac > *")
    assert above.rect["y"] < below.rect["y"]
    driver.find_element(By.CSS_SELECTOR, "td .sentence").click()
    assert highlights_in_sight(driver) == [DEPTH]


@pytest.mark.slow
def test_on_paper_quotations_and_addresses_are_spelt_out_and_no_code_is_cut_off(driver, wide):
    browser.show(driver, wide, browser.DESKTOP)
    pages = pypdfium2.PdfDocument(browser.printed(driver))
    text = " ".join(" ".join(p.get_textpage().get_text_bounded() for p in pages).split())
    conclusion = text.partition("REQUIREMENTS")[0]
    for words in (DEPTH, SURVEY_URL, "the passage says 1987, not 1997", "the-end"):
        assert words in conclusion
    assert "Tide almanac" in text and "Select a sentence" not in text


@pytest.mark.slow
def test_hostile_text_runs_nothing_and_the_page_requests_nothing(driver, visit):
    first = visit(extra=MARKUP, locator="javascript:window.ran = 1")[0]
    driver.execute_script("arguments[0].click()", first)
    wait_until_open(driver, first)
    driver.find_element(By.CSS_SELECTOR, ".evidence:target .title").click()
    assert driver.execute_script("return window.ran") is None
    assert MARKUP in driver.find_element(By.TAG_NAME, "h1").text
    events = [json.loads(entry["message"])["message"] for entry in driver.get_log("performance")]
    asked = [e["params"]["request"] for e in events if e["method"] == "Network.requestWillBeSent"]
    assert {request["url"] for request in asked} == {driver.current_url.partition("#")[0]}
    assert driver.get_log("browser") == []


@pytest.mark.slow
def test_the_policy_stops_a_script_or_an_image_that_got_into_the_page(driver, troubled, tmp_path):
    (tmp_path / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    planted = '<main><script>window.ran = 1</script><img src="dot.svg">'
    path = tmp_path / "tampered.html"
    path.write_text(render_report(*troubled).replace("<main>", planted), encoding="utf-8")
    browser.show(driver, path)
    assert driver.execute_script("return [window.ran, document.images[0].naturalWidth]") == [
        None,
        0,
    ]
