"""The searches of the open web: which are asked, their keys and their refusals."""

import pytest

from moot.config.web import WebSettings
from moot.deliberation.scope import Scope
from moot.grounding.web.fetch import Reach
from moot.grounding.web.search import Bounds
from tests.support.search_services import (
    ENGINES,
    KEY,
    KEY_VARIABLE,
    ROBOT_CHECK,
    Catalogue,
    path_of,
    search_of,
)
from tests.support.web import Page, PageServer, redirect

KEYED = {"api_key_variable": KEY_VARIABLE}
OWN = {"address": "http://searxng.test"}


def outcomes(search, server):
    return [f"{s.outcome}: {s.detail}" for s in search.for_query("otters", server.reach).searches]


@pytest.mark.parametrize(
    ("settings", "engines"),
    [
        ({}, ["Tavily"]),
        ({"duckduckgo": {"enabled": None}}, ["Tavily"]),
        ({"duckduckgo": {"enabled": True}}, ["DuckDuckGo", "Tavily"]),
        ({"brave": {"api_key_file": "~/brave.key"}}, ["Brave"]),
        ({"searxng": OWN}, ["SearXNG"]),
        ({"brave": KEYED}, ["Brave"]),
        ({"tavily": KEYED, "duckduckgo": {"enabled": True}}, ["Tavily", "DuckDuckGo"]),
        ({"tavily": KEYED, "brave": KEYED, "searxng": OWN}, ["SearXNG", "Brave", "Tavily"]),
        ({"wikipedia": {"enabled": False}}, []),
        ({"wikipedia": {"address": "http://mirror.test/w/api.php"}}, []),
        ({"wikipedia": {"enabled": False}, "duckduckgo": {"enabled": True}}, ["DuckDuckGo"]),
    ],
)
def test_keyless_engines_are_for_an_owner_who_has_chosen_nothing(settings, engines):
    assert WebSettings.model_validate(settings).engines() == engines


@pytest.mark.parametrize(
    ("scope", "others"),
    [
        (Scope(sites=("gov.uk",)), []),
        (Scope(sites=("de.wikipedia.org", "stackoverflow.com")), ["Wikipedia", "Stack Exchange"]),
        (Scope(sites=("doi.org/10.1038",)), ["Europe PMC", "Crossref"]),
        (
            Scope(avoid_sites=("wikipedia.org", "doi.org", "stackoverflow.com")),
            ["Europe PMC", "arXiv"],
        ),
    ],
)
def test_a_service_whose_results_would_all_be_dropped_is_not_asked(scope, others):
    settings = WebSettings()
    assert [n for n in settings.services(True, scope) if n not in settings.engines()] == others


def test_the_next_engine_is_asked_only_when_one_fails(server):
    Catalogue(server, "brave", 0)
    found = search_of(server, *ENGINES).for_query("otters", Reach())
    assert [(s.service, s.outcome) for s in found.searches] == [
        ("SearXNG", "failed"),
        ("Brave", "nothing"),
    ]


def test_a_service_that_was_not_announced_is_not_asked(server):
    search_of(server, *ENGINES).for_question("otters", Reach(), Bounds(announced=["Tavily"]))
    assert [request.path for request in server.requests] == ["/tavily"]


def test_tavily_stands_in_without_a_key_when_duckduckgo_refuses(server):
    server.serve(path_of("duckduckgo"), Page(ROBOT_CHECK, 202))
    Catalogue(server, "tavily", 1)
    keyless = {"enabled": True, "address": server.url("/tavily")}
    refusal, found = outcomes(search_of(server, "duckduckgo", tavily=keyless), server)
    assert "robot" in refusal and found == "found: 1 result, 1 read"
    assert server.requests[1].headers["Authorization"] is None


def test_a_site_that_refuses_moot_is_read_from_the_engine_s_copy_but_a_lost_page_is_not(server):
    urls = Catalogue(server, "tavily", 4).urls
    for number, status in ((0, 403), (1, 404), (3, 403)):
        server.serve(f"/page/{number}", Page(status=status))
    search, bounds = search_of(server, "tavily"), Bounds(thread="t1")
    copy, own = search.for_query("otters", server.reach, bounds=bounds).documents
    assert (copy.locator, copy.service, copy.title) == (
        urls[0],
        "Tavily",
        "A title (Tavily's copy)",
    )
    assert (copy.text, own.service) == ("Otters sink, says copy 0.", None)
    assert search.read(urls[3], server.reach, bounds).text == "Otters sink, says copy 3."


def brave_limit(code, limit, remaining):
    headers = {"Limit": limit, "Remaining": remaining, "Reset": "1, 5000"}
    error = {"type": "ErrorResponse", "error": {"code": code, "detail": "Over.", "status": 429}}
    return Page(error, 429, {f"X-RateLimit-{name}": value for name, value in headers.items()})


@pytest.mark.parametrize(
    ("name", "page", "cause"),
    [
        ("duckduckgo", Page(ROBOT_CHECK, 202), "robot (HTTP 202)"),
        ("duckduckgo", Page(ROBOT_CHECK), "robot (HTTP 200)"),
        (
            "brave",
            brave_limit("QUOTA_LIMITED", "1, 2000", "0, 0"),
            "Over (HTTP 429); moot leaves it for 5000 s",
        ),
        ("tavily", Page({"detail": {"error": "Over your plan's limit."}}, 432), "your plan's"),
        (
            "tavily",
            Page({"error": {"code": "limit", "message": "Over", "retry_after_seconds": 900}}, 429),
            "for 900 s",
        ),
    ],
)
def test_a_limit_in_a_service_s_own_form_is_explained_and_obeyed(server, name, page, cause):
    server.serve(path_of(name), page)
    search = search_of(server, name)
    assert cause in outcomes(search, server)[0]
    assert cause in outcomes(search, server)[0]
    assert len(server.requests) == 1


@pytest.mark.parametrize(("limit", "left"), [("1, 2000", "0, 1500"), ("1, 0", "0, 0")])
def test_brave_s_limit_for_the_second_is_waited_out(server, limit, left):
    answers = [Catalogue(server, "brave", 1).brave, lambda _: brave_limit("RATE", limit, left)]
    server.serve("/brave", lambda request: answers.pop()(request))
    assert outcomes(search_of(server, "brave"), server) == ["found: 1 result, 1 read"]


def test_searxng_s_limiter_is_named_each_time_with_its_remedy(server):
    server.serve("/searxng/search", Page("Too Many Requests", 429))
    search = search_of(server, "searxng")
    for (said,) in (outcomes(search, server), outcomes(search, server)):
        assert "limiter.toml" in said and "throttled" not in said


@pytest.mark.parametrize("name", ["brave", "tavily"])
class TestKeys:
    def test_it_goes_to_the_service_and_not_to_the_results(self, server, name):
        Catalogue(server, name, 2)
        outcomes(search_of(server, name), server)
        assert [KEY in str(request.headers) for request in server.requests] == [True, False, False]

    def test_it_follows_no_redirect(self, server, name):
        with PageServer() as other:
            server.serve(path_of(name), redirect(other.url("/"), 307))
            assert "HTTP 307" in outcomes(search_of(server, name), server)[0]
        assert other.requests == []

    def test_a_wrong_one_is_named_by_its_variable_alone(self, server, name, monkeypatch):
        monkeypatch.setenv(KEY_VARIABLE, "inventedsesame")
        Catalogue(server, name, 2)
        (said,) = outcomes(search_of(server, name), server)
        assert f"check the key in the variable {KEY_VARIABLE}" in said and "sesame" not in said

    @pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
    def test_it_can_be_in_a_file_however_that_was_saved(self, server, name, tmp_path, encoding):
        Catalogue(server, name, 1)
        own = {"address": server.url(f"/{name}"), "api_key_file": tmp_path / "key", "enabled": True}
        search = search_of(server, **{name: own})
        assert "its key cannot be read" in outcomes(search, server)[0]
        (tmp_path / "key").write_text(f"{KEY}\r\n", encoding)
        assert outcomes(search, server) == ["found: 1 result, 1 read"]

    @pytest.mark.parametrize("key", ["", "two\nlines", "clé"])
    def test_nothing_is_sent_without_one(self, server, name, key, monkeypatch):
        monkeypatch.setenv(KEY_VARIABLE, key)
        said = outcomes(search_of(server, name), server)
        assert (said, server.requests) == (
            [f"failed: the variable {KEY_VARIABLE} holds no key"],
            [],
        )
