"""The owner's kiwix-serve: articles from an offline library."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from urllib.parse import urljoin
from xml.etree.ElementTree import fromstring

from moot.config.web import KiwixSettings, WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, body_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError


class Kiwix:
    name = KiwixSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings.kiwix
        self._api = ServiceApi(fetcher, Pace(50, 1, at_once=4))

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        size = query.limit + 3
        search: Parameters = {
            "pattern": query.wording.plain(),
            "books.name": self._settings.books,
            "format": "xml",
            "pageLength": size,
        }
        for start in count(0, size):
            links = self._links({**search, "start": start}, deadline)
            yield [Hit(url, partial(query.pages.read, url, deadline, web=False)) for url in links]
            if len(links) < size:
                return

    def _links(self, parameters: Parameters, deadline: SearchTime) -> list[str]:
        reply = self._api.get(f"{self._settings.address}/search", parameters, deadline)
        if reply.status in (400, 404):
            raise ServiceError(
                f"{reply.status_line}; web.kiwix.books must name archives that it serves, "
                "in one language and with a full-text index"
            )
        feed = fromstring(body_of(reply))
        if feed.tag != "rss":
            raise ServiceError("its reply is not an RSS feed")
        return [urljoin(reply.url, link.text) for link in feed.iterfind("channel/item/link")]
