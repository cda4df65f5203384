"""What a seat, a question to one and an extra round can still find once the panel is talking."""

import pytest

from tests.support.research import researching, write_notes
from tests.support.rig import FACT, PAGE, Rig, write_page

CRANES = "Cranes get greased every Monday."
TRIO = {"bench": "trio", "benches": {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}}


def sections(*texts):
    """Each is long enough to be a passage of its own."""
    return "\n\n".join(
        f"## Part {n}\n\n{text} {f'Filler{n} follows here. ' * 20}" for n, text in enumerate(texts)
    )


@pytest.mark.parametrize("kind", ["note", "file"])
def test_a_seats_search_reaches_what_the_question_did_not(home, tmp_path, kind):
    page = write_page(tmp_path / "pages", sections(FACT, CRANES))
    options = {"notes": (page.parent,)} if kind == "note" else {}
    rig = Rig(home, researching(Analyst=["SEARCH: greased cranes"]), options=options, **TRIO)
    rig.ask(sources=[page] * (kind == "file"), rounds=1)
    assert [CRANES in prompt for prompt in rig.loader.prompts("Analyst")] == [False, True]


@pytest.mark.parametrize("typed", ["@Analyst", "/onemoreround"])
def test_the_owners_question_finds_a_note_written_during_the_hold(home, tmp_path, typed):
    notes = write_notes(tmp_path / "notes", harbour=PAGE)
    rig = Rig(home, options={"notes": (notes,)}, **TRIO)
    thread = rig.ask(sources=[], rounds=1, hold=True)
    write_notes(notes, yard=CRANES)
    rig.say(thread.id, f"{typed} When do cranes get greased?")
    rig.run()
    assert [CRANES in prompt for prompt in rig.loader.prompts("Analyst")] == [False, True]


@pytest.mark.parametrize("kind", ["note", "file"])
def test_more_reads_on_past_what_the_seat_has(home, tmp_path, kind):
    page = write_page(tmp_path / "pages", sections(FACT, "Gulls nest.", "Cod swim.", CRANES))
    options = {"notes": (page.parent,)} if kind == "note" else {}
    script = researching(Analyst=["MORE: [S1]", "MORE: s1, for what follows"])
    rig = Rig(home, script, options=options, **TRIO)
    rig.ask(sources=[page] * (kind == "file"), rounds=1)
    seen = [("Gulls nest." in p, CRANES in p) for p in rig.loader.prompts("Analyst")]
    assert seen == [(False, False), (True, False), (True, True)]


@pytest.mark.parametrize("handle", ["S9", "S2"], ids=["unknown", "the machine block"])
def test_more_of_a_passage_that_the_seat_was_not_shown_is_refused(home, handle):
    rig = Rig(home, researching(Analyst=[f"MORE: {handle}"]), **TRIO)
    rig.ask(rounds=1, context=False)
    assert f"There is no passage {handle}" in rig.loader.prompts("Analyst")[1]


def test_a_fruitless_search_says_that_no_service_is_on(home):
    rig = Rig(home, researching(Analyst=["SEARCH: greased cranes"]), **TRIO)
    thread = rig.ask(rounds=1)
    assert "No search service is switched on" in rig.loader.prompts("Analyst")[1]
    assert thread.state == "ready"


def test_a_page_that_the_thread_holds_is_not_fetched_again_to_be_read(home, site):
    rig = Rig(home, researching(Analyst=[f"READ: {site.url('/harbour')}"]), **TRIO)
    thread_id = rig.open(sources=[site.url("/harbour")], rounds=1)
    rig.run(lambda: len(rig.loader.prompts("Analyst")) == 2)
    assert (len(site.requests), rig.store.thread(thread_id).posts) == (1, [])
