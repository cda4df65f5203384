"""Europe PMC: abstracts in medicine and the life sciences."""

import html
import re
from collections.abc import Iterator
from typing import Any

from moot.config.web import EuropePmcSettings, WebSettings
from moot.grounding.documents.document import first_date
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.papers import Paper, doi_url, hit_of
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError


class EuropePmc:
    name = EuropePmcSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.europepmc.address
        self._api = ServiceApi(fetcher, Pace(5, 1))

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        wanted, size, cursor = query.wording.plain("NOT {}".format), query.limit + 2, "*"
        if days := query.scope.days:
            wanted = "({}) AND FIRST_PDATE:[{} TO {}]".format(wanted, *days)
        search: Parameters = {"query": wanted, "format": "json", "resultType": "core"}
        while cursor:
            page = {**search, "pageSize": size, "cursorMark": cursor}
            answer = json_of(self._api.get(self._address, page, deadline))
            if "errCode" in answer:
                raise ServiceError(f"{answer.get('errMsg', 'error')} ({answer['errCode']})")
            records = answer["resultList"]["result"]
            yield [hit_of(_paper(record), self.name) for record in records]
            cursor = answer.get("nextCursorMark", "") if len(records) >= size else ""


def _paper(record: dict[str, Any]) -> Paper:
    own_page = f"https://europepmc.org/article/{record['source']}/{record['id']}"
    # "Methods" and "Results" stay in the text; as headings they would part it from its title.
    abstract = re.sub(r"<h4>(.*?)</h4>", r"<br>\1: ", record.get("abstractText", ""))
    return Paper(
        # Under its DOI, a paper that Crossref found too counts as one source.
        url=doi_url(record["doi"]) if record.get("doi") else own_page,
        title=" ".join(fragment_text(html.unescape(record.get("title", ""))).split()).rstrip("."),
        abstract=fragment_text(abstract),
        authors=list(filter(None, record.get("authorString", "").rstrip(".").split(", "))),
        year=record.get("pubYear", ""),
        venue=record.get("journalInfo", {}).get("journal", {}).get("title", ""),
        date=first_date([record.get("firstPublicationDate", "")]),
    )
