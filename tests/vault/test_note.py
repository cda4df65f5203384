from datetime import date
from pathlib import Path

import pytest
import yaml

from moot.deliberation.brief import Parent
from moot.deliberation.closing import SourceCheck, Verdict
from moot.deliberation.discussion import Revision
from moot.deliberation.outcomes import assess_requirements
from moot.deliberation.plan import Step
from moot.evidence.records import Check, LinkCheck
from moot.grounding.documents.filed_note import END_OF_CONCLUSION
from moot.grounding.documents.markdown_note import read_markdown
from moot.grounding.notes.note import read_note
from moot.paths import Places
from moot.vault.links import file_link
from moot.vault.note import render_note
from tests.support.rendering import (
    ACTIVE_TEXT,
    READER,
    assert_no_plugin_acts,
    structure,
    visible,
)
from tests.support.review import moot, ready_thread, store, stored
from tests.support.rig import FACT, QUESTION
from tests.support.structured import QUOTED_CODE, structured_thread
from tests.support.troubled_thread import with_conclusion

TODAY = date(2027, 3, 4)
URL = "https://example.org/harbour_(Alder)?a=$1"
SUPPORTED = Check(verdict="stated", by="encoder", score=0.9)


def draft(title="Port Alder", **changes):
    """A thread whose conclusion cites a web page. `changes` go to its first sentence."""
    thread = ready_thread()
    first, *rest = thread.conclusion.sentences
    first = first.but(citations=(thread.passage(first.handles[0]).quoted(0, len(FACT)),))
    cited = first.citations[0].source
    thread.evidence.sources = [
        source.but(kind="web", locator=URL, title=title) if source.id == cited else source
        for source in thread.sources
    ]
    return with_conclusion(thread, sentences=(first.but(**{"check": SUPPORTED} | changes), *rest))


def note(thread, override=None):
    return render_note(thread, TODAY, override)


def front_matter(text):
    return yaml.safe_load(READER.parse(text)[0].content)


def test_a_note_has_front_matter_the_question_marked_sentences_and_footnotes():
    thread = draft()
    text = note(thread)
    read = thread.source(thread.conclusion.citations[0].source).retrieved_at.date()

    fields = front_matter(text)
    assert (fields["title"], fields["date"], fields["gate"]) == ("Harbour depth", TODAY, "passed")
    assert fields["moot_thread"] == thread.id
    assert f"> {QUESTION}\n\n{FACT}[^1]\n\nEditor finds that worth knowing. ⟨own⟩\n" in text
    assert visible(text).endswith(f"“{FACT}” Port Alder, read {read}.")
    assert [href for kind, href in structure(text) if kind == "link_open"] == [
        "https://example.org/harbour_%28Alder%29?a=$1"
    ]
    assert "counts as one source" in text


def test_a_filed_note_comes_back_as_earlier_panel_output(tmp_path):
    (tmp_path / "note.md").write_text(note(draft()))
    assert read_note(tmp_path / "note.md", largest_mb=1).panel_output_of == "2027-03-04"


def test_a_rejected_claim_is_struck_through_wherever_it_stands_as_a_claim():
    thread = draft()
    thread.review.verdicts = [
        Verdict(claim=FACT, accepted=False, reason="It silted up.", seats=("Analyst",)),
        Verdict(claim="Editor finds that worth knowing.", accepted=True, reason="", seats=()),
    ]
    thread.closing.gate = thread.gate.but(requirements=assess_requirements(thread))

    text = note(thread)

    assert f"~~{FACT}~~[^1] ⟨rejected by the owner: It silted up.⟩" in text
    assert f"**Rejected:** ~~{FACT}~~ Reason: It silted up." in text
    assert "**Accepted:** Editor finds" in text
    assert text.count(FACT) == text.count(f"~~{FACT}~~") + text.count(f"“{FACT}”")


def test_a_flag_stays_even_on_a_claim_that_the_owner_accepted():
    thread = draft(check=SUPPORTED.but(verdict="unsupported", reason="the number differs"))
    thread.review.verdicts = [Verdict(claim=FACT, accepted=True, reason="", seats=())]
    assert f"⚠ Doubted: {FACT}[^1]" in note(thread)
    assert note(thread).endswith("⚠ the number differs\n")


def test_a_claim_that_no_checker_saw_says_so():
    assert note(draft(check=SUPPORTED.but(verdict=None))).count("not checked") == 1
    assert "not checked" not in note(draft())


@pytest.mark.parametrize("fault", ["quotes_gone", "quotes_not_in_snapshot"])
def test_a_claim_whose_quotation_the_gate_did_not_find_is_flagged(fault):
    thread = draft()
    check = SourceCheck(source=thread.conclusion.citations[0].source, **{fault: (FACT,)})
    thread.closing.gate = thread.gate.but(sources=(check,))
    assert f"⚠ Doubted: {FACT}[^1]" in note(thread, "I know it")


def test_a_footnote_says_when_its_link_is_dead():
    thread = draft()
    thread.closing.gate = thread.gate.but(
        links=(LinkCheck(url=URL, verdict="missing", detail="404"),)
    )
    assert note(thread, "I have a copy").endswith("link missing: 404.\n")


def test_a_recalled_address_is_no_link_and_is_marked_as_not_read():
    url = "https://example.org/recalled"
    thread = with_conclusion(draft(text=f"See {url}."), recalled=(url,))
    assert f"See `{url}` (not read).[^1]" in note(thread)


def saying(text):
    """A note with `text` in every place that a page, a model or a chat message can fill."""
    citation = ready_thread().conclusion.citations[0].but(quote=text.replace("\n", " "))
    flag = SUPPORTED.but(verdict="unsupported", reason=text)
    thread = draft(title=text, text=text, citations=(citation,), check=flag)
    parent = Parent(id="abc123", title=text, asked=text, question=text, conclusion=())
    thread.brief = thread.brief.but(title=text, question=text, parent=parent)
    thread.plan.title, thread.discussion.remarks, thread.discussion.briefs = text, [text], {2: text}
    with_conclusion(thread, changes=(Revision(was=text, now=text, reason=text),))
    thread.plan.steps = [Step(id="Q1", question=text, status="skipped")]
    thread.evidence.passages = [passage.but(heading=f"{text} x") for passage in thread.passages]
    thread.review.verdicts = [Verdict(claim=f"{text} x", accepted=False, reason=text, seats=())]
    thread.closing.gate = thread.gate.but(
        doubts=(text,),
        links=(LinkCheck(url="https://example.org/<%a%>`{{b}}$c", verdict="refused"),),
        requirements=(thread.gate.requirements[0].but(text=text, follow_up=f"moot ask {text}"),),
    )
    return note(thread, override=text)


@pytest.mark.parametrize("text", ACTIVE_TEXT)
def test_no_text_can_add_to_or_take_from_the_structure_of_a_note(text):
    written, harmless = saying(text), saying("words")

    assert structure(written) == structure(harmless)
    assert front_matter(written).keys() == front_matter(harmless).keys()
    assert structure(front_matter(written)["title"].replace("$", "S")) == structure("words")
    assert_no_plugin_acts(written)
    assert "![^" not in written
    assert visible(written).isprintable()


@pytest.mark.parametrize(
    "text", ["__init__ runs", "a*b*c", "$HOME and $PATH", "<T>", "$5 or $10, not $HOME", "a == b"]
)
def test_technical_text_reads_as_written(text):
    assert f"{QUESTION}{text}Editor finds" in visible(note(draft(text=text)))
    assert visible(saying(text)).count(text) == visible(saying("words")).count("words")


@pytest.fixture
def structured():
    return structured_thread(Places.from_environment())[0]


def test_a_filed_note_is_found_by_its_conclusion_and_nothing_else(structured):
    rejected = "So most coasters can enter."
    structured.review.verdicts = [Verdict(claim=rejected, accepted=False, reason="Silt.", seats=())]
    parent = Parent(id="abc123", title="Ports", asked="", question="", conclusion=())
    structured.brief, structured.plan.meaning = (
        structured.brief.but(parent=parent),
        "Is it navigable?",
    )
    text = note(structured, override="I have a copy")

    indexed = read_markdown(text, "note.md").text

    assert text.index("h_0") < text.index(f"\n{END_OF_CONCLUSION}\n") < text.index("Marks:")
    for said in ("14 metres deep", "Berths", "They may be late", "for tide in tides", "h_0"):
        assert said in indexed
    for other in ("How deep", "navigable", "Ports", "a copy", "Marks", "Mind the tides", "1987"):
        assert other in text and other not in indexed
    assert "coasters" not in indexed and "Silt" not in indexed


def test_the_title_names_the_subject_unless_the_owner_gave_one(vault):
    for thread_id, given in (("aaa111", QUESTION), ("bbb222", "My harbour")):
        thread = ready_thread(given, vault, id=thread_id)
        thread.plan.title = "Depth of Port Alder"
        stored(thread)
    for thread_id, title in (("aaa111", "Depth of Port Alder"), ("bbb222", "My harbour")):
        moot("approve", thread_id, "--yes")
        path = Path(store().thread(thread_id).review.filing.path)
        assert path.name.endswith(f" {title}.md")
        assert front_matter(path.read_text())["title"] == title
        assert f"\n# {title}\n" in path.read_text()


def test_a_footnote_links_to_the_heading_and_keeps_quoted_code(structured):
    text = render_note(structured, TODAY, None, Path("/notes"))
    assert "[^4]: your note [[Port/Mooring#Lines how many?|Mooring › Lines how many?]]" in text
    assert [t.content for t in READER.parse(text) if t.info == "yaml"] == [f"{QUOTED_CODE}\n"]


@pytest.mark.parametrize(
    ("locator", "heading", "page", "expected"),
    [
        ("/v/Tides.md", "", None, "[[Tides|Tides]]"),
        ("/v/a/Tides.md", "x]] <b> #y|z", None, "[[a/Tides#x b y z|Tides › x b y z]]"),
        ("/v/Survey.pdf", "Depths", 3, "[[Survey.pdf#page=3|Survey.pdf]]"),
        (
            "/v2/My log.md",
            "May (2)",
            None,
            "[My log › May (2)](file:///v2/My%20log.md#May%20%282%29)",
        ),
        ("/v/C# tips.md", "", None, "[C# tips](file:///v/C%23%20tips.md)"),
        ("/w/costs.csv", "Costs", None, "[costs.csv](file:///w/costs.csv)"),
    ],
)
def test_only_what_lies_in_the_vault_gets_a_wiki_link(locator, heading, page, expected):
    assert file_link(locator, Path("/v"), heading, page) == expected


def test_the_note_records_the_steering_and_each_sub_question(structured):
    structured.discussion.briefs = {2: "Look at the fees"}
    first, *others = structured.posts
    structured.discussion.posts = (first.but(kind="answer", asked="Is it tidal?"), *others)
    depth, cost, mooring = structured.plan.steps
    structured.plan.steps = (depth, cost.but(status="dropped"), mooring)
    given = ("https://me:secret@example.org/fees", "/notes/Fees.md")
    structured.brief = structured.brief.but(sources=given)

    text = render_note(structured, TODAY, None, Path("/notes"))

    for line in (
        "**Said:** Mind the tides.",
        "**Brief for round 2:** Look at the fees",
        "**Asked Analyst:** Is it tidal?",
        "**Added Q3:** How is a boat moored?",
        "**Dropped Q2:** What does a berth cost?",
        "**Gave a source:** [example.org/fees](https://example.org/fees)",
        "**Gave a source:** [[Fees|Fees]]",
        "**Q3** How is a boat moored? → **answered**: Moor at the north berth with 4 lines.",
    ):
        assert f"\n- {line}\n" in text
    assert "secret" not in text


@pytest.mark.parametrize("earlier", ["filed", "unfiled", "deleted"])
def test_a_follow_up_links_to_the_earlier_note_as_it_stands_at_approval(vault, earlier):
    later = ready_thread("On Sundays", vault, id="bbb222")
    parent = Parent(id="aaa111", title="Harbour depth", asked="", question="", conclusion=())
    later.brief = later.brief.but(parent=parent)
    stored(later)
    if earlier != "deleted":
        stored(ready_thread(vault=vault, id="aaa111"))
    expected = "“Harbour depth”, thread aaa111, which is not filed"
    if earlier == "filed":
        moot("approve", "aaa111", "--yes")
        name = Path(store().thread("aaa111").review.filing.path).stem
        expected = f"[[{name}|{name}]]"

    moot("approve", "bbb222", "--yes")

    assert f"> [!info] Follows up\n> {expected}\n" in store().thread("bbb222").review.filing.text
