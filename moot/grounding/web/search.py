"""Asking the search services that suit a query, all at once."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

from moot.config.web import WebSettings
from moot.deliberation.scope import Scope
from moot.evidence.records import Search
from moot.grounding.documents.reading import Document
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.memory import Memory, Pages
from moot.grounding.web.results import Answer, Found, Order, ask, merged
from moot.grounding.web.services.arxiv import Arxiv
from moot.grounding.web.services.brave import Brave
from moot.grounding.web.services.crossref import Crossref
from moot.grounding.web.services.duckduckgo import DuckDuckGo
from moot.grounding.web.services.europepmc import EuropePmc
from moot.grounding.web.services.kiwix import Kiwix
from moot.grounding.web.services.searxng import Searxng
from moot.grounding.web.services.service import Query, SearchTime, Service
from moot.grounding.web.services.stackexchange import StackExchange
from moot.grounding.web.services.tavily import Tavily
from moot.grounding.web.services.wikipedia import Wikipedia
from moot.grounding.web.standing import standing_of
from moot.grounding.web.topics import Topic, topics_of
from moot.grounding.web.wording import Wording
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
_PROBE, _PROBE_PATIENCE = "water", 5.0
_LONGEST_QUERY = 400
"""What Brave and Tavily take."""
_ADDRESS = re.compile(r"https?://\S+|(?<!\S)\S+@\S+\.\w+", re.IGNORECASE)

Notify = Callable[[str], None]
"""Takes a sentence about a wait, as it begins. It is called from any thread."""


@dataclass(frozen=True)
class Bounds:
    """What a thread's owner asked for, and was told."""

    scope: Scope = field(default_factory=Scope)
    announced: Collection[str] | None = None
    """No other service is asked, though the settings may have changed since."""
    thread: str | None = None
    """Its id. With one, no search or fetch is made twice for it."""


_UNBOUNDED = Bounds()


def _untold(_: str) -> None:
    pass


class WebSearch:
    """Safe to share between threads. Keep one for all of them: it remembers limits and results."""

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings, self._fetcher, self._memory = settings, fetcher, Memory()
        self._services = {name: _SERVICES[name](settings, fetcher) for name in settings.services()}

    def available(self, reach: Reach, bounds: Bounds = _UNBOUNDED) -> bool:
        """Whether there is any service to ask."""
        return bool(self._within(reach, bounds))

    def for_question(
        self,
        question: str,
        reach: Reach,
        bounds: Bounds = _UNBOUNDED,
        notify: Notify = _untold,
        held: frozenset[str] = frozenset(),
    ) -> Found:
        """The owner's words, less any web or e-mail address in them, which may be private."""
        text = _ADDRESS.sub("", question)
        return self._search(text, self._settings.results, reach, held, bounds, notify)

    def for_query(
        self,
        query: str,
        reach: Reach,
        held: frozenset[str] = frozenset(),
        bounds: Bounds = _UNBOUNDED,
        notify: Notify = _untold,
    ) -> Found:
        """A step's or a seat's, sent as written. Fewer results are read, to spare the limits."""
        return self._search(query, min(2, self._settings.results), reach, held, bounds, notify)

    def read(self, url: str, reach: Reach, bounds: Bounds = _UNBOUNDED) -> Document:
        """As `Fetcher.read`, but once a thread, and from an engine's copy if the site refuses."""
        return Pages(self._memory_of(bounds), bounds.thread, self._fetcher, reach).read(url)

    def probe(self, reach: Reach, bounds: Bounds = _UNBOUNDED) -> list[Search]:
        """Send one fixed word to every service within reach, to see which of them work."""
        query = Query(Wording(_PROBE), "en", 1, Pages(Memory(), None, self._fetcher, reach))
        asking = _Asking(self._settings, self._services, query, _untold, patience=_PROBE_PATIENCE)
        with ThreadPoolExecutor(len(self._services) or 1) as pool:
            answers = pool.map(asking.in_turn, [[name] for name in self._within(reach, bounds)])
        return [search for answer in answers for search in answer.found.searches]

    def _memory_of(self, bounds: Bounds) -> Memory:
        return self._memory if bounds.thread else Memory()

    def _within(self, reach: Reach, bounds: Bounds) -> list[str]:
        names = self._settings.services(reach.web, bounds.scope)
        return [name for name in names if bounds.announced is None or name in bounds.announced]

    def _lines(self, wording: Wording, reach: Reach, bounds: Bounds) -> list[tuple[str, ...]]:
        """The services to ask at once. Within a line, the next is asked only if one fails."""
        own = Scope(sites=wording.sites(), avoid_sites=wording.sites(excluded=True))
        suited = self._settings.services(reach.web, own)
        within = [name for name in self._within(reach, bounds) if name in suited]
        topics = topics_of(" ".join(wording.words()))
        names = [
            n for n in within if n not in _SPECIALISTS or _SPECIALISTS[n] in topics or own.sites
        ] or within
        # Engines find much the same, so they share a line.
        engines = tuple(name for name in names if name in self._settings.engines())
        return [*((name,) for name in names if name not in engines), *[engines] * bool(engines)]

    def _search(
        self,
        text: str,
        limit: int,
        reach: Reach,
        held: frozenset[str],
        bounds: Bounds,
        notify: Notify,
    ) -> Found:
        wording = Wording(" ".join(text.split()))
        words, lines = " ".join(wording.words()), self._lines(wording, reach, bounds)
        if not lines:
            return Found()
        if flaw := _flaw(wording.text, words):
            unsent = Search(
                service="The web search", query=wording.text, outcome="failed", detail=flaw
            )
            return Found(searches=(unsent,))
        memory = self._memory_of(bounds)
        pages = Pages(memory, bounds.thread, self._fetcher, reach)
        query = Query(wording, language_of(words), limit, pages, held, bounds.scope)
        asking = _Asking(self._settings, self._services, query, notify, self._settings.wait_seconds)

        def once(line: tuple[str, ...]) -> Found:
            key = (bounds.thread, line, wording.text.casefold(), bounds.scope.days)
            with memory.gate(key):
                if earlier := memory.recall(key):
                    return asking.again(earlier)
                found, is_final = asking.in_turn(line)
                if is_final:
                    memory.keep(key, found, sum(len(page.text) for page in found.documents))
                return found

        with ThreadPoolExecutor(len(lines), thread_name_prefix="moot-search") as pool:
            return merged(pool.map(once, lines), asking.order)


class _Asking:
    """One query, on its way to several services at once."""

    def __init__(
        self,
        settings: WebSettings,
        services: Mapping[str, Service],
        query: Query,
        notify: Notify,
        patience: float,
    ) -> None:
        self._settings, self._services, self._query = settings, services, query
        self._notify, self._patience = notify, patience
        self._has_results = False
        self.order = partial(
            standing_of, question=query.wording.text, trusted=settings.primary_sites
        )

    def in_turn(self, names: Sequence[str]) -> Answer:
        finds: list[Found] = []
        for name in names:
            # Any other service's results are of one kind, and its own order is the best.
            order: Order = self.order if name in self._settings.engines() else lambda _: 0
            # Another engine is quicker than a wait for this one.
            time = self._time(name, can_do_without=name != names[-1])
            found, is_final = ask(self._services[name], self._query, time, order)
            finds.append(found)
            if found.searches[0].outcome != "failed":
                break
        self._has_results |= found.searches[0].outcome == "found"
        return Answer(merged(finds, self.order), is_final)

    def again(self, earlier: Found) -> Found:
        last = earlier.searches[-1]
        self._has_results |= last.outcome == "found"
        return earlier.but(searches=(last.but(detail=f"not sent again; as before, {last.detail}"),))

    def _time(self, name: str, can_do_without: bool) -> SearchTime:
        return SearchTime(
            self._settings.search_seconds,
            self._patience,
            lambda: can_do_without or self._has_results,
            lambda what: self._notify(f"{name}: {what}."),
        )


def _flaw(text: str, words: str) -> str:
    """Why a query is not sent at all, if it is not."""
    if len(text) > _LONGEST_QUERY:
        return f"nothing was sent, since a query can have {_LONGEST_QUERY} characters"
    return (
        "" if re.search(r"\w", words) else "nothing was sent, since the query has no word to find"
    )
