"""Asking the search services that suit a question, all at once."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from xml.etree.ElementTree import ParseError

from moot.config.web import WebSettings
from moot.evidence.records import Search
from moot.grounding.documents.reading import Document
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.queries import Topic, keyword_queries, topics_of
from moot.grounding.web.services.arxiv import Arxiv
from moot.grounding.web.services.crossref import Crossref
from moot.grounding.web.services.europepmc import EuropePmc
from moot.grounding.web.services.kiwix import Kiwix
from moot.grounding.web.services.searxng import Searxng
from moot.grounding.web.services.service import Query, Results, Service, ServiceError
from moot.grounding.web.services.stackexchange import StackExchange
from moot.grounding.web.services.wikipedia import Wikipedia
from moot.grounding.web.transport import Deadline
from moot.records import Record
from moot.text.language import language_of
from moot.text.urls import same_page_key
from moot.text.words import counted, shorten

_SPECIALISTS: dict[str, Topic] = {
    Arxiv.name: "computing and physics",
    Crossref.name: "research",
    EuropePmc.name: "medicine",
    StackExchange.name: "programming",
}
_MISSHAPEN_REPLY = (ValueError, LookupError, TypeError, AttributeError, ParseError)
_TIME_FOR_ANOTHER_QUERY = 2.0
_PROBE = "water"


class Found(Record):
    documents: tuple[Document, ...] = ()
    links: tuple[str, ...] = ()
    """Results that were not read."""
    searches: tuple[Search, ...] = ()
    """Every query that was tried, with its outcome."""


class WebSearch:
    """Safe to share between threads. Keep one for all of them: it remembers the rate limits."""

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings
        self._services: list[Service] = [
            make(settings, fetcher)
            for make, own in (
                (Kiwix, settings.kiwix),
                (Wikipedia, settings.wikipedia),
                (Searxng, settings.searxng),
                (StackExchange, settings.stackexchange),
                (EuropePmc, settings.europepmc),
                (Arxiv, settings.arxiv),
                (Crossref, settings.crossref),
            )
            if own.usable
        ]

    def available(self, reach: Reach) -> bool:
        """Whether there is any service to ask."""
        return bool(self._within(reach))

    def for_question(self, question: str, reach: Reach) -> Found:
        """Only keywords are sent, and fewer of them again to a service that finds nothing."""
        return self._search(question, reach, self._settings.results, attempts=3)

    def for_query(self, query: str, reach: Reach, held: frozenset[str] = frozenset()) -> Found:
        """A step's or a seat's. It gets less than a question does, to spare the rate limits."""
        return self._search(query, reach, min(2, self._settings.results), attempts=2, held=held)

    def probe(self, reach: Reach) -> list[Search]:
        """Send one fixed word to every service within reach, to see which of them work."""
        return list(self._ask(self._within(reach), [Query((_PROBE,), "en", 1, reach)]).searches)

    def _within(self, reach: Reach) -> list[Service]:
        # The owner's SearXNG passes queries on. Only Kiwix keeps them to itself.
        return [service for service in self._services if reach.web or service.name == Kiwix.name]

    def _search(
        self, text: str, reach: Reach, limit: int, attempts: int, held: frozenset[str] = frozenset()
    ) -> Found:
        topics = topics_of(text)
        services = [
            service
            for service in self._within(reach)
            if service.name not in _SPECIALISTS or _SPECIALISTS[service.name] in topics
        ] or self._within(reach)
        if not services:
            return Found()
        language = language_of(text)
        queries = [
            Query(terms, language, limit, reach, held) for terms in keyword_queries(text, language)
        ]
        return self._ask(services, queries[:attempts])

    def _ask(self, services: Sequence[Service], queries: Sequence[Query]) -> Found:
        deadline = Deadline.after(self._settings.search_seconds)
        with ThreadPoolExecutor(len(services) or 1, thread_name_prefix="moot-search") as pool:
            return _merged(pool.map(lambda s: _ask_until_found(s, queries, deadline), services))


def _ask_until_found(service: Service, queries: Sequence[Query], deadline: Deadline) -> Found:
    searches: list[Search] = []
    results = Results()
    for query in queries:
        search, results = _ask_once(service, query, deadline)
        searches.append(search)
        if search.outcome != "nothing" or deadline.remaining < _TIME_FOR_ANOTHER_QUERY:
            break
    return Found(documents=results.documents, links=results.links, searches=tuple(searches))


def _ask_once(service: Service, query: Query, deadline: Deadline) -> tuple[Search, Results]:
    search = Search(service=service.name, query=query.text, outcome="failed")
    try:
        results = service.search(query, deadline)
    except ServiceError as error:
        return search.but(detail=shorten(str(error), 300)), Results()
    except _MISSHAPEN_REPLY:
        return search.but(detail="its reply was not in the expected form"), Results()
    hits = len(results.documents) + len(results.links)
    if not hits:
        return search.but(outcome="nothing", detail="no results"), results
    detail = f"{counted(hits, 'result')}, {len(results.documents)} read"
    if results.problem:
        detail = shorten(f"{detail}: {results.problem}", 300)
    all_failed = results.problem and not results.documents
    return search.but(outcome="failed" if all_failed else "found", detail=detail), results


def _merged(finds: Iterable[Found]) -> Found:
    finds = list(finds)
    documents: dict[str, Document] = {}
    seen: set[str] = set()
    for document in (document for found in finds for document in found.documents):
        keys = {same_page_key(url) for url in (document.locator, document.canonical) if url}
        if seen.isdisjoint(keys):
            documents[document.locator] = document
        seen |= keys
    links = {same_page_key(link): link for found in finds for link in found.links}
    return Found(
        documents=tuple(documents.values()),
        links=tuple(link for key, link in links.items() if key not in seen),
        searches=tuple(search for found in finds for search in found.searches),
    )
