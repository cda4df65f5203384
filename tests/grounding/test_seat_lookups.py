"""What a seat, a question to one and an extra round can still find once the panel is talking."""

import pytest

from tests.support.research import act, researching, write_notes
from tests.support.rig import FACT, PAGE, Rig, write_page

CRANES = "Cranes get greased every Monday."
TRIO = {"bench": "trio", "benches": {"trio": {"seats": ["Analyst", "Skeptic", "Editor"]}}}
SEARCH = act("search", query="greased cranes")


def sections(*texts):
    """Each is long enough to be a passage of its own."""
    return "\n\n".join(
        f"## Part {n}\n\n{text} {f'Filler{n} follows here. ' * 20}" for n, text in enumerate(texts)
    )


@pytest.mark.parametrize("kind", ["note", "file"])
def test_a_seats_search_reaches_what_the_question_did_not(home, tmp_path, kind):
    page = write_page(tmp_path / "pages", sections(FACT, CRANES))
    options = {"notes": (page.parent,)} if kind == "note" else {}
    rig = Rig(home, researching(Analyst=[SEARCH]), options=options, **TRIO)
    rig.ask(sources=[page] * (kind == "file"), rounds=1)
    assert CRANES not in rig.loader.prompts("chooser")[0]
    assert CRANES in rig.loader.prompts("Analyst")[0]


@pytest.mark.parametrize("typed", ["@Analyst", "/onemoreround"])
def test_the_owners_question_finds_a_note_written_during_the_hold(home, tmp_path, typed):
    notes, lines = write_notes(tmp_path / "notes", harbour=PAGE), []
    rig = Rig(home, researching(Analyst=lines), options={"notes": (notes,)}, **TRIO)
    thread = rig.ask(sources=[], rounds=1, hold=True)
    write_notes(notes, yard=CRANES)
    lines += [SEARCH] * (typed == "@Analyst")
    rig.say(thread.id, f"{typed} When do cranes get greased?")
    rig.run()
    assert [CRANES in prompt for prompt in rig.loader.prompts("Analyst")] == [False, True]


def test_a_page_that_the_thread_holds_is_not_fetched_again_to_be_read(home, site):
    rig = Rig(home, researching(Analyst=[act("open", source=site.url("/harbour"))]), **TRIO)
    thread_id = rig.open(sources=[site.url("/harbour")], rounds=1)
    rig.run(lambda: rig.loader.prompts("Analyst"))
    assert len(site.requests) == 1
    assert rig.store.thread(thread_id).evidence.actions[-2].outcome == "All of Port Alder."
