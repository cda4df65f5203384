"""Crossref: abstracts of published papers in any field."""

import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from moot.config.web import CrossrefSettings, WebSettings
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.papers import Paper, doi_url, hit_of
from moot.grounding.web.services.service import Hit, Query, SearchTime


class Crossref:
    name = CrossrefSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.crossref.address
        is_email = "@" in settings.contact
        self._polite = {"mailto": settings.contact.removeprefix("mailto:")} if is_email else {}
        self._api = ServiceApi(fetcher, Pace(1, 1))

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        filters = {
            "has-abstract": "true",
            "from-pub-date": query.scope.since,
            "until-pub-date": query.scope.until,
        }
        wanted = ",".join(f"{name}:{value}" for name, value in filters.items() if value)
        search: Parameters = {"query": query.wording.plain(), "filter": wanted, "rows": query.limit}
        for offset in count(0, query.limit):
            page = {**search, "offset": offset, **self._polite}
            reply = self._api.get(self._address, page, deadline)
            self._adopt_limit(reply)
            works = json_of(reply)["message"]
            yield [hit_of(_paper(work), self.name) for work in works["items"]]
            if offset + query.limit >= works.get("total-results", 0):
                return

    def _adopt_limit(self, reply: HttpReply) -> None:
        limit, interval = (reply.headers.get(f"x-rate-limit-{n}") for n in ("limit", "interval"))
        if stated := re.fullmatch(r"([1-9]\d{0,5})/(\d{1,5})s", f"{limit}/{interval}"):
            self._api.pace.change(int(stated[1]), int(stated[2]))


def _paper(work: dict[str, Any]) -> Paper:
    # Abstracts are JATS, whose paragraphs and subheadings are HTML's under a prefix.
    abstract = re.sub(r"(</?)jats:", r"\1", work.get("abstract", ""))
    abstract = re.sub(r"<title>\s*Abstract\s*</title>", "", abstract, flags=re.IGNORECASE)
    (date, *_) = work.get("issued", {}).get("date-parts") or [[]]
    return Paper(
        url=doi_url(work["DOI"]),
        title=" ".join(fragment_text(" ".join(work.get("title", []))).split()),
        abstract=fragment_text(re.sub(r"(</?)title>", r"\1p>", abstract)),
        authors=[author["family"] for author in work.get("author", []) if "family" in author],
        year=str(date[0] or "") if date else "",
        venue=fragment_text(next(iter(work.get("container-title", [])), "")),
        date="{:04}-{:02}-{:02}".format(*date) if len(date) == 3 else None,
    )
