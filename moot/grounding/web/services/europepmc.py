"""Europe PMC: abstracts in medicine and the life sciences."""

import html
import re
from typing import Any

from moot.config.web import WebSettings
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.papers import Paper, doi_url, results_of
from moot.grounding.web.services.service import Query, Results, ServiceError
from moot.grounding.web.transport import Deadline


class EuropePmc:
    name = "Europe PMC"

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.europepmc.address
        self._api = ServiceApi(fetcher, Pace(5, 1))

    def search(self, query: Query, deadline: Deadline) -> Results:
        parameters: Parameters = {
            "query": query.text,
            "format": "json",
            "resultType": "core",
            "pageSize": query.limit + 2,
        }
        answer = json_of(self._api.get(self._address, parameters, deadline))
        if "errCode" in answer:
            raise ServiceError(f"{answer.get('errMsg', 'error')} ({answer['errCode']})")
        return results_of(map(_paper, answer["resultList"]["result"]), self.name, query.limit)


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
    )
