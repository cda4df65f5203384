"""Wikipedia in the question's language: whole articles."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import quote, urljoin

from moot.config.web import WebSettings, WikipediaSettings
from moot.grounding.documents.document import first_date
from moot.grounding.documents.reading import Document
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, ServiceError
from moot.grounding.web.transport import Deadline

_HEADING = re.compile(r"(={2,6})\s*(.*?)\s*={2,}")
_REMEMBERED_ARTICLES = 64


class Wikipedia:
    name = WikipediaSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = settings.wikipedia.address
        pace = Pace(200 if settings.contact else 10, 60, at_once=3)
        self._api = ServiceApi(fetcher, pace, settings.contact and f"({settings.contact})")
        # Seats tend to find the same articles, and ten requests a minute are soon spent.
        self._articles: dict[tuple[str, str], Document] = {}

    def pages(self, query: Query, deadline: Deadline) -> Iterator[list[Hit]]:
        address = self._address.replace("{language}", query.language)
        search: Parameters = {"list": "search", "srsearch": query.text, "srlimit": query.limit + 3}
        position: Parameters | None = {}
        while position is not None:
            answer = self._ask(address, {**search, **position}, deadline)
            revisions = [(a["title"], a.get("timestamp", "")) for a in answer["query"]["search"]]
            yield [
                Hit(
                    _url(address, title),
                    partial(self._revision, address, title, changed, deadline),
                    first_date([changed]),
                )
                for title, changed in revisions
            ]
            position = answer.get("continue")

    def _revision(self, address: str, title: str, changed: str, deadline: Deadline) -> Document:
        revision = (_url(address, title), changed)
        article = self._articles.get(revision) or self._article(address, title, deadline)
        if len(self._articles) >= _REMEMBERED_ARTICLES:
            self._articles.clear()
        self._articles[revision] = article
        return article

    def _article(self, address: str, title: str, deadline: Deadline) -> Document:
        extract: Parameters = {
            "prop": "extracts",
            "explaintext": 1,
            "redirects": 1,
            "titles": title,
        }
        (page,) = self._ask(address, extract, deadline)["query"]["pages"].values()
        if not page.get("extract", "").strip():
            raise ServiceError(f"the article {title} has no text")
        return Document(
            locator=_url(address, page["title"]),
            title=page["title"],
            text=_text(page["title"], page["extract"]),
            service=self.name,
        )

    def _ask(self, address: str, parameters: Parameters, deadline: Deadline) -> Any:
        parameters = {"action": "query", "format": "json", **parameters}
        answer = json_of(self._api.get(address, parameters, deadline))
        if error := answer.get("error"):
            if error["code"] in ("ratelimited", "maxlag"):
                self._api.pace.hold_off(60)
            raise ServiceError(f"{error.get('info', 'error')} ({error['code']})")
        return answer


def _url(address: str, title: str) -> str:
    return urljoin(address, "/wiki/" + quote(title.replace(" ", "_"), safe="/(),:"))


def _text(title: str, extract: str) -> str:
    blocks = [f"# {title}"]
    for paragraph in re.split(r"\n(?![ \t])", _join_formulas(extract)):
        line = " ".join(paragraph.split())
        if heading := _HEADING.fullmatch(line):
            blocks.append(f"{'#' * len(heading[1])} {heading[2]}")
        elif line:
            blocks.append(f" {line}" if line.startswith("#") else line)
    # Sections that held only a table or a list of references arrive empty.
    while blocks[1:] and blocks[-1].startswith("##"):
        blocks.pop()
    return "\n\n".join(blocks)


def _join_formulas(extract: str) -> str:
    """A formula arrives twice: one symbol to an indented line, and then as TeX, which is kept."""
    return re.sub(r"(?:\n  [^\n]*)+", _tex_of, extract)


def _tex_of(indented: re.Match[str]) -> str:
    tex = re.search(r"\{\\(?:display|text)style (.*)\}", indented[0])
    return f" {tex[1]}" if tex else indented[0].replace("\n  ", "\n")
