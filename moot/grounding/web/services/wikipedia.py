"""Wikipedia in the query's language: whole articles, with their tables and infoboxes."""

import html
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, urljoin

from moot.config.web import WebSettings, WikipediaSettings
from moot.errors import MootError
from moot.grounding.documents.document import first_date
from moot.grounding.documents.reading import Document, read_bytes
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of, stated_backoff
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError

_GIVE_A_CONTACT = "with your e-mail address in `web.contact` it allows twenty times as much"
_ARTICLE: Parameters = {
    "action": "parse",
    "prop": "text",
    "formatversion": 2,
    **dict.fromkeys(["redirects", "disableeditsection", "disabletoc", "disablelimitreport"], 1),
}


class Wikipedia:
    name = WikipediaSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address, contact = settings.wikipedia.address, settings.contact
        pace = Pace(200, 60, 3) if contact else Pace(10, 60, 3, _GIVE_A_CONTACT)
        self._api = ServiceApi(fetcher, pace, contact and f"({contact})", _backoff)

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        address = self._address.replace("{language}", query.language)
        search: Parameters = {
            "action": "query",
            "list": "search",
            "srsearch": query.wording.plain("-{}".format),
            "srlimit": query.limit + 3,
        }
        position: Parameters | None = {}
        while position is not None:
            answer = self._ask(address, {**search, **position}, deadline)
            hits = []
            for found in answer["query"]["search"]:
                url = _url(address, found["title"])
                read = partial(self._article, address, found["title"], deadline)
                changed = first_date([found.get("timestamp", "")])
                hits.append(Hit(url, partial(query.pages.once, url, read), changed))
            yield hits
            position = answer.get("continue")

    def _article(self, address: str, title: str, deadline: SearchTime) -> Document:
        page = self._ask(address, {**_ARTICLE, "page": title}, deadline)["parse"]
        name = html.escape(page["title"])
        whole = f"<!doctype html><title>{name}</title><main><h1>{name}</h1>{page['text']}</main>"
        url, content = _url(address, page["title"]), whole.encode(errors="replace")
        return read_bytes(content, url, "text/html; charset=utf-8").but(service=self.name)

    def _ask(self, address: str, parameters: Parameters, deadline: SearchTime) -> Any:
        answer = json_of(self._api.get(address, {"format": "json", **parameters}, deadline))
        if error := answer.get("error"):
            said = f"{error.get('info', 'error')} ({error['code']})"
            raise MootError(said) if error["code"] == "missingtitle" else ServiceError(said)
        return answer


def _url(address: str, title: str) -> str:
    return urljoin(address, "/wiki/" + quote(title.replace(" ", "_"), safe="/(),:"))


def _backoff(reply: HttpReply) -> float | None:
    """Its own errors come with status 200, and their code in a header."""
    is_limited = reply.headers.get("mediawiki-api-error") in ("ratelimited", "maxlag")
    return stated_backoff(reply, (reply.status,) if is_limited else (429,))
