import threading

import pytest

from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.queries import keyword_queries
from moot.grounding.web.search import WebSearch
from tests.support import search_services
from tests.support.search_services import path_of
from tests.support.web import SERVICES, Page, web_settings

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


@pytest.mark.parametrize(
    ("question", "language", "terms"),
    [
        ("What's the default page size in SQLite?", "en", "default page size SQLite"),
        ("Compare C++ and llama.cpp, see https://a.test/secret", "en", "C++ llama.cpp"),
        ("Wie viele Einwohner hat Köln?", "de", "Einwohner Köln"),
        ("¿Cuál es la capital de Perú?", "es", "capital Perú"),
        ("长城是什么时候修建的？", "zh", "长城 修建"),
    ],
)
def test_a_question_becomes_keywords(question, language, terms):
    assert " ".join(keyword_queries(question, language)[0]) == terms


def test_a_service_that_finds_nothing_is_asked_again_with_fewer_words(server):
    server.serve("/wikipedia", Page({"query": {"search": []}}))
    question = "Is SQLite or PostgreSQL the safer home for a small shop with 200 orders a day?"
    found = search_of(server, ["wikipedia"]).for_question(question, Reach())
    queries = [search.query for search in found.searches]
    assert queries == [request.query["srsearch"] for request in server.requests]
    assert [len(query.split()) for query in queries] == [6, 3, 2]
    assert queries[-1] == "SQLite PostgreSQL"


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


def test_a_query_without_words_sends_nothing(server):
    assert search_of(server).for_query(" ?! ", Reach()).searches == ()
    assert server.requests == []
