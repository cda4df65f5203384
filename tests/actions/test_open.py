import re

import pytest

from tests.support.documents import workbook
from tests.support.research import write_notes
from tests.support.web import article

CHAPTERS = [f"Chapter {n} tells of berth {n}." for n in range(1, 13)]
MANUAL = "---\ntitle: Manual\n---\n" + "\n\n".join(
    f"## Berth {n}\n\n{text} {f'Filler{n} follows here. ' * 20}"
    for n, text in enumerate(CHAPTERS, 1)
)


def chapters(result):
    return list(map(int, re.findall(r"Chapter (\d+)", result.text)))


@pytest.fixture(params=["note", "file"])
def reader(request, seat, tmp_path):
    """Of a manual in four parts of three chapters."""
    folder = write_notes(tmp_path / "papers", manual=MANUAL)
    kind = {"notes": folder} if request.param == "note" else {"sources": [folder / "manual.md"]}
    return seat(room=4800, **kind)


def test_a_note_opens_by_its_path_or_the_end_of_that(household, notes):
    for name in (
        "Home/Lease 2022.md",
        "home/lease 2022",
        '"Lease 2022.md"',
        str(notes / "Home/Lease 2022.md"),
    ):
        result = household("open", source=name)
        assert result.outcome == "All of Lease 2022.", name
        assert "1 May 2022" in result.text and "written consent" in result.text
        assert result.is_private


def test_a_source_opens_by_its_title(seat, tmp_path):
    folder = write_notes(tmp_path / "notes", n1="---\ntitle: Boat log\n---\nWe sailed.")
    do = seat(folder, [write_notes(tmp_path, n2="# Tide table\n\nHigh at six.") / "n2.md"])
    assert do("open", source="boat log").text == "We sailed."
    assert do("open", source="Tide table").text == "High at six."


def test_a_short_source_is_shown_whole_wherever_it_is_opened(household):
    last = household("find", words="written consent").handles[0]
    for where in ({"source": last}, {"source": "Lease 2022", "heading": "Termination"}):
        result = household("open", **where)
        assert result.outcome.startswith("All of") and "1 May 2022" in result.text


def test_the_parts_of_a_long_source_add_up_to_it_and_each_says_which_it_is(reader):
    parts = [reader("open", source="manual.md", part=number) for number in (0, 2, 3, 4)]
    assert [part.outcome for part in parts] == [f"Manual, part {n} of 4." for n in (1, 2, 3, 4)]
    assert [n for part in parts for n in chapters(part)] == list(range(1, 13))
    assert "Berth 7 (3)" in parts[0].detail
    assert reader("open", source="manual", part=5).outcome == "Failed. Manual has 4 parts."


def test_a_heading_is_matched_whole_before_in_part(reader):
    assert chapters(reader("open", source="manual", heading="## berth 1", part=1)) == [1, 2, 3]
    middle = reader("open", source="manual", heading="Berth 5")
    assert (chapters(middle), middle.outcome) == ([5, 6, 7], "Manual, some of parts 2 and 3 of 4.")
    end = reader("open", source="manual", heading="12")
    assert (chapters(end), end.outcome) == ([12], "Manual, some of part 4 of 4.")
    absent = reader("open", source="manual", heading="Cranes").outcome
    assert "no such heading" in absent and "Berth 1 (1)" in absent


def test_a_handle_opens_around_its_passage_and_no_passage_gets_a_second_handle(reader):
    (handle,) = reader("find", words="Chapter 8 ").handles
    around = reader("open", source=f"[{handle.lower()}]")
    assert 8 in chapters(around)[1:] and handle in around.handles
    assert all("manual" in reader.thread.passage(h).trail.lower() for h in around.handles)
    assert set(around.handles) <= {
        handle for n in range(1, 5) for handle in reader("open", source="manual", part=n).handles
    }


def test_a_handle_opens_the_text_that_it_came_from_although_the_file_is_gone(reader, tmp_path):
    (handle,) = reader("find", words="Chapter 8 ").handles
    (tmp_path / "papers" / "manual.md").unlink()
    reader.rig.ask(sources=[], bench="quick")
    assert 8 in chapters(reader("open", source=handle))


def test_a_name_that_fits_no_source_or_several_gets_suggestions(seat, notes):
    write_notes(notes / "Work", Setup="The desk faces the window.")
    do = seat(notes)
    assert do("open", source="Setup").outcome == (
        "Failed. 2 sources are called “Setup”. Try: Server/Setup.md; Work/Setup.md"
    )
    assert do("open", source="Lease.md").outcome == (
        "Failed. No source is called “Lease.md”. Try: Home/Lease 2022.md"
    )
    assert do("open", source="S999").outcome == "Failed. There is no passage S999."


def test_no_file_outside_the_notes_and_the_named_sources_opens(household, notes):
    outside = write_notes(notes.parent, diary="Nobody may read this.") / "diary.md"
    for name in (str(outside), "../diary.md", outside.as_uri()):
        result = household("open", source=name)
        assert result.outcome.startswith("Failed.") and not result.handles


def test_a_name_opens_its_note_however_the_accents_are_composed(seat, tmp_path):
    do = seat(write_notes(tmp_path / "notes", **{"Cafe\u0301": "It opens at nine."}))
    assert do("open", source="CAFÉ.md").text == "It opens at nine."


def test_only_an_address_that_was_shown_is_fetched_and_only_once(seat, shop):
    links = '<a href="/sunder-s900.html">one</a> and <a href="/gone">another</a>'
    do = seat(sources=[shop.serve("/list", article("Makers", f"There is {links}."))])
    url = shop.url("/sunder-s900.html")
    assert do("open", source=shop.url("/list")).detail.endswith(f"{url} {shop.url('/gone')}")
    first, again = do("open", source=url), do("open", source=f"{url}#specs")
    assert "S900" in first.titles[0] and first.handles == again.handles and not first.is_private
    assert "404" in do("open", source=shop.url("/gone")).outcome
    for made_up in (shop.url("/brannock-b700.html"), f"{url}?q=110"):
        assert "neither the owner, a search nor a page" in do("open", source=made_up).outcome
    assert [request.target for request in shop.requests] == ["/list", "/sunder-s900.html", "/gone"]


def test_a_link_that_is_offered_opens_however_many_its_page_has(seat, shop):
    paragraphs = [f'Berth {n} has <a href="/berth-{n}">a page of its own</a>.' for n in range(400)]
    do = seat(sources=[url := shop.serve("/berths", article("Berths", *paragraphs))])
    do("find", words="Berth 399", source=url)
    shop.serve("/berth-399", article("Last berth", "It is the deepest."))
    assert "deepest" in do("open", source=shop.url("/berth-399")).text


def test_a_source_that_was_read_in_part_is_not_called_all_of_it(seat, tmp_path):
    rows = [["Item", "Cost"], ["Rope", 12], ["Chain", "=B2*2"]]
    (file := tmp_path / "costs.xlsx").write_bytes(workbook({"Costs": rows}))
    do = seat(sources=[file])
    for result in (do("open", source="costs"), do("find", words="24", source="costs")):
        assert "not wholly read" in result.outcome and "All of" not in result.outcome
