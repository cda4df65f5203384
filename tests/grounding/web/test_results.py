"""What every service does alike: results, paging, dates, sites, copies and primary sources."""

from datetime import date, timedelta

import pytest

from moot.deliberation.scope import Scope
from moot.grounding.web.fetch import Reach
from moot.grounding.web.search import Bounds
from moot.grounding.web.standing import Standing, standing_of
from tests.support.research import essay, sent_to
from tests.support.search_services import ENGINES, Catalogue, path_of, requests_to, search_of
from tests.support.web import SERVICES, Page, article, redirect

YEAR_2024 = Scope(since=date(2024, 1, 1), until=date(2024, 12, 31))
SITES = Reach(named_hosts=("127.0.0.1", "a.test", "b.test", "www.b.test", "otters.test"))


def ask(server, name, scope=None, question="otters"):
    search = search_of(server, name, search_seconds=60)
    return search.for_question(question, SITES, Bounds(scope or Scope()))


def titles(found):
    return [document.title for document in found.documents]


def dated(title, day):
    return Page(f'<title>{title}</title><meta name="date" content="{day}"><p>Otters float.</p>')


@pytest.mark.parametrize("name", SERVICES)
def test_the_first_results_are_read_and_no_second_page_is_asked_for(server, name):
    Catalogue(server, name, 40)
    found = ask(server, name)
    assert titles(found) == ["Result 0", "Result 1", "Result 2"]
    assert "Otters float, says result 2." in found.documents[2].text
    assert [search.outcome for search in found.searches] == ["found"]
    assert len(requests_to(server, name)) == 1


@pytest.mark.parametrize("name", SERVICES)
def test_an_empty_reply_is_nothing_found(server, name):
    Catalogue(server, name, 0)
    assert [(s.outcome, s.detail) for s in ask(server, name).searches] == [
        ("nothing", "no results")
    ]


@pytest.mark.parametrize("name", SERVICES)
def test_no_page_is_asked_for_after_the_last(server, name):
    Catalogue(server, name, 2)
    assert titles(ask(server, name)) == ["Result 0", "Result 1"]
    assert len(requests_to(server, name)) == 1


@pytest.mark.parametrize(
    ("name", "size"),
    {
        "wikipedia": 6,
        "kiwix": 6,
        "europepmc": 5,
        "arxiv": 3,
        "crossref": 3,
        "stackexchange": 3,
    }.items(),
)
def test_results_without_text_make_way_for_those_of_the_second_page(server, name, size):
    Catalogue(server, name, 40, duds=size - 1)
    assert titles(ask(server, name)) == [f"Result {n}" for n in (size - 1, size, size + 1)]
    assert len(requests_to(server, name)) == 2


@pytest.mark.parametrize("name", ENGINES)
def test_an_avoided_site_is_not_visited_or_named_and_makes_way_for_later_results(server, name):
    hosts = ["www.b.test"] * 9 + ["a.test"] * 31
    Catalogue(server, name, 40, urls=[server.url(f"/page/{n}", h) for n, h in enumerate(hosts)])
    found = ask(server, name, Scope(avoid_sites=("b.test",)))
    assert titles(found) == ["Result 9", "Result 10", "Result 11"]
    assert "9 outside the sites or dates" in found.searches[0].detail
    assert "b.test" not in sent_to(server) + "".join(found.links)
    assert len(requests_to(server, name)) == (1 if name == "tavily" else 2)


def test_paging_ends_after_two_pages_and_reading_after_nine_failures(server):
    Catalogue(server, "searxng", 90)
    assert ask(server, "searxng", Scope(sites=("a.test",))).searches[0].outcome == "nothing"
    assert len(server.requests) == 2
    Catalogue(server, "brave", 40, urls=[server.url(f"/gone/{n}") for n in range(40)])
    assert ask(server, "brave").searches[0].outcome == "failed"
    assert sum(request.path.startswith("/gone") for request in server.requests) == 9


def test_a_second_page_that_fails_costs_only_itself(server):
    first = Catalogue(server, "europepmc", 40, duds=4).europepmc
    server.serve(
        path_of("europepmc"),
        lambda request: first(request) if request.query["cursorMark"] == "*" else Page(status=500),
    )
    found = ask(server, "europepmc")
    assert titles(found) == ["Result 4"]
    assert found.searches[0].outcome == "found" and "HTTP 500" in found.searches[0].detail


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("arxiv", {"search_query": "all:otters AND submittedDate:[202401010000 TO 202412312359]"}),
        (
            "crossref",
            {"filter": "has-abstract:true,from-pub-date:2024-01-01,until-pub-date:2024-12-31"},
        ),
        ("europepmc", {"query": "(otters) AND FIRST_PDATE:[2024-01-01 TO 2024-12-31]"}),
        ("stackexchange", {"fromdate": "1704067200", "todate": "1735689599"}),
        ("brave", {"freshness": "2024-01-01to2024-12-31"}),
        ("tavily", {"start_date": "2024-01-01", "end_date": "2024-12-31"}),
        ("duckduckgo", {"df": "2024-01-01..2024-12-31"}),
    ],
)
def test_a_service_is_told_the_dates_in_its_own_way(server, name, fields):
    Catalogue(server, name, 1)
    assert titles(ask(server, name, YEAR_2024)) == ["Result 0"]
    assert server.requests[0].query.items() >= fields.items()


@pytest.mark.parametrize(("days", "sent"), [(0, "day"), (20, "month"), (40, "year"), (400, None)])
def test_searxng_gets_the_shortest_range_that_loses_nothing(server, days, sent):
    ask(server, "searxng", Scope(since=date.today() - timedelta(days)))
    assert server.requests[0].query.get("time_range") == sent


def test_a_page_is_held_to_the_dates_whatever_the_service_says_and_an_undated_one_is_kept(server):
    Catalogue(server, "searxng", 5)
    for number, day in enumerate(["2023-12-31", "2024-12-31", "2025-01-01", "2024-01-01"]):
        server.serve(f"/page/{number}", dated(day, day))
    found = ask(server, "searxng", YEAR_2024)
    assert (titles(found), found.links) == (["2024-12-31", "2024-01-01", "Result 4"], ())


def test_a_wikipedia_article_has_the_date_of_its_last_change(server):
    Catalogue(server, "wikipedia", 9)
    assert titles(ask(server, "wikipedia", YEAR_2024)) == ["Result 4"]


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_is_told_the_sites_and_held_to_them(server, name):
    hosts = ["otters.test", "a.test", "b.test", "b.test"]
    Catalogue(server, name, 4, urls=[server.url(f"/page/{n}", h) for n, h in enumerate(hosts)])
    found = ask(server, name, Scope(sites=("a.test", "b.test/page/3")))
    assert titles(found) == ["Result 1", "Result 3"]
    sent = server.requests[0].query
    if name == "tavily":
        assert sent["include_domains"] == ["a.test", "b.test"]
    else:
        assert sent["q"] == "otters (site:a.test OR site:b.test/page/3)"


def test_a_redirect_to_an_avoided_site_brings_nothing(server):
    Catalogue(server, "searxng", 2, urls=[server.url("/short"), server.url("/page/1")])
    server.serve("/short", redirect(server.url("/page/0", "b.test")))
    assert titles(ask(server, "searxng", Scope(avoid_sites=("b.test",)))) == ["Result 1"]


def test_a_copy_makes_way_for_another_text_but_a_second_page_of_one_site_does_not(server):
    hosts = ["a.test", "b.test", "a.test", "b.test"]
    Catalogue(server, "searxng", 4, urls=[server.url(f"/page/{n}", h) for n, h in enumerate(hosts)])
    for number in range(3):
        server.serve(f"/page/{number}", article(f"Take {number}", essay(1), f"By author {number}."))
    found = ask(server, "searxng")
    assert titles(found) == ["Take 0", "Take 2", "Result 3"]
    assert "1 left out as a copy" in found.searches[0].detail


def test_the_primary_source_is_read_first_and_its_copy_from_another_service_is_dropped(server):
    urls = [server.url(f"/page/{n}", "otters.test" if n == 7 else "a.test") for n in range(9)]
    Catalogue(server, "searxng", 9, urls=urls)
    server.serve("/page/7", article("Their own", essay(1)))
    server.serve(
        "/kiwix/search", Page("<rss><channel><item><link>/m</link></item></channel></rss>")
    )
    server.serve("/m", article("A mirror", essay(1)))
    found = search_of(server, "kiwix", "searxng").for_question("What is new in Otters?", SITES)
    assert titles(found) == ["Their own", "Result 0", "Result 1"]


@pytest.mark.parametrize(
    ("url", "standing"),
    [
        ("https://www.sqlite.org/wal.html", Standing.PRIMARY),
        ("https://docs.python.org/3/", Standing.PRIMARY),
        ("https://www.metoffice.gov.uk/", Standing.PRIMARY),
        ("https://eur-lex.europa.eu/x", Standing.PRIMARY),
        ("https://doi.org/10.1/a", Standing.PRIMARY),
        ("https://wiki.example.org/x", Standing.PRIMARY),
        ("https://sqlite.example.com/", Standing.UNKNOWN),
        ("https://gov.example.com/", Standing.UNKNOWN),
        ("https://water.com/", Standing.UNKNOWN),
        ("http://[broken", Standing.UNKNOWN),
        ("https://www.quora.com/x", Standing.RETOLD),
    ],
)
def test_an_address_tells_a_page_s_standing(url, standing):
    question = "Water levels: is SQLite quick enough from Python?"
    assert standing_of(url, question, ["wiki.example.org"]) is standing
