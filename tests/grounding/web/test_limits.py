"""A long thread, against stand-ins that enforce the services' limits."""

import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from moot.grounding.web.search import Bounds
from moot.grounding.web.services.pace import Pace, SearchTime, ServiceError
from tests.support.search_services import Catalogue, path_of, search_of
from tests.support.web import Page

QUERIES = [f"studies of neural algorithms in Python, part {number}" for number in range(30)]
TRIAL = 10
"""Tavily does not publish its allowance without a key."""
TRIAL_OVER = {
    "code": "monthly_cap_reached",
    "message": "Monthly limit reached. Get an API key.",
    "retry_after_seconds": 2640,
}


class Limited:
    """The services that moot asks by default. Each search of Wikipedia finds new articles."""

    def __init__(self, server, clock, has_articles=True):
        self._server, self._clock, self.refused = server, clock, []
        self._catalogue, self._has_articles = Catalogue(server, "tavily", 3), has_articles
        self._limit("wikipedia", self._wikipedia_limit, 60, self._wikipedia_refusal)
        self._limit("arxiv", lambda _: 1, 2.9, lambda _: Page("", 406))
        self._limit("crossref", lambda _: 5, 0.9, lambda _: Page("", 429))
        self._limit("stackexchange", lambda _: 150, 86_400, self._stackexchange_refusal)
        self._limit(
            "tavily", self._tavily_limit, 86_400, lambda _: Page({"error": TRIAL_OVER}, 429)
        )

    def _limit(self, name, most, seconds, refusal):
        answer, times = getattr(self, name, None) or getattr(self._catalogue, name), []

        def serve(request):
            now = self._clock.monotonic()
            recent = [at for at in times if at > now - seconds]
            if len(recent) >= most(request):
                self.refused.append(name)
                return refusal(math.ceil(recent[0] + seconds - now))
            times.append(now)
            return answer(request)

        self._server.serve(path_of(name), serve)

    def wikipedia(self, request):
        if "srsearch" not in request.query:
            return self._catalogue.wikipedia(request)
        first = 10 * int(request.query["srsearch"].split()[-1])
        titles = [{"title": f"Result {first + n}"} for n in range(5 * self._has_articles)]
        return Page({"query": {"search": titles}})

    def _wikipedia_limit(self, request):
        return 200 if "@" in request.headers["User-Agent"] else 10

    def _wikipedia_refusal(self, wait):
        return Page("You are making too many requests.", 429, {"Retry-After": wait})

    def _tavily_limit(self, request):
        return 1000 if request.headers["Authorization"] else TRIAL

    def _stackexchange_refusal(self, wait):
        said = f"too many requests from this IP, more requests available in {wait} seconds"
        return Page({"error_id": 502, "error_message": said}, 400)


def thread_of(server, search, seats=1):
    """What each search found, and what the owner was told while they ran."""
    told, bounds = [], Bounds(thread="t1")

    def ask(query):
        return search.for_query(query, server.reach, bounds=bounds, notify=told.append)

    with ThreadPoolExecutor(seats) as pool:
        return list(pool.map(ask, QUERIES)), told


def with_no_set_up(server, *specialists):
    trial = {"enabled": True, "address": server.url("/tavily")}
    return search_of(server, "wikipedia", *specialists, tavily=trial)


def failures(finds, service):
    searches = (search for found in finds for search in found.searches)
    return [s.detail for s in searches if (s.service, s.outcome) == (service, "failed")]


def test_with_no_set_up_each_of_thirty_searches_has_results_and_the_waits_are_told(server, clock):
    limited = Limited(server, clock)
    finds, told = thread_of(server, with_no_set_up(server))
    assert all(found.documents for found in finds)
    assert told and all(n.startswith("Wikipedia: waiting") and "web.contact" in n for n in told)
    assert limited.refused.count("tavily") == 1
    spent = failures(finds, "Tavily")
    assert len(spent) == len(QUERIES) - TRIAL
    assert all("Monthly limit reached" in said and "api_key_file" in said for said in spent)


@pytest.mark.parametrize("has_articles", [True, False])
def test_each_search_of_four_seats_has_results_or_the_step_to_take(server, clock, has_articles):
    Limited(server, clock, has_articles)
    finds, _ = thread_of(server, with_no_set_up(server), seats=4)
    assert all(
        found.documents or "app.tavily.com" in failures([found], "Tavily")[0] for found in finds
    )
    assert has_articles or sum(bool(found.documents) for found in finds) == TRIAL


def test_with_a_contact_and_a_key_no_service_fails(server, clock):
    Limited(server, clock)
    names = ("wikipedia", "tavily", "arxiv", "crossref", "stackexchange")
    finds, _ = thread_of(server, search_of(server, *names, contact="me@example.org"))
    assert [[s.outcome for s in found.searches] for found in finds] == [["found"] * 5] * 30


@pytest.mark.parametrize(
    ("name", "refusal", "told"),
    [
        ("europepmc", Page("Slow down.", 429, {"Retry-After": 20}), "20 s, since throttled: Slow"),
        ("arxiv", Page("", 406), "30 s, since throttled: HTTP 406"),
        (
            "wikipedia",
            Page({"error": {"info": "Too fast"}}, headers={"MediaWiki-API-Error": "ratelimited"}),
            "30 s, since throttled: Too fast",
        ),
    ],
)
def test_a_short_limit_is_waited_out_aloud(server, clock, name, refusal, told):
    answer, refusals, notices = getattr(Catalogue(server, name, 1), name), [refusal], []
    server.serve(path_of(name), lambda request: refusals.pop() if refusals else answer(request))
    assert (
        search_of(server, name).for_query("otters", server.reach, notify=notices.append).documents
    )
    assert len(notices) == 1 and told in notices[0] and clock.slept > 19


def test_a_long_wait_is_given_up_once_another_service_has_results(clock):
    pace = Pace(1, 60)
    with pace.turn(SearchTime(8)):
        pass
    time = SearchTime(8, patience=90, has_results=lambda: clock.slept > 1)
    with pytest.raises(ServiceError, match="rate limit"), pace.turn(time):
        pytest.fail("it was let through")
    assert 1 < clock.slept < 2
