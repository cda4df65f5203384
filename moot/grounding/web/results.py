"""Reading one service's results until enough are in scope and are no copies."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

from moot.errors import MootError
from moot.evidence.records import Search
from moot.grounding.documents.reading import Document
from moot.grounding.web.services.service import Hit, Query, SearchTime, Service, ServiceError
from moot.records import Record
from moot.text.copies import are_copies, fingerprint
from moot.text.urls import same_page_key
from moot.text.words import counted, shorten

Order = Callable[[str], int]
"""Of an address. The lower goes first."""

_MOST_PAGES = 2
_MOST_LINKS = 10
_READINGS_PER_RESULT = 3
_TIME_FOR_MORE = 2.0
_LONGEST_DETAIL = 500
_MISSHAPEN_REPLY = (ValueError, LookupError, TypeError, AttributeError, ParseError)


class Found(Record):
    documents: tuple[Document, ...] = ()
    links: tuple[str, ...] = ()
    """Results that were not read."""
    searches: tuple[Search, ...] = ()
    """Every query that was tried, with its outcome."""


class Answer(NamedTuple):
    found: Found
    is_final: bool
    """Whether the service did its part, so that asking again would bring the same."""


def _has_time_for_more(deadline: SearchTime) -> bool:
    return deadline.remaining >= _TIME_FOR_MORE


def ask(service: Service, query: Query, deadline: SearchTime, order: Order) -> Answer:
    """One search. A result that is of no use makes way for the next, also on a second page."""
    reading = _Reading(query, deadline)
    try:
        for hits in islice(service.pages(query, deadline), _MOST_PAGES):
            reading.take(sorted(hits, key=lambda hit: order(hit.url)))
            if reading.has_service_failed or not (reading.wanted and _has_time_for_more(deadline)):
                break
    except ServiceError as error:
        reading.fail(str(error))
    except _MISSHAPEN_REPLY:
        reading.fail("its reply was not in the expected form")
    found = Found(
        documents=tuple(reading.documents),
        links=tuple(reading.links[:_MOST_LINKS]),
        searches=(reading.record(service.name),),
    )
    return Answer(found, is_final=not reading.has_service_failed)


def merged(finds: Iterable[Found], order: Order) -> Found:
    """Each page once, and of a text that several sites have the copy that `order` puts first."""
    finds = list(finds)
    pages: list[Document] = []
    seen: set[str] = set()
    for document in (document for found in finds for document in found.documents):
        keys = {same_page_key(url) for url in (document.locator, document.canonical) if url}
        if seen.isdisjoint(keys):
            pages.append(document)
        seen |= keys
    texts = _Texts()
    originals = [d for d in sorted(pages, key=lambda d: order(d.locator)) if texts.is_new(d)]
    links = {same_page_key(link): link for found in finds for link in found.links}
    return Found(
        documents=tuple(document for document in pages if document in originals),
        links=tuple(link for key, link in links.items() if key not in seen),
        searches=tuple(search for found in finds for search in found.searches),
    )


class _Texts:
    def __init__(self) -> None:
        self._seen: list[tuple[str | None, str]] = []

    def is_new(self, document: Document) -> bool:
        """Like pages of one site, such as two versions of a manual, differ where it matters."""
        host, mark = urlsplit(document.locator).hostname, fingerprint(document.text)
        if any(host != other and are_copies(mark, theirs) for other, theirs in self._seen):
            return False
        self._seen.append((host, mark))
        return True


class _Reading:
    def __init__(self, query: Query, deadline: SearchTime) -> None:
        self._query, self._deadline = query, deadline
        self.documents: list[Document] = []
        self.links: list[str] = []
        self.problems: list[str] = []
        self.has_service_failed = False
        self._seen: set[str] = set()
        self._texts = _Texts()
        self._held = self._tried = self._outside = self._copies = 0

    @property
    def wanted(self) -> int:
        lacking = self._query.limit - len(self.documents) - self._held
        return min(lacking, self._query.limit * _READINGS_PER_RESULT - self._tried)

    def take(self, hits: list[Hit]) -> None:
        waiting = self._in_scope(hits)
        while batch := self._next_to_read(waiting):
            with ThreadPoolExecutor(len(batch), thread_name_prefix="moot-results") as pool:
                readings = {url: pool.submit(read) for url, read in batch.items()}
            self._tried += len(batch)
            for url, reading in readings.items():
                try:
                    self._keep(reading.result())
                except (MootError, ServiceError) as error:
                    self.has_service_failed |= isinstance(error, ServiceError)
                    self.problems.append(str(error).rstrip("."))
                    self.links.append(url)
            if self.has_service_failed or not _has_time_for_more(self._deadline):
                break
        self.links += [hit.url for hit in waiting]

    def fail(self, problem: str) -> None:
        self.problems.append(problem)
        self.has_service_failed = True

    def record(self, service: str) -> Search:
        search = Search(service=service, query=self._query.wording.text, outcome="found")
        results = len(self.documents) + len(self.links) + self._copies
        counts = [
            f"{counted(results, 'result')}, {len(self.documents)} read" if results else "",
            f"{self._copies} left out as a copy of another" if self._copies else "",
            f"{self._outside} outside the sites or dates asked for" if self._outside else "",
        ]
        parts = (", ".join(filter(None, counts)), "; ".join(dict.fromkeys(self.problems)))
        detail = shorten(": ".join(filter(None, parts)), _LONGEST_DETAIL) or "no results"
        if self.problems and not (self.documents or self._held):
            return search.but(outcome="failed", detail=detail)
        return search.but(outcome="found" if results else "nothing", detail=detail)

    def _in_scope(self, hits: list[Hit]) -> Iterator[Hit]:
        scope = self._query.scope
        for hit in hits:
            if (key := same_page_key(hit.url)) not in self._seen:
                self._seen.add(key)
                if scope.admits(hit.url) and scope.admits_day(hit.date):
                    yield hit
                else:
                    self._outside += 1

    def _next_to_read(self, waiting: Iterator[Hit]) -> dict[str, Callable[[], Document]]:
        batch: dict[str, Callable[[], Document]] = {}
        while len(batch) < self.wanted and (hit := next(waiting, None)):
            is_held = same_page_key(hit.url) in self._query.held
            self._held += is_held
            if hit.read and not is_held:
                batch[hit.url] = hit.read
            else:
                self.links.append(hit.url)
        return batch

    def _keep(self, document: Document) -> None:
        if not self._query.scope.admits_page(document.canonical, document.date):
            self._outside += 1
        elif self._texts.is_new(document):
            self.documents.append(document)
        else:
            self._copies += 1
