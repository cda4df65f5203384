"""arXiv: abstracts of preprints."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import count, pairwise
from xml.etree.ElementTree import Element, fromstring

from moot.config.web import ArxivSettings, WebSettings
from moot.grounding.documents.document import first_date
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, body_of, stated_backoff
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.papers import Paper, hit_of
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError
from moot.grounding.web.wording import Wording

_ATOM = {"": "http://www.w3.org/2005/Atom"}
_TOTAL = "{http://a9.com/-/spec/opensearch/1.1/}totalResults"


class Arxiv:
    name = ArxivSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.arxiv.address
        self._api = ServiceApi(
            fetcher, Pace(1, 3), backoff=partial(stated_backoff, throttling=(406, 429))
        )

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        wanted = _in_its_syntax(query.wording)
        if days := query.scope.days:
            wanted += " AND submittedDate:[{:%Y%m%d}0000 TO {:%Y%m%d}2359]".format(*days)
        for start in count(0, query.limit):
            search: Parameters = {
                "search_query": wanted,
                "start": start,
                "max_results": query.limit,
            }
            feed = self._feed(search, deadline)
            yield [hit_of(_paper(entry), self.name) for entry in feed.iterfind("entry", _ATOM)]
            if start + query.limit >= int(feed.findtext(_TOTAL) or 0):
                return

    def _feed(self, search: Parameters, deadline: SearchTime) -> Element:
        reply = self._api.get(self._address, search, deadline)
        explained = reply.status == 400 and b"<entry>" in reply.body
        feed = fromstring(reply.body if explained else body_of(reply))
        if feed.tag != f"{{{_ATOM['']}}}feed":
            raise ServiceError("its reply is not an Atom feed")
        return feed


def _in_its_syntax(wording: Wording) -> str:
    """Each word needs a field and an operator."""
    groups: list[list[str]] = []
    for before, word in pairwise(["", *wording.words()]):
        if word not in ("OR", "AND") and (term := _anywhere(word)):
            if before == "OR" and groups:
                groups[-1].append(term)
            else:
                groups.append([term])
    wanted = " AND ".join(f"({' OR '.join(group)})" if group[1:] else group[0] for group in groups)
    return " ANDNOT ".join([wanted, *filter(None, map(_anywhere, wording.words(excluded=True)))])


def _anywhere(word: str) -> str:
    bare = re.sub('["“”]', "", word).strip("?!.,;:()")
    return f"all:{bare}" if bare.isalnum() else f'all:"{bare}"' if re.search(r"\w", bare) else ""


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
        date=first_date([_field(entry, "published")]),
    )


def _field(element: Element, name: str) -> str:
    return " ".join(element.findtext(name, "", _ATOM).split())
