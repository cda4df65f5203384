import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.errors import MootError
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.search import Bounds, WebSearch
from tests.support import search_services
from tests.support.search_services import Catalogue, path_of, requests_to
from tests.support.web import SERVICES, Page, article, web_settings

GENERAL = {"Wikipedia", "Kiwix", "SearXNG", "Brave", "Tavily", "DuckDuckGo"}


def search_of(server, names=SERVICES, **settings):
    return search_services.search_of(server, *names, **settings)


@pytest.mark.parametrize(
    ("question", "specialists"),
    [
        ("Why did Rome fall?", set()),
        ("What is the default page size in SQLite?", {"Stack Exchange"}),
        ("Does fasting lower blood pressure?", {"Europe PMC"}),
        ("What do studies say about speculative decoding?", {"arXiv", "Crossref"}),
    ],
)
def test_specialists_are_asked_only_about_their_subject(server, question, specialists):
    found = search_of(server).for_question(question, Reach())
    assert {search.service for search in found.searches} == GENERAL | specialists
    assert len(found.searches) == len(server.requests)


def sent(server, name, query):
    search_of(server, [name]).for_query(query, Reach())
    fields = server.requests[-1].query
    return next(
        fields[key]
        for key in ("q", "query", "srsearch", "pattern", "search_query")
        if key in fields
    )


@pytest.mark.parametrize("name", sorted(set(SERVICES) - {"arxiv"}))
@pytest.mark.parametrize(
    "query",
    [
        "US interest rate decision December 2026 Federal Reserve statement",
        'Why is std::vector "not thread-safe" at -40 C with --force?',
    ],
)
def test_a_query_goes_out_as_it_was_written(server, name, query):
    assert sent(server, name, query) == query


OPERATORS = '"amphidromic point" -surfing North OR Baltic -"tide table" filetype:pdf intitle:map'


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["searxng", "brave", "duckduckgo"], OPERATORS),
        (["tavily", "crossref", "kiwix"], '"amphidromic point" North OR Baltic map'),
        (
            ["wikipedia", "stackexchange"],
            '"amphidromic point" -surfing North OR Baltic -"tide table" map',
        ),
        (["europepmc"], '"amphidromic point" NOT surfing North OR Baltic NOT "tide table" map'),
        (
            ["arxiv"],
            'all:"amphidromic point" AND (all:North OR all:Baltic) AND all:map '
            'ANDNOT all:surfing ANDNOT all:"tide table"',
        ),
    ],
)
def test_an_operator_is_kept_translated_or_dropped_but_is_never_a_wanted_word(
    server, names, expected
):
    assert [sent(server, name, OPERATORS) for name in names] == [expected] * len(names)


def test_a_query_s_own_sites_go_to_the_engine_and_rule_other_services_out(server):
    query = "tides (site:noaa.gov OR site:gov.uk) -site:x.gov.uk"
    search_of(server, ["wikipedia", "arxiv", "tavily"]).for_query(query, Reach())
    (request,) = server.requests
    assert [request.query[key] for key in ("query", "include_domains", "exclude_domains")] == [
        "tides",
        ["noaa.gov", "gov.uk"],
        ["x.gov.uk"],
    ]


def test_the_addresses_in_a_question_stay_at_home(server):
    question = "Is https://a.test/secret right, as me@a.test says?"
    search_of(server, ["searxng"]).for_question(question, Reach())
    assert server.requests[0].query["q"] == "Is right, as says?"


def test_no_search_or_fetch_is_made_twice_for_a_thread_even_by_seats_at_once(server):
    urls = Catalogue(server, "searxng", 3, duds=1).urls
    Catalogue(server, "wikipedia", 3, duds=1)
    search, bounds = search_of(server, ["searxng", "wikipedia"]), Bounds(thread="t1")
    with ThreadPoolExecutor(4) as seats:
        queries = ["otters", "Otters ", "otters", "sea otters"]
        finds = list(seats.map(lambda q: search.for_query(q, server.reach, bounds=bounds), queries))
    assert search.read(urls[1], server.reach, bounds).title == "Result 1"
    with pytest.raises(MootError, match="404"):
        search.read(urls[0], server.reach, bounds)
    assert all(found.documents == finds[0].documents != () for found in finds)
    assert sum("not sent again" in s.detail for found in finds for s in found.searches) == 4
    targets = [request.target.lower() for request in server.requests]
    assert len(targets) == len(set(targets)) == 2 * (2 + 3)
    search.for_query("otters", server.reach, bounds=Bounds(thread="t2"))
    assert len(requests_to(server, "searxng")) == 3


def test_what_failed_for_the_moment_is_tried_again(server):
    search, bounds = search_of(server, ["searxng"]), Bounds(thread="t1")
    url = server.serve("/busy", Page(status=503))
    assert search.for_query("otters", server.reach, bounds=bounds).documents == ()
    with pytest.raises(MootError, match="503"):
        search.read(url, server.reach, bounds)
    Catalogue(server, "searxng", 1)
    server.serve("/busy", article("Back", "Otters float."))
    assert search.for_query("otters", server.reach, bounds=bounds).documents
    assert search.read(url, server.reach, bounds).title == "Back"


def test_a_lost_page_is_tried_again_if_the_owner_named_it(server):
    search, url, bounds = search_of(server, []), server.url("/new"), Bounds(thread="t1")
    reach = server.reach.but(logins=(url,))
    with pytest.raises(MootError, match="404"):
        search.read(url, reach, bounds)
    server.serve("/new", article("Published", "Otters float."))
    assert search.read(url, reach, bounds).title == "Published"


def test_a_full_memory_forgets_what_was_used_longest_ago(server, monkeypatch):
    monkeypatch.setattr("moot.grounding.web.memory._MOST_CHARACTERS", 2500)
    urls, search = Catalogue(server, "searxng", 3).urls, search_of(server, [])
    for number in (0, 1, 0, 2, 0, 1):
        search.read(urls[number], server.reach, Bounds(thread="t1"))
    assert [request.path[-1] for request in server.requests] == list("0121")


def test_wikipedia_is_asked_in_the_question_s_language(server):
    search = search_of(server, [], wikipedia={"address": server.url("/w", "{language}.wiki.test")})
    search.for_question("Wie viele Einwohner hat Köln?", Reach())
    assert server.requests[0].headers["Host"].startswith("de.wiki.test")


def test_with_the_web_off_only_kiwix_is_asked(server):
    search_of(server).for_question("Which studies of SQLite exist?", Reach(web=False))
    assert [request.path for request in server.requests] == ["/kiwix/search"]
    assert not search_of(server, ["wikipedia", "searxng"]).available(Reach(web=False))


def test_the_probe_asks_every_service_at_once(server):
    everyone = threading.Barrier(len(SERVICES), timeout=5)
    for path in map(path_of, SERVICES):
        server.serve(path, lambda request: (everyone.wait(), Page(status=502))[1])
    details = [search.detail for search in search_of(server).probe(Reach())]
    assert details == ["HTTP 502 Bad Gateway"] * len(SERVICES)


def test_one_paper_from_two_services_is_one_document_and_a_silent_one_costs_nothing(server):
    work = {"DOI": "10.1/A", "title": ["Fur"], "abstract": "Dense."}
    record = {"source": "MED", "id": "1", "doi": "10.1/a", "title": "Fur", "abstractText": "Dense."}
    server.serve("/crossref", Page({"message": {"items": [work]}}))
    server.serve("/europepmc", Page({"resultList": {"result": [record]}}))
    server.serve("/wikipedia", server.never_answer)
    search = search_of(server, ["wikipedia", "crossref", "europepmc"], search_seconds=1.5)
    found = search.for_question("Which studies link fur and health?", Reach())
    assert [search.outcome for search in found.searches] == ["failed", "found", "found"]
    assert len(found.documents) == 1


def test_when_lookups_hang_every_service_is_reported_as_failed():
    released = threading.Event()
    addresses = {name: {"address": f"http://{name}.test", "enabled": True} for name in SERVICES}
    addresses["brave"]["api_key_variable"] = search_services.KEY_VARIABLE
    settings = web_settings(**addresses, search_seconds=0.1)
    search = WebSearch(settings, Fetcher(settings, lambda host: released.wait() and []))
    found = search.for_question("Why did Rome fall?", Reach())
    released.set()
    assert len(found.searches) == len(GENERAL)
    assert all(s.outcome == "failed" and "timed out" in s.detail for s in found.searches)


@pytest.mark.parametrize(
    ("query", "why"), [(" ?! ", "no word"), ("-surfing", "no word"), ("word " * 90, "400")]
)
def test_a_query_that_no_service_could_take_is_refused_and_not_cut(server, query, why):
    (search,) = search_of(server).for_query(query, Reach()).searches
    assert (search.outcome, server.requests) == ("failed", []) and why in search.detail
