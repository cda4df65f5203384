"""The owner's SearXNG instance: pages of the open web."""

from moot.config.web import WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import ServiceApi, json_of, read_each
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Query, Results, ServiceError
from moot.grounding.web.transport import Deadline

_MOST_LINKS = 10


class Searxng:
    name = "SearXNG"

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.searxng.address.removesuffix("/search") + "/search"
        self._fetcher = fetcher
        self._api = ServiceApi(fetcher, Pace(2, 1, at_once=2))

    def search(self, query: Query, deadline: Deadline) -> Results:
        # These open SearXNG's operators, one of which redirects to another search engine.
        text = " ".join(term.lstrip("!:<") for term in query.terms)
        reply = self._api.get(self._address, {"q": text, "format": "json", "pageno": 1}, deadline)
        if reply.status == 403:
            raise ServiceError("HTTP 403; add json to search.formats in its settings.yml")
        answer = json_of(reply)
        links = list(dict.fromkeys(hit["url"] for hit in answer["results"] if hit.get("url")))
        if not links and (silent := answer.get("unresponsive_engines")):
            engines = ", ".join(": ".join(engine) for engine in silent)
            raise ServiceError(f"its engines did not answer ({engines})")
        # A snippet is the engine's cut of a page, so only the page itself can be quoted.
        return read_each(
            links[:_MOST_LINKS],
            lambda url: self._fetcher.read(url, query.reach, deadline),
            query,
        )
