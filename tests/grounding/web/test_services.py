"""The search services on loopback. Replies written here are synthetic; the others are recorded."""

import re

import pytest

from moot.grounding.web.fetch import Reach
from moot.grounding.web.services.pace import Pace, SearchTime
from moot.grounding.web.services.service import ServiceError
from tests.support.search_services import path_of, search_of, wikipedia_article
from tests.support.web import SERVICES, Page, article

ATOM = '<feed xmlns="http://www.w3.org/2005/Atom">{}</feed>'
OTTER = """<table class="infobox"><tbody><tr><th colspan="2" class="infobox-above">Sea otter</th>
</tr><tr><th scope="row" class="infobox-label">Mass</th><td class="infobox-data">45 kg</td></tr>
</tbody></table><p>They have 10<sup>5</sup> hairs per cm<sup>2</sup>.<sup class="reference"><a
href="#cite_note-1">[1]</a></sup></p><div class="mw-heading mw-heading2"><h2 id="Diet">Diet</h2>
</div><table class="wikitable"><tbody><tr><th>Prey</th><th>Share</th></tr><tr><td>Urchins</td>
<td>40%</td></tr></tbody></table><p>They dive for <span class="mwe-math-element"><span
class="mwe-math-mathml-inline" style="display: none;"><math alttext="{\\displaystyle t^{2}}">
<semantics><msup><mi>t</mi><mn>2</mn></msup><annotation encoding="application/x-tex">{\\displaystyle
t^{2}}</annotation></semantics></math></span><img alt="{\\displaystyle t^{2}}" aria-hidden="true"
class="mwe-math-fallback-image-inline"></span> seconds.</p>
<div class="navbox"><a href="/wiki/Stoat">Stoat</a></div>"""


def service(server, name, page, **settings):
    server.serve(path_of(name), page)
    return search_of(server, name, **settings)


def ask(server, name, page, **settings):
    return service(server, name, page, **settings).for_question("otters", Reach())


def outcome(found):
    (search,) = found.searches
    return f"{search.outcome}: {search.detail}"


def wikipedia(request):
    if "srsearch" in request.query:
        return Page({"query": {"search": [{"title": "Sea otter"}, {"title": "Deleted"}]}})
    return wikipedia_article(request.query["page"], OTTER * (request.query["page"] != "Deleted"))


@pytest.mark.parametrize("name", SERVICES)
@pytest.mark.parametrize(
    "page", [Page(status=500), Page("<html>Hotel Wi-Fi</html>"), Page("[]"), Page({}), Page("")]
)
def test_an_error_or_a_strange_reply_is_a_failure(server, name, page):
    assert outcome(ask(server, name, page)).startswith("failed")


@pytest.mark.parametrize("name", SERVICES)
def test_a_service_that_throttles_is_left_alone(server, name):
    search = service(server, name, Page("Rate exceeded.", 429, {"Retry-After": "120"}))
    for query in ("otters", "beavers"):
        said = outcome(search.for_query(query, Reach()))
        assert said.startswith("failed: throttled: Rate exceeded (HTTP 429)")
    assert len(server.requests) == 1


def test_wikipedia_gives_whole_articles(server):
    found = ask(server, "wikipedia", wikipedia, contact="owner@example.org")
    (otter,) = found.documents
    assert (otter.locator, otter.service) == (server.url("/wiki/Sea_otter"), "Wikipedia")
    assert otter.text.startswith("# Sea otter") and "## Diet" in otter.text
    assert re.search("Mass.*45 kg", otter.text) and re.search("Urchins.*40%", otter.text)
    assert re.search(r"10(\^5|⁵) hairs per cm(\^2|²)\.\n", otter.text)
    assert otter.text.endswith("They dive for t^2 seconds.") and "Stoat" not in otter.text
    assert found.links == (server.url("/wiki/Deleted"),)
    assert "owner@example.org" in server.requests[0].headers["User-Agent"]


def test_arxiv_gives_abstracts_and_is_not_asked_again_at_once(server):
    entry = """<entry><id>http://arxiv.org/abs/2401.00001v2</id><title>On\n otters</title>
        <summary>They\n float.</summary><published>2024-01-01</published>
        <author><name>A. Lutra</name></author></entry>"""
    search = service(server, "arxiv", Page(ATOM.format(entry)), wait_seconds=0)
    (paper,) = search.for_query("sea otters", Reach()).documents
    assert paper.locator == "https://arxiv.org/abs/2401.00001v2"
    assert paper.text.startswith("# On otters\n\nThey float.\n\nPublished in 2024 by A. Lutra")
    assert server.requests[0].query["search_query"] == "all:sea AND all:otters"
    assert "rate limit" in outcome(search.for_query("beavers", Reach()))


def test_crossref_gives_abstracts_and_its_stated_limit_is_obeyed(server):
    abstract = "<jats:title>Abstract</jats:title><jats:p>They <jats:i>float</jats:i>.</jats:p>"
    works = [{"DOI": "10.1/a", "title": ["Otters"], "abstract": abstract}, {"DOI": "10.1/b"}]
    limit = {"x-rate-limit-limit": "1", "x-rate-limit-interval": "60s"}
    page = Page({"message": {"items": works}}, headers=limit)
    search = service(server, "crossref", page, contact="owner@example.org", wait_seconds=0)
    found = search.for_query("otters", Reach())
    assert [paper.text for paper in found.documents] == ["# Otters\n\nThey float."]
    assert found.links == ("https://doi.org/10.1/b",)
    assert server.requests[0].query["mailto"] == "owner@example.org"
    assert "rate limit" in outcome(search.for_query("beavers", Reach()))


def test_europe_pmc_gives_abstracts(server):
    record = {"source": "MED", "id": "1", "title": "Fur.", "abstractText": "<h4>Aim</h4>p < 0.05."}
    (paper,) = ask(server, "europepmc", Page({"resultList": {"result": [record]}})).documents
    assert paper.locator == "https://europepmc.org/article/MED/1"
    assert paper.text == "# Fur\n\nAim: p < 0.05."


def test_stack_exchange_gives_the_accepted_answer_first_and_its_backoff_is_obeyed(server):
    question = {"question_id": 5, "title": "Why &quot;x&quot;?", "link": "https://so.test/q/5"}
    answers = [
        {"question_id": 5, "score": 9, "body": "<p>Popular.</p>"},
        {"question_id": 5, "score": 2, "body": "<pre>x = 1</pre>", "is_accepted": True},
        {"question_id": 5, "score": -3, "body": "<p>Wrong.</p>"},
    ]
    server.serve("/stackexchange/questions/5/answers", Page({"items": answers, "backoff": 60}))
    search = service(server, "stackexchange", Page({"items": [question]}), wait_seconds=0)
    (thread,) = search.for_query("otters", Reach()).documents
    assert thread.text.split("\n\n") == [
        *('# Why "x"? (accepted answer, score 2)', "```\nx = 1\n```"),
        *('# Why "x"? (answer, score 9)', "Popular."),
    ]
    assert "rate limit" in outcome(search.for_query("beavers", Reach()))


def test_searxng_results_are_read_from_their_pages_under_the_guard(server):
    good = server.serve("/otters", article("Otters", "They float."))
    private = server.url("/admin", "intranet.test")
    results = [{"url": url, "content": "A snippet"} for url in (good, private)]
    found = service(server, "searxng", Page({"results": results})).for_query("!!g otters", Reach())
    assert [(d.locator, d.service) for d in found.documents] == [(good, None)]
    assert found.links == (private,)
    assert "private address" in outcome(found)
    assert [request.path for request in server.requests] == ["/searxng/search", "/otters"]
    assert "!" not in server.requests[0].query["q"]


@pytest.mark.parametrize(
    ("name", "page", "cause"),
    [
        ("wikipedia", Page({"error": {"code": "busy", "info": "Try later"}}), "Try later"),
        ("europepmc", Page({"errCode": 404, "errMsg": "Bad query"}), "Bad query"),
        ("stackexchange", Page({"error_id": 400, "error_message": "No site"}, 400), "No site"),
        ("searxng", Page(status=403), "search.formats"),
        ("searxng", Page({"results": [], "unresponsive_engines": [["a", "timeout"]]}), "timeout"),
        ("kiwix", Page("<broken", 404), "full-text index"),
    ],
)
def test_an_error_in_a_service_s_own_form_is_explained(server, name, page, cause):
    said = outcome(ask(server, name, page))
    assert said.startswith("failed") and cause in said


@pytest.mark.parametrize(
    ("file", "status", "expected"),
    [
        ("arxiv-search.xml", 200, "found: 10 results, 3 read"),
        ("arxiv-one.xml", 200, "found: 1 result, 1 read"),
        ("arxiv-empty.xml", 200, "nothing"),
        ("arxiv-error.xml", 400, "failed: incorrect id format"),
        ("crossref-search.json", 200, "found: 2 results"),
        ("crossref-empty.json", 200, "nothing"),
        ("crossref-error.json", 400, "failed: HTTP 400"),
        ("crossref-notfound.txt", 404, "failed: Resource not found (HTTP 404)"),
        ("europepmc-search.json", 200, "found: 2 results, 2 read"),
        ("europepmc-empty.json", 200, "nothing"),
        ("stackexchange-error.json", 400, "failed: throttled"),
        ("wikipedia-error.json", 200, 'failed: "title" search is disabled'),
    ],
)
def test_recorded_replies_are_understood(server, reference_data, file, status, expected):
    page = Page((reference_data / "replies" / file).read_bytes(), status)
    found = ask(server, file.partition("-")[0], page)
    assert outcome(found).startswith(expected)
    assert not any("</" in document.text for document in found.documents)


def test_the_results_of_a_recorded_wikipedia_search_are_read(server, reference_data):
    recorded = Page((reference_data / "replies" / "wikipedia-search.json").read_bytes())
    found = ask(server, "wikipedia", lambda r: recorded if "srsearch" in r.query else wikipedia(r))
    assert found.documents[0].locator.startswith(server.url("/wiki/Python"))


def test_only_one_request_runs_at_a_time_where_a_service_asks_for_that():
    pace = Pace(100, 1, at_once=1)
    with (
        pace.turn(SearchTime(5)),
        pytest.raises(ServiceError, match="busy"),
        pace.turn(SearchTime(0)),
    ):
        pytest.fail("a second request was let through")
