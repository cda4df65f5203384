"""arXiv: abstracts of preprints."""

import re
from xml.etree.ElementTree import Element, fromstring

from moot.config.web import WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import ServiceApi, body_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.papers import Paper, results_of
from moot.grounding.web.services.service import Query, Results, ServiceError
from moot.grounding.web.transport import Deadline

_ATOM = {"": "http://www.w3.org/2005/Atom"}


class Arxiv:
    name = "arXiv"

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.arxiv.address
        self._api = ServiceApi(fetcher, Pace(1, 3))

    def search(self, query: Query, deadline: Deadline) -> Results:
        wanted = " AND ".join(f"all:{t}" if t.isalnum() else f'all:"{t}"' for t in query.terms)
        reply = self._api.get(
            self._address,
            {"search_query": wanted, "start": 0, "max_results": query.limit},
            deadline,
        )
        explained = reply.status == 400 and b"<entry>" in reply.body
        feed = fromstring(reply.body if explained else body_of(reply))
        if feed.tag != f"{{{_ATOM['']}}}feed":
            raise ServiceError("its reply is not an Atom feed")
        return results_of(map(_paper, feed.iterfind("entry", _ATOM)), self.name, query.limit)


def _paper(entry: Element) -> Paper:
    if "/api/errors" in _field(entry, "id"):
        raise ServiceError(_field(entry, "summary"))
    return Paper(
        url=re.sub(r"^http://(?=arxiv\.org/)", "https://", _field(entry, "id")),
        title=_field(entry, "title"),
        abstract=_field(entry, "summary"),
        authors=[_field(author, "name") for author in entry.iterfind("author", _ATOM)],
        year=_field(entry, "published")[:4],
        venue="arXiv, as a preprint",
    )


def _field(element: Element, name: str) -> str:
    return " ".join(element.findtext(name, "", _ATOM).split())
