"""A turn's lookups: those that moot makes to prepare it, and those that its seat asks for."""

import re

from moot.deliberation.events import Findings
from moot.deliberation.passages import shared
from moot.deliberation.thread import Lookup, Thread, Turn
from moot.evidence.records import Search
from moot.grounding.corpus import Corpus
from moot.grounding.findings import local_searches, save_findings, search_notices
from moot.grounding.outgoing import owner_urls, repeats_private_words, would_leak
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.selection import Ranking, select
from moot.grounding.retriever import PRIVATE, Retriever, note_folders, withheld
from moot.grounding.web.search import Found
from moot.store.store import Store
from moot.text.logins import without_logins
from moot.text.urls import same_page_key

_REORDERED = 8
"""A seat's angle chooses among this many passages that nobody has yet."""
_HANDLE = re.compile(r"\bS\d+\b")
_NO_SERVICE = "No search service is switched on, so only this machine was searched."


class SeatLookups:
    def __init__(self, store: Store, retriever: Retriever, ranker: Ranker) -> None:
        self._store, self._retriever, self._ranker = store, retriever, ranker

    def owed_to(self, thread: Thread, turn: Turn, corpus: Corpus) -> tuple[Findings, ...]:
        owed = turn.owed_lookups
        return tuple(self._look_up(thread, turn, lookup, corpus, len(owed)) for lookup in owed)

    def _look_up(
        self, thread: Thread, turn: Turn, lookup: Lookup, corpus: Corpus, sharing: int
    ) -> Findings:
        share = 6 if lookup.step or lookup.angle else 4
        room = thread.bench.evidence_characters // share // sharing
        target = lookup.target.strip("<>\"'`[] ")
        if lookup.action == "more":
            return _read_on(thread, turn, target, corpus)
        if lookup.action == "read":
            return self._read(thread, target, corpus, room)
        is_own = lookup in turn.lookups
        found = Found()
        # The plan has asked the web about its own steps.
        if not lookup.step:
            # moot searches for whole claims, and a claim may be a note's sentence word for word.
            is_private = not is_own and repeats_private_words(thread, target, self._store)
            found = self._retriever.ask_the_web(thread, target, corpus, is_private)
        corpus.add_found(found)
        ranking = self._retriever.rank(thread, target, corpus)
        excerpts = select(self._unseen(thread, ranking, lookup), room)
        local = local_searches(target, excerpts, corpus, bool(note_folders(thread)))
        notices = search_notices(found.searches)
        if is_own and not (excerpts or self._retriever.reaches_a_service(thread)):
            notices.append(_NO_SERVICE)
        return save_findings(corpus, excerpts, [*found.searches, *local], notices)

    def _unseen(self, thread: Thread, ranking: Ranking, lookup: Lookup) -> Ranking:
        """Less what all have, or for a share of the plan what anyone has; in the angle's order."""
        held = set(thread.core) if thread.round <= 1 and not lookup.angle else shared(thread)
        if lookup.step:
            held |= {handle for handles in thread.finds.values() for handle in handles}
        texts = {thread.passage(handle).text for handle in held}
        floor = ranking[0][1] / 4 if ranking else 0
        fresh = [(e, score) for e, score in ranking if e.text not in texts and score >= floor]
        if not lookup.angle:
            return fresh
        scores = dict(fresh[:_REORDERED])
        angled = self._ranker.rank(f"{lookup.angle}: {lookup.target}", list(scores), _REORDERED)
        return [(excerpt, scores[excerpt]) for excerpt, _ in angled]

    def _read(self, thread: Thread, url: str, corpus: Corpus, room: int) -> Findings:
        held = corpus.read_from(url)
        found = Found() if held else self._fetch(thread, url)
        sources = [source.id for source in ([held] if held else corpus.add_found(found))]
        passages = [passage for source in sources for passage in corpus.passages[source]]
        ranking = self._ranker.rank(thread.question, passages, 8)
        excerpts = select([p for p in ranking if not _in_core(thread, p[0].text)], room, sources)
        return save_findings(corpus, excerpts, found.searches, search_notices(found.searches))

    def _fetch(self, thread: Thread, url: str) -> Found:
        """What is fetched is the known URL, so a model can add nothing to it."""
        known = {same_page_key(link): link for link in (*thread.result_links, *owner_urls(thread))}
        if (link := known.get(same_page_key(url))) is None:
            return withheld("read", url, "it came from neither the owner, a search nor a page")
        if link not in owner_urls(thread) and would_leak(thread, link, self._store):
            return withheld("read", link, PRIVATE)
        search = Search(service="read", query=without_logins(link), outcome="found")
        read = self._retriever.read_found(thread, link)
        if isinstance(read, str):
            return Found(searches=(search.but(outcome="failed", detail=read),))
        return Found(documents=(read,), searches=(search,))


def _read_on(thread: Thread, turn: Turn, target: str, corpus: Corpus) -> Findings:
    """The nearest passages that the seat does not have. The machine block is whole already."""
    handles = _HANDLE.findall(target.upper())[:1]
    passage = next((p for p in thread.passages if p.handle in handles), None)
    if passage is None or thread.source(passage.source).kind == "machine":
        return Findings(notices=(f"There is no passage {target} to read on from.",))
    held = map(thread.passage, (*thread.core, *thread.finds.get(turn.seat, ())))
    starts = {other.start for other in held if other.source == passage.source}
    return save_findings(corpus, corpus.around(passage, starts))


def _in_core(thread: Thread, text: str) -> bool:
    return any(thread.passage(handle).text == text for handle in thread.core)
