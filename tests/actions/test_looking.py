"""`search`, `find` and `list`."""

import re

import pytest

from tests.support.research import sent_to, with_searxng, write_notes
from tests.support.web import Page

NAMED = "Brannock B700 UPS specifications"


def paths(result):
    return re.findall(r"^(.+\.\w+) \| ", result.text, re.M)


def test_a_search_of_the_notes_keeps_to_its_folder_tag_and_dates(household):
    assert "three months" in household("search", query="notice period of the tenant").text
    for limits, titles in (
        ({"under": "Work"}, 1),
        ({"tag": "electricity", "since": "2026-02", "until": "2026-02"}, 1),
        ({"under": "Nowhere"}, 0),
    ):
        found = household("search", query="notice period, amount due", **limits)
        assert (len(set(found.titles)), "three months to" in found.text) == (titles, False)
        assert found.is_private
    assert found.outcome == "Nothing found. No note is within those limits."
    said = [household("find", words="zebra", under=name).outcome for name in ("Work", "Nowhere")]
    assert ["No note is within" in outcome for outcome in said] == [False, True]


def test_a_date_that_is_none_is_named(household):
    for name, more in (("search", {"query": "rent"}), ("find", {"words": "rent"}), ("list", {})):
        assert "`spring` is not a date" in household(name, since="spring", **more).outcome


def test_a_web_query_goes_out_as_written_and_brings_passages(seat, shop):
    do = seat(web=with_searxng(shop, runtime="/labtest-ups-2026.html"))
    query = 'Brannock B700 "measured runtime" -advert December 2026'
    result = do("search", query=query, where="web")
    assert query.lower() in sent_to(shop)
    assert "B700" in result.text and not result.is_private


def test_a_web_search_that_cannot_be_made_says_why(seat, shop):
    assert "No search service is switched on" in seat()("search", query="x", where="web").outcome
    do = seat(web=with_searxng(shop))
    shop.serve("/search", Page("Out of order", 404))
    failed = do("search", query="runtime", where="web")
    assert failed.outcome.startswith("Failed. SearXNG failed") and failed.findings.notices


def test_find_gives_every_passage_with_the_words_in_notes_files_and_pages(seat, notes, shop):
    letter = write_notes(notes.parent, letter="It takes Three  months to ship.") / "letter.md"
    do = seat(notes, [letter, shop.url("/brannock-b700.html")])
    found = do("find", words="three months")
    assert {"letter.md", "Lease 2022", "Amendment 2025"} <= set(found.titles)
    assert found.outcome == f"{len(found.handles)} passages with those words."
    assert len(do("find", words="three months", under="Home").handles) == 2
    assert do("find", words="three months", source="letter.md").titles == ["letter.md"]
    on_the_page = do("find", words="b700", source=shop.url("/brannock-b700.html"))
    assert on_the_page.handles and not on_the_page.is_private
    assert do("find", words="four months").outcome == "0 passages with those words."
    assert do("find", words=" ", source="letter").outcome == "Failed. Give the words to find."


def test_find_says_how_many_passages_it_left_out(household):
    found = household("find", words="Amount due", tag="electricity")
    assert found.outcome.startswith(f"{len(found.handles)} of 24 passages")


def test_list_gives_the_notes_of_a_week_with_their_first_words(household):
    week = household("list", under="Daily", since="2026-12-21", until="2026-12-27")
    assert paths(week) == [f"Daily/2026-12-{day}.md" for day in (21, 22, 26)]
    assert week.outcome == "3 notes, oldest first."
    assert all(line.count(" | ") == 2 for line in week.text.split("\n")[2:])
    assert household.thread.source_of(week.handles[0]).is_private


def test_a_list_does_not_pass_off_a_files_time_as_its_notes_date(household):
    listed = household("list", under="Server").text
    assert re.search(r"Server.*\.md \| undated, saved \d{4}-", listed)
    assert "undated" not in household("list", under="Daily").text


def test_a_long_list_gives_up_first_words_before_notes_and_then_says_what_it_left_out(household):
    assert len(paths(household("list", tag="electricity"))) == 24
    everything = household("list")
    count = f"{len(paths(everything))} of 76 notes"
    assert count in everything.outcome and count in everything.text


@pytest.mark.parametrize("source", ["", "lease.md"])
@pytest.mark.parametrize("words", ["Termination", "tenant's  notice"])
def test_find_sees_headings_and_either_apostrophe_in_a_named_file(seat, tmp_path, source, words):
    text = "Rent is due monthly.\n\n## Termination\n\nThe tenant’s notice must be written."
    do = seat(sources=[write_notes(tmp_path, lease=text) / "lease.md"])
    assert "must be written" in do("find", words=words, source=source).text


@pytest.mark.parametrize(
    "asked", [{"name": "search", "query": "rent"}, {"name": "find", "words": "rent"}]
)
def test_dates_leave_out_only_the_named_files_that_lie_outside_them(seat, tmp_path, asked):
    texts = {year: f"---\ndate: {year}-03-01\n---\nThe rent rose." for year in ("2025", "2026")}
    folder = write_notes(tmp_path / "letters", **texts, undated="The rent is due.")
    found = seat(sources=sorted(folder.iterdir()))(since="2026", **asked)
    assert sorted(found.titles) == ["2026.md", "undated.md"]


def test_a_web_search_keeps_to_its_dates(seat, shop):
    dated = '<meta property="article:published_time" content="2021-05-01"><p>The runtime is short.'
    shop.serve("/old", Page(f"<!doctype html><title>Old</title>{dated}"))
    do = seat(web=with_searxng(shop, runtime="/old"))
    assert not do("search", query="runtime", where="web", since="2024").handles
    assert do("search", query="runtime", where="web", since="2020").titles == ["Old"]
    held = do("search", query="runtime", where="web", since="2024")
    assert not held.handles and not held.is_private


def test_a_search_of_the_notes_brings_a_named_page_and_none_that_a_search_found(seat, notes, shop):
    web = with_searxng(shop, runtime="/labtest-ups-2026.html")
    do = seat(notes, [shop.url("/brannock-b700.html")], web=web)
    (found,) = set(do("search", query="runtime", where="web").titles) - {NAMED}
    titles = do("search", query="B700 runtime, and the server's load in W").titles
    assert NAMED in titles and found not in titles
