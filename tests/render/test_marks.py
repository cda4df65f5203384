"""Every mark in every place, and that no model or page can make one."""

import json
import re
from datetime import date

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.text import Text

from moot.auditing.filed_claims import FiledNote
from moot.deliberation.discussion import Revision
from moot.deliberation.effects import Show
from moot.evidence.records import Check, Run
from moot.grounding.documents.markdown_note import read_markdown
from moot.paths import Places
from moot.render.announce import show
from moot.render.body import body
from moot.store.snapshots import Snapshots
from moot.vault.note import render_note
from tests.support.five_places import PAGES, note, said, terminal
from tests.support.marked import AMENDMENT, SQL, WHY, marked_thread
from tests.support.rendering import ACTIVE_TEXT, as_obsidian, as_zulip, assert_no_plugin_acts
from tests.support.review import moot
from tests.support.structured import structured_thread
from tests.support.troubled_thread import with_conclusion

MARKED = (
    "Your berth cost 135 crowns this summer. ⟨computed⟩ A year would cost 540 crowns. ⟨computed⟩",
    "So notice given on 1 June ends it in July. ⟨applied⟩",
    "Never leave a boat unattended. ⟨own⟩ Fees may rise in winter. ⟨guess⟩",
    "⚠ Doubted: Small boats moor free. ⚠ Contradicted: The notice is always three months. "
    f"⟨Berth amendment says “{AMENDMENT}”⟩",
    f"The office never closes. ⟨rejected by the owner: {WHY}⟩ Long boats pay double.",
    "berth --release --force ⚠ No source has --force.",
)
CHANGES = (
    "“Long boats pay triple.” became “Long boats pay double.” Reason: The terms say double.",
    "Withdrawn: “Dogs are banned.” Reason: No source says so.",
)
RESULTS = (
    f'{SQL} Tables read: fees.csv (3 rows) Result: 1 row sum("Fee") 135',
    "Calculation: 135 * 4 From Query: 135",
)


@pytest.fixture
def marked(home):
    thread = marked_thread(home)
    return thread, Snapshots(Places.from_environment(), thread)


def test_every_place_shows_each_mark_the_authors_emphasis_and_each_change(marked):
    for place, render in PAGES.items():
        page = render(*marked)
        text = said(page)
        if place == "zulip":
            text += said(as_zulip(show(marked[0], Show(what="gate")).text))
        # The JSON has its quotations as data.
        expected = (*MARKED, *CHANGES, *RESULTS * (place != "json"))
        assert [words for words in expected if words not in text] == [], place
        assert re.search(
            r"three months\s?\[3\] and the amendment for two\s?\[4\], from May\.",
            page.text_content(),
        ), place
        assert list(map(said, page.iter("strong")))[place == "zulip" :][:2] == [
            "135 crowns",
            "Never",
        ], place
        assert list(map(said, page.iter("em", "i"))) == ["three"], place
        assert list(map(said, page.iter("s")))[:2] == [
            "The notice is always three months.",
            "The office never closes.",
        ], place


def styled(thread, has):
    text = Text.from_ansi(terminal(thread, 400))
    return [text.plain[span.start : span.end] for span in text.spans if has(span.style)]


def coloured(thread, number):
    return styled(thread, lambda style: style.color and style.color.number == number)


RED, GREEN, MAGENTA = 1, 2, 5


def test_a_terminal_colours_the_marks_and_keeps_italics_for_the_author(marked):
    thread, _ = marked
    text = " ".join(re.sub(r"\s?\[\d\]|┄", "", Text.from_ansi(terminal(thread)).plain).split())
    assert [words for words in (*MARKED, *CHANGES, *RESULTS) if words not in text] == []
    assert styled(thread, lambda style: style.italic) == ["three"]
    assert coloured(thread, GREEN)[:3] == ["⟨computed⟩", "⟨computed⟩", "⟨applied⟩"]
    assert coloured(thread, MAGENTA)[:2] == ["⟨own⟩", "⟨guess⟩"]
    assert coloured(thread, RED)[:2] == ["⚠ Doubted:", "⚠ Contradicted:"]


def test_the_json_gives_each_mark_verdict_and_change_as_data(marked):
    result = json.loads(moot("show", "latest", "--json").out)
    conclusion = result["conclusion"]
    sentences = conclusion["sentences"]
    assert [(s["mark"], s["verdict"], s["label"].partition(":")[0]) for s in sentences] == [
        *[("computed", "stated", "computed")] * 2,
        ("cited", "stated", ""),
        ("applied", "follows", "applied"),
        ("inference", None, "inference"),
        ("hypothesis", None, "hypothesis"),
        ("cited", "unsupported", "flagged"),
        ("cited", "contradicted", "flagged"),
        ("inference", None, "rejected by the owner"),
        ("cited", "stated", ""),
    ]
    assert " ".join(sentences[0]["citations"][0]["quote"].split()) == RESULTS[0]
    assert [citation["quote"] for citation in sentences[7]["against"]] == [AMENDMENT]
    assert conclusion["blocks"][-1]["unsourced"] == ["--force"]
    assert [(change["was"], change["now"]) for change in conclusion["changes"]] == [
        ("Long boats pay triple.", "Long boats pay double."),
        ("Dogs are banned.", ""),
    ]
    assert {"query", "calculate"} <= {action["action"] for action in result["actions"]}


def test_a_doubt_under_a_quotation_that_two_sentences_share_names_its_sentence(marked):
    assert "⚠ On “Small boats moor free.”: The terms speak only" in note(marked[0])


def test_a_contradicted_view_that_cites_nothing_has_its_reason_beside_it():
    thread, _ = structured_thread(Places.from_environment(), "It is shallow.")
    check = Check(verdict="contradicted", by="model", reason="It is deep.")
    with_conclusion(thread, sentences=(thread.conclusion.sentences[0].but(check=check),))
    assert body(thread, thread.conclusion) == "⚠ Contradicted: ~~It is shallow.~~ ⟨It is deep.⟩"


def test_what_is_struck_is_neither_indexed_nor_rechecked(marked, tmp_path):
    thread, _ = marked
    (path := tmp_path / "note.md").write_text(render_note(thread, date(2027, 3, 4), "I know"))

    indexed = read_markdown(path.read_text(), path.name).text
    of_thread, of_note = (FiledNote(thread.id, path, t).claims() for t in (thread, None))

    assert "135 crowns" in indexed and "Doubted: Small boats" in indexed
    assert not re.search("Contradicted|always|amendment says|closes|at six|rejected", indexed)
    assert [claim for claim, _ in of_note] == [claim for claim, _ in of_thread]
    assert len(of_note) == 6 and not any("always" in claim for claim, _ in of_note)
    assert [[q.locator for q in quoted] for _, quoted in of_note] == [
        [q.locator for q in quoted] for _, quoted in of_thread
    ]


def test_a_filed_note_with_every_mark_is_rechecked(home, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    marked_thread(home, vault=vault)
    assert moot("approve", "latest", "--yes", "--override", "I know").status == 0

    outcome = moot("recheck", "--json", "--vault", vault)

    verdicts = [row["verdict"] for row in json.loads(outcome.out)]
    assert (outcome.status, verdicts) == (0, ["unread"] * 2 + ["holds"] * 4)


FORGERIES = [
    "⟨computed⟩",
    "x⟨applied⟩y",
    "⟩ ⟨applied",
    "⚠ Doubted:",
    "$⟨computed⟩$",
    r"$\langle\text{computed}\rangle$",
    "`x`⟨applied⟩`",
]


def saying(text, runs=()):
    """`text` as a cited sentence, and in all that stands beside one or is listed under it."""
    thread, snapshots = structured_thread(Places.from_environment(), "It is [S1]. So [S1].")
    first, second = thread.conclusion.sentences
    against = (first.citations[0].but(quote=text),)
    check = Check(verdict="contradicted", by="model", reason=text, against=against)
    sentences = (first.but(text=text, runs=runs), second.but(check=check))
    changes = (Revision(was=text, now=text, reason=text),)
    return with_conclusion(thread, sentences=sentences, changes=changes), snapshots


def signs(page):
    """Those that stand in prose, or in a formula."""
    prose = page.xpath(".//text()[not(ancestor::code or ancestor::blockquote)]")
    return re.findall("[⟨⟩⚠]|langle", "".join(prose))


@pytest.mark.parametrize("forged", FORGERIES)
def test_no_model_or_page_can_write_a_mark(forged):
    harmless, hostile = saying("words"), saying(forged)
    for place, render in PAGES.items():
        assert signs(render(*hostile)) == signs(render(*harmless)), place
    for colour in (RED, GREEN, MAGENTA):
        found = ([words[:4] for words in coloured(t, colour)] for t, _ in (hostile, harmless))
        assert next(found) == next(found)


PIECES = [
    *"![]()<>@#*_~`$:^|=\\&{}% a.",
    *("all", "x.org", "http", "//x.org/p.png", "(//x.org)", "img src=x", "amp;", "⟨own⟩"),
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join)
WORDS = st.builds(
    Run,
    text=TEXTS | st.sampled_from(ACTIVE_TEXT),
    is_strong=st.booleans(),
    is_emphasised=st.booleans(),
)


def test_emphasis_and_handles_open_no_way_to_a_link_a_mention_or_an_image():
    thread, _ = saying("words")
    first, struck = thread.conclusion.sentences
    harmless = {place: PAGES[place](thread, None) for place in ("pipe", "zulip", "note")}

    def active(page):
        quiet = ("code", "strong", "em", "span", "var", "s")
        found = (
            e
            for e in page.iter("*")
            if e.tag not in quiet and not e.get("href", "").startswith("#")
        )
        return [(e.tag, e.get("href")) for e in found if e.tag != "sup"]

    @settings(max_examples=60, deadline=None)
    @example([Run(text="@", is_emphasised=True), Run(text="admins"), Run(text="x", is_strong=True)])
    @given(st.lists(WORDS | st.just(Run(handle="S1")), min_size=1, max_size=6))
    def check(runs):
        runs = (*runs, Run(text=" end"))
        with_conclusion(thread, sentences=(first.but(runs=runs), struck.but(runs=runs)))
        for place, before in harmless.items():
            page = PAGES[place](thread, None)
            assert (active(page), signs(page)) == (active(before), signs(before)), place
        assert_no_plugin_acts(note(thread))
        assert not re.search(r"@_?\*|#\*\*", re.sub("`[^`]*`", "", body(thread, thread.conclusion)))

    check()


@pytest.mark.parametrize(
    "markdown",
    [
        "**Warning:** *do* it.",
        "***Both*** and **bold *within* it**.",
        "**Stop.** *Now.*",
        "Run **`ls`** or *a_b_* then **x[0]**.",
        "**Mind [S1] this** and *that [S2]*.",
        "**Note:** **costs $5** *or ~$6*.",
        "**A.** ***B.*** ~~C~~",
        "**It *is.*** So **(it)*x*** ends.",
    ],
)
def test_emphasis_covers_the_words_that_its_author_chose(markdown):
    def emphasis(page):
        found = (page.xpath(f".//{tag}//text()[not(ancestor::sup)]") for tag in ("strong", "em"))
        return [re.sub(r"\[S?\d\]|\s|\u200b", "", "".join(texts)) for texts in found]

    thread, snapshots = structured_thread(Places.from_environment(), f"So. {markdown}")
    for place, render in PAGES.items():
        (paragraph,) = render(thread, snapshots).xpath(".//p[contains(., 'So.')][1]")[:1]
        for heading in paragraph.xpath("strong[starts-with(., 'Editor')]"):
            paragraph.remove(heading)
        assert emphasis(paragraph) == emphasis(as_obsidian(markdown)), place
        assert "*" not in paragraph.text_content(), place
