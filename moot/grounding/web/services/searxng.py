"""The owner's SearXNG instance: pages of the open web."""

from collections.abc import Iterator
from datetime import date
from itertools import count

from moot.config.web import SearxngSettings, WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of, stated_backoff
from moot.grounding.web.services.engine import pages_at
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError

_FULL_PAGE = 10
"""It does not say whether there is more."""
_TIME_RANGES = {"day": 0, "week": 6, "month": 27, "year": 364}


class Searxng:
    name = SearxngSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.searxng.address.removesuffix("/search") + "/search"
        self._api = ServiceApi(
            fetcher,
            Pace(2, 1, at_once=2),
            # Its limiter names no time, and waiting does not help. A proxy before it names one.
            backoff=lambda reply: stated_backoff(reply) if "retry-after" in reply.headers else None,
        )

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        # These open SearXNG's operators, one of which redirects to another search engine.
        text = " ".join(term.lstrip("!:<") for term in query.text_with_sites.split())
        search: Parameters = {"q": text, "format": "json", **_time_range(query.scope.since)}
        for page in count(1):
            reply = self._api.get(self._address, {**search, "pageno": page}, deadline)
            if reply.status == 403:
                raise ServiceError("HTTP 403; add json to search.formats in its settings.yml")
            if reply.status == 429:
                raise ServiceError(
                    "its limiter turns programs away (HTTP 429), and waiting will not help; add "
                    "this machine to pass_ip in its limiter.toml, or set server.limiter to false "
                    "in its settings.yml"
                )
            answer = json_of(reply)
            links = [hit["url"] for hit in answer["results"] if hit.get("url")]
            if not links and (silent := answer.get("unresponsive_engines")):
                engines = ", ".join(": ".join(engine) for engine in silent)
                raise ServiceError(f"its engines did not answer ({engines})")
            yield pages_at(links, query, deadline)
            if len(links) < _FULL_PAGE:
                return


def _time_range(since: date | None) -> dict[str, str]:
    """It takes no dates, so this is the shortest of its ranges that reaches back far enough."""
    fitting = [
        n for n, days in _TIME_RANGES.items() if since and (date.today() - since).days <= days
    ]
    return {"time_range": fitting[0]} if fitting else {}
