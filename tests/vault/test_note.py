from datetime import date

import pytest
import yaml

from moot.deliberation.thread import SourceCheck, Verdict
from moot.evidence.records import LinkCheck, Support
from moot.grounding.notes.note import read_note
from moot.vault.note import render_note
from tests.support.rendering import (
    ACTIVE_TEXT,
    READER,
    assert_no_plugin_acts,
    structure,
    visible,
)
from tests.support.review import ready_thread
from tests.support.rig import FACT, QUESTION

TODAY = date(2027, 3, 4)
URL = "https://example.org/harbour_(Alder)?a=$1"
SUPPORTED = Support(supported=True, score=0.9, quote=FACT)


def draft(title="Port Alder", **changes):
    """A thread whose conclusion cites a web page. `changes` go to its first sentence."""
    thread = ready_thread()
    first, *rest = thread.conclusion.sentences
    cited = first.citations[0].source
    thread.sources = [
        source.but(kind="web", locator=URL, title=title) if source.id == cited else source
        for source in thread.sources
    ]
    return with_conclusion(thread, sentences=(first.but(**{"support": SUPPORTED} | changes), *rest))


def with_conclusion(thread, **changes):
    thread.posts = [p.but(**changes) if p is thread.conclusion else p for p in thread.posts]
    return thread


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
    assert f"> {QUESTION}\n\n{FACT}[^1]\n\nEditor finds that worth knowing. *(inference)*\n" in text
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
    thread.verdicts = [
        Verdict(claim=FACT, accepted=False, reason="It silted up.", seats=("Analyst",)),
        Verdict(claim="Editor finds that worth knowing.", accepted=True, reason="", seats=()),
    ]

    text = note(thread)

    assert f"~~{FACT}~~[^1] *(rejected by the owner: It silted up.)*" in text
    assert f"**Rejected:** ~~{FACT}~~ Reason: It silted up." in text
    assert "**Accepted:** Editor finds" in text
    assert text.count(FACT) == text.count(f"~~{FACT}~~") + text.count(f"“{FACT}”")


def test_a_flag_stays_even_on_a_claim_that_the_owner_accepted():
    thread = draft(support=SUPPORTED.but(supported=False, reason="the number differs"))
    thread.verdicts = [Verdict(claim=FACT, accepted=True, reason="", seats=())]
    assert f"{FACT}[^1] *(flagged: the number differs)*" in note(thread)


def test_a_claim_that_no_checker_saw_says_so():
    assert f"{FACT}[^1] *(not checked)*" in note(draft(support=SUPPORTED.but(checked=False)))


@pytest.mark.parametrize("fault", ["quotes_gone", "quotes_not_in_snapshot"])
def test_a_claim_whose_quotation_the_gate_did_not_find_is_flagged(fault):
    thread = draft()
    check = SourceCheck(source=thread.conclusion.citations[0].source, **{fault: (FACT,)})
    thread.gate = thread.gate.but(sources=(check,))
    assert f"{FACT}[^1] *(flagged: " in note(thread, "I know it")


def test_a_footnote_says_when_its_link_is_dead():
    thread = draft()
    thread.gate = thread.gate.but(links=(LinkCheck(url=URL, verdict="missing", detail="404"),))
    assert note(thread, "I have a copy").endswith("link missing: 404.\n")


def test_a_recalled_address_is_no_link_and_is_marked_as_not_read():
    url = "https://example.org/recalled"
    thread = with_conclusion(draft(text=f"See {url}."), recalled=(url,))
    assert f"See `{url}` (not read).[^1]" in note(thread)


def saying(text):
    """A note with `text` in every place that a page, a model or a chat message can fill."""
    citation = ready_thread().conclusion.citations[0].but(quote=text)
    flag = SUPPORTED.but(supported=False, reason=text)
    thread = draft(title=text, text=text, citations=(citation,), support=flag)
    thread.brief = thread.brief.but(title=text, question=text)
    thread.verdicts = [Verdict(claim=f"{text} x", accepted=False, reason=text, seats=())]
    thread.gate = thread.gate.but(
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
