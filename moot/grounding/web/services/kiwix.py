"""The owner's kiwix-serve: articles from an offline library."""

from urllib.parse import urljoin
from xml.etree.ElementTree import fromstring

from moot.config.web import WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, body_of, read_each
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Query, Results, ServiceError
from moot.grounding.web.transport import Deadline


class Kiwix:
    name = "Kiwix"

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings.kiwix
        self._fetcher = fetcher
        self._api = ServiceApi(fetcher, Pace(50, 1, at_once=4))

    def search(self, query: Query, deadline: Deadline) -> Results:
        parameters: Parameters = {
            "pattern": query.text,
            "books.name": self._settings.books,
            "format": "xml",
            "pageLength": query.limit + 3,
        }
        reply = self._api.get(f"{self._settings.address}/search", parameters, deadline)
        if reply.status in (400, 404):
            raise ServiceError(
                f"{reply.status_line}; web.kiwix.books must name archives that it serves, "
                "in one language and with a full-text index"
            )
        feed = fromstring(body_of(reply))
        if feed.tag != "rss":
            raise ServiceError("its reply is not an RSS feed")
        links = [urljoin(reply.url, link.text) for link in feed.iterfind("channel/item/link")]
        local = query.reach.but(web=False)
        return read_each(links, lambda url: self._fetcher.read(url, local, deadline), query)
