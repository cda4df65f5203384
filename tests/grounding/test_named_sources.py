"""Sources that a follow-up inherits, and those that the owner adds to an open thread."""

from moot.config.panel import Ask
from moot.deliberation.passages import most_useful
from moot.evidence.records import Citation
from moot.render.references import place_in_source
from tests.support.documents import mail
from tests.support.research import with_searxng, write_notes
from tests.support.rig import FACT, PAGE, QUESTION, Rig, write_page
from tests.support.web import article

TIDES = "Spring tides make the harbour at Port Alder 3 metres more deep."


def shown(thread):
    return {thread.passage(handle).text for handle in most_useful(thread, thread.steps, 10_000)}


def researched_follow_up(rig, earlier, *sources):
    """Before the first link check, which fetches whatever is cited."""
    ask = Ask(question="How deep is the harbour at spring tides?", sources=sources)
    thread_id = rig.dispatcher.open(*rig.panel.prepare(ask, "terminal", earlier)).id
    rig.run(lambda: rig.store.thread(thread_id).state != "grounding")
    return rig.store.thread(thread_id)


def test_a_follow_up_fetches_only_what_is_new(home, site):
    site.serve("/found", article("Found", "The harbour at Port Alder is deep and calm."))
    site.serve("/tides", article("Tides", TIDES))
    rig = Rig(home, web=with_searxng(site, harbour="/found"))
    first = rig.ask(sources=[site.url("/harbour")], bench="quick")
    site.requests.clear()
    thread = researched_follow_up(rig, first, site.url("/tides"))
    assert {request.path for request in site.requests} == {"/tides", "/search"}
    pages = [source for source in first.sources if source.kind == "web"]
    assert len(pages) == 2 and set(pages) < set(thread.sources)
    assert {PAGE, TIDES} <= shown(thread)


def test_a_follow_up_reads_an_edited_file_again_and_keeps_one_that_is_gone(home, tmp_path):
    edited, gone = write_page(tmp_path), write_page(tmp_path, TIDES, "tides.md")
    rig = Rig(home)
    first = rig.ask(sources=[edited, gone], bench="quick")
    edited.write_text(PAGE.replace("14", "16"))
    gone.unlink()
    thread = researched_follow_up(rig, first)
    texts = shown(thread)
    assert texts == {PAGE.replace("14", "16"), TIDES}


def test_an_added_source_reaches_the_editor_and_one_that_fails_is_said(home, tmp_path, site):
    rig = Rig(home)
    thread = rig.ask(rounds=1, hold=True)
    rig.say(thread.id, f"/source {site.url('/gone')}")
    rig.say(thread.id, f"/source {write_page(tmp_path, TIDES, 'tides.md')}")
    rig.say(thread.id, "/conclude")
    rig.run()
    assert any("/gone" in n and "404" in n for n in rig.store.thread(thread.id).notices)
    assert TIDES in rig.loader.prompts("Editor")[0]


def test_a_note_that_was_found_already_can_be_added_as_a_source(home, tmp_path):
    notes = write_notes(tmp_path / "notes", harbour=FACT)
    rig = Rig(home, options={"notes": (notes,)})
    thread = rig.ask(QUESTION, [], rounds=1, hold=True)
    rig.say(thread.id, f"/source {notes / 'harbour.md'}")
    rig.run()
    assert rig.feed()[-1].heading == "Source added"


def test_what_was_missed_in_a_file_is_said_beside_its_quotations(home, tmp_path):
    letter = tmp_path / "harbour.eml"
    letter.write_bytes(bytes(mail("Harbour", PAGE, {"chart.bin": bytes(range(256)) * 8})))
    thread = Rig(home).ask(sources=[letter], bench="quick")
    passage = thread.passage(thread.evidence.leads[0])
    quotation = Citation(source=passage.source, passage=passage.handle, quote="", start=0, end=0)
    place = place_in_source(thread, quotation)
    assert "not wholly read: Its attachment chart.bin was not read" in place
