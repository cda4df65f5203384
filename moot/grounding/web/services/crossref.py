"""Crossref: abstracts of published papers in any field."""

import re
from typing import Any

from moot.config.web import WebSettings
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import ServiceApi, json_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.papers import Paper, doi_url, results_of
from moot.grounding.web.services.service import Query, Results
from moot.grounding.web.transport import Deadline


class Crossref:
    name = "Crossref"

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.crossref.address
        is_email = "@" in settings.contact
        self._polite = {"mailto": settings.contact.removeprefix("mailto:")} if is_email else {}
        self._api = ServiceApi(fetcher, Pace(1, 1))

    def search(self, query: Query, deadline: Deadline) -> Results:
        wanted = {"query": query.text, "filter": "has-abstract:true", **self._polite}
        reply = self._api.get(self._address, {**wanted, "rows": query.limit}, deadline)
        self._adopt_limit(reply)
        return results_of(map(_paper, json_of(reply)["message"]["items"]), self.name, query.limit)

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
    )
