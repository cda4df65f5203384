"""Asking the search services that suit a question, all at once."""

from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from moot.config.web import WebSettings
from moot.deliberation.scope import Scope
from moot.evidence.records import Search
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.queries import Topic, keyword_queries, topics_of
from moot.grounding.web.results import Found, Order, ask, has_time_for_more, merged
from moot.grounding.web.services.arxiv import Arxiv
from moot.grounding.web.services.brave import Brave
from moot.grounding.web.services.crossref import Crossref
from moot.grounding.web.services.duckduckgo import DuckDuckGo
from moot.grounding.web.services.europepmc import EuropePmc
from moot.grounding.web.services.kiwix import Kiwix
from moot.grounding.web.services.searxng import Searxng
from moot.grounding.web.services.service import Query, Service
from moot.grounding.web.services.stackexchange import StackExchange
from moot.grounding.web.services.tavily import Tavily
from moot.grounding.web.services.wikipedia import Wikipedia
from moot.grounding.web.standing import standing_of
from moot.grounding.web.transport import Deadline
from moot.text.language import language_of

__all__ = ["Bounds", "Found", "WebSearch"]

_SERVICES: dict[str, Callable[[WebSettings, Fetcher], Service]] = {
    kind.name: kind
    for kind in (
        *(Kiwix, Wikipedia, Searxng, Brave, Tavily, DuckDuckGo),
        *(StackExchange, EuropePmc, Arxiv, Crossref),
    )
}
_SPECIALISTS: dict[str, Topic] = {
    Arxiv.name: "computing and physics",
    Crossref.name: "research",
    EuropePmc.name: "medicine",
    StackExchange.name: "programming",
}
_PROBE = "water"


@dataclass(frozen=True)
class Bounds:
    """What a thread's owner asked for, and was told."""

    scope: Scope = field(default_factory=Scope)
    announced: Collection[str] | None = None
    """No other service is asked, though the settings may have changed since."""


_UNBOUNDED = Bounds()


class WebSearch:
    """Safe to share between threads. Keep one for all of them: it remembers the rate limits."""

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings
        self._services = {name: _SERVICES[name](settings, fetcher) for name in settings.services()}

    def available(self, reach: Reach, bounds: Bounds = _UNBOUNDED) -> bool:
        """Whether there is any service to ask."""
        return bool(self._within(reach, bounds))

    def for_question(self, question: str, reach: Reach, bounds: Bounds = _UNBOUNDED) -> Found:
        """Only keywords are sent, and fewer of them again to a service that finds nothing."""
        return self._search(question, reach, bounds, self._settings.results, attempts=3)

    def for_query(
        self,
        query: str,
        reach: Reach,
        held: frozenset[str] = frozenset(),
        bounds: Bounds = _UNBOUNDED,
    ) -> Found:
        """A step's or a seat's. It gets less than a question does, to spare the rate limits."""
        limit = min(2, self._settings.results)
        return self._search(query, reach, bounds, limit, attempts=2, held=held)

    def probe(self, reach: Reach) -> list[Search]:
        """Send one fixed word to every service within reach, to see which of them work."""
        each = [[name] for name in self._within(reach, _UNBOUNDED)]
        return list(self._ask(each, [Query((_PROBE,), "en", 1, reach)], _PROBE).searches)

    def _within(self, reach: Reach, bounds: Bounds) -> list[str]:
        names = self._settings.services(reach.web, bounds.scope)
        return [name for name in names if bounds.announced is None or name in bounds.announced]

    def _search(
        self,
        text: str,
        reach: Reach,
        bounds: Bounds,
        limit: int,
        attempts: int,
        held: frozenset[str] = frozenset(),
    ) -> Found:
        topics, within = topics_of(text), self._within(reach, bounds)
        names = [n for n in within if n not in _SPECIALISTS or _SPECIALISTS[n] in topics] or within
        if not names:
            return Found()
        language = language_of(text)
        queries = [
            Query(terms, language, limit, reach, held, bounds.scope)
            for terms in keyword_queries(text, language)
        ]
        # Engines find much the same, so one is asked, and the next only if that fails.
        engines = [name for name in names if name in self._settings.engines()]
        lines = [[name] for name in names if name not in engines] + [engines]
        return self._ask(lines, queries[:attempts], text)

    def _ask(self, lines: Sequence[Sequence[str]], queries: Sequence[Query], text: str) -> Found:
        order = partial(standing_of, question=text, trusted=self._settings.primary_sites)
        with ThreadPoolExecutor(len(lines) or 1, thread_name_prefix="moot-search") as pool:
            return merged(
                pool.map(lambda line: self._ask_in_turn(line, queries, order), lines), order
            )

    def _ask_in_turn(self, names: Sequence[str], queries: Sequence[Query], order: Order) -> Found:
        finds: list[Found] = []
        for name in names:
            # Any other service's results are of one kind, and its own order is the best.
            own_order = order if name in self._settings.engines() else lambda _: 0
            deadline = Deadline.after(self._settings.search_seconds)
            outcome = None
            for query in queries:
                finds.append(ask(self._services[name], query, deadline, own_order))
                outcome = finds[-1].searches[0].outcome
                if outcome != "nothing" or not has_time_for_more(deadline):
                    break
            if outcome != "failed":
                break
        return Found(
            documents=tuple(document for found in finds for document in found.documents),
            links=tuple(link for found in finds for link in found.links),
            searches=tuple(search for found in finds for search in found.searches),
        )
