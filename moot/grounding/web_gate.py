"""The one way from an action to the web. Nothing passes without leave, and all is recorded."""

from collections.abc import Callable, Sequence

from moot.actions.base import WithheldError
from moot.deliberation.evidence import Action
from moot.deliberation.scope import Scope
from moot.deliberation.thread import Thread
from moot.errors import MootError, UsageError
from moot.evidence.records import Excerpt, Search, Source
from moot.grounding.corpus import Corpus
from moot.grounding.outgoing import owner_urls
from moot.grounding.ranking.selection import ANSWERS, Ranking
from moot.grounding.retriever import Retriever
from moot.text.logins import without_logins
from moot.text.urls import is_url, same_page_key


class WebGate:
    def __init__(
        self,
        thread: Thread,
        action: Action,
        corpus: Corpus,
        retriever: Retriever,
        report: Callable[[str], None],
    ) -> None:
        self._thread, self._action, self._corpus = thread, action, corpus
        self._retriever, self._report = retriever, report
        self.searches: list[Search] = []

    def search(
        self, query: str, days: Scope, seeds: Sequence[Excerpt]
    ) -> tuple[Ranking, list[str]]:
        """With the addresses of results that were not read."""
        thread, corpus, retriever = self._thread, self._corpus, self._retriever
        if not retriever.reaches_a_service(thread):
            raise UsageError("No search service is switched on. Search the notes instead.")
        self._require_leave("search", query)
        is_the_question = not (self._action.seat or self._action.step)
        found = retriever.ask_the_web(thread, query, days, corpus, is_the_question, self._report)
        corpus.add_found(found)
        self.searches += found.searches
        ranking = retriever.rank_pages(thread, query, corpus, days)
        if self.follow_links(query, ranking, seeds):
            ranking = retriever.rank_pages(thread, query, corpus, days)
        if not ranking and (failed := [s for s in found.searches if s.outcome == "failed"]):
            reasons = (f"{s.service} failed: {s.detail.rstrip('.')}." for s in failed)
            raise MootError(" ".join(reasons))
        held = corpus.page_keys
        return ranking, [link for link in found.links if same_page_key(link) not in held]

    def follow_links(self, query: str, ranking: Ranking, seeds: Sequence[Excerpt]) -> bool:
        """For a public step of the plan, whose query picks the links. A seat picks its own."""
        thread, step = self._thread, self._action.step
        if step is None or thread.step(step).is_private:
            return False
        good = [*seeds, *(excerpt for excerpt, score in ranking[:2] if score >= ANSWERS)]
        followed = self._retriever.follow_links(thread, query, self._corpus, good)
        self.searches += followed
        return bool(followed)

    def page(self, url: str) -> Source:
        """What is fetched is the known URL, so a model can add nothing to it."""
        thread = self._thread
        on_pages = (p for p in thread.passages if thread.source(p.source).kind == "web")
        shown_links = filter(is_url, (link for passage in on_pages for link in passage.links))
        links = (*shown_links, *thread.evidence.links, *owner_urls(thread))
        known = {same_page_key(link): link for link in links}
        if (link := known.get(same_page_key(url))) is None:
            why = "it came from neither the owner, a search nor a page"
            self.searches.append(Search(service="read", query=url, outcome="withheld", detail=why))
            raise UsageError(f"That address was not opened: {why}.")
        shown = without_logins(link)
        if held := self._corpus.read_from(shown):
            return held
        self._require_leave("read", shown)
        read = self._retriever.read_found(thread, link)
        search = Search(service="read", query=shown, outcome="found")
        if isinstance(read, str):
            self.searches.append(search.but(outcome="failed", detail=read))
            raise MootError(read)
        self.searches.append(search)
        return self._corpus.add_document(read)

    def _require_leave(self, service: str, outgoing: str) -> None:
        action = self._action
        if action.seat and "web" not in self._thread.bench.seat(action.seat).tools:
            raise UsageError("This seat may not use the web.")
        if not action.may_go_out:
            why = "its author had seen private text" if action.is_private else "it is personal"
            search = Search(service=service, query=outgoing, outcome="withheld", detail=why)
            self.searches.append(search)
            raise WithheldError(f"Withheld from the web, since {why}.")
