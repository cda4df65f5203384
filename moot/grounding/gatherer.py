"""The jobs that find passages: for the question, a step of its plan, a new source or a seat."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from moot.config.settings import Settings
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.events import Findings
from moot.deliberation.passages import shared
from moot.deliberation.plan import SubQuestion
from moot.deliberation.research import earlier_steps, rests_on_private_sources
from moot.deliberation.thread import Lookup, Thread
from moot.errors import MootError
from moot.evidence.records import Excerpt, Search, Source
from moot.grounding.corpus import Corpus
from moot.grounding.documents.reading import Document, read_file
from moot.grounding.machine.facts import describe_machine
from moot.grounding.machine.question import Likeness, concerns_machine
from moot.grounding.outgoing import is_url, owner_urls, reach_of, would_leak
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.reader import Reader
from moot.grounding.ranking.selection import ANSWERS, Ranking, best_of_each, select
from moot.grounding.retriever import PRIVATE, Retriever, note_folders, withheld
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.search import Found
from moot.models.files.cache import ModelFiles
from moot.models.llama.native import backend_name
from moot.paths import Places
from moot.store.snapshots import Snapshots, new_source
from moot.store.store import Store
from moot.text.logins import without_logins
from moot.text.urls import same_page_key
from moot.text.words import counted

KINDS = ("ground", "search", "source", "lookup")

_KEPT_LINKS = 300
_SHOWN_WARNINGS = 5
_REORDERED = 8
"""A seat's angle chooses among this many passages that nobody has yet."""


class Gatherer:
    """Threads may share it."""

    def __init__(self, places: Places, settings: Settings, fetcher: Fetcher, threads: int) -> None:
        self._places, self._settings, self._fetcher = places, settings, fetcher
        self._store = Store(places)
        self._ranker = Ranker(settings.notes, threads)
        self._reader = Reader(settings.notes, threads)
        self._likeness = Likeness(self._ranker)
        self._retriever = Retriever(places, settings, fetcher, self._ranker, self._store)

    def do(self, job: Job, thread: Thread, report: Callable[[str], None]) -> events.JobEvent:
        """A job of one of `KINDS`. The thread may have moved on, and then ignores the result."""
        corpus, at = Corpus(thread, Snapshots(self._places, thread)), time.time()
        if job.kind == "ground":
            return self._ground(thread, corpus, report).but(key=job.key)
        if job.kind == "search":
            findings = self._search(thread, thread.sub_question(job.subject), corpus, report)
            return events.Searched(at=at, key=job.key, findings=findings)
        if job.kind == "source":
            return self._add_source(thread, thread.brief.sources[job.serial], corpus).but(
                key=job.key
            )
        owed = next((turn.owed_lookups for turn in thread.turns if turn.id == job.subject), [])
        found = tuple(self._look_up(thread, lookup, corpus, len(owed)) for lookup in owed)
        return events.LookedUp(at=at, key=job.key, findings=found)

    def unload(self) -> None:
        self._reader.unload()
        self._ranker.unload()

    def _ground(
        self, thread: Thread, corpus: Corpus, report: Callable[[str], None]
    ) -> events.Grounded:
        brief = thread.brief
        report("reading sources and searching")
        named = self._inherit(thread, corpus)
        unread = [s for s in brief.sources if all(without_logins(s) != k.locator for k in named)]
        with ThreadPoolExecutor(8) as pool:
            reading = pool.map(lambda source: self._read(source, thread), unread)
            # A follow-up's own words mean little. Its plan searches for what they stand for.
            reach = reach_of(thread, self._settings.web)
            found = (
                Found() if brief.parent else self._retriever.web.for_question(brief.question, reach)
            )
            read = list(reading)
        notices = [problem for problem in read if isinstance(problem, str)]
        documents = [document for document in read if isinstance(document, Document)]
        notices += [f"{d.locator}: {part}" for d in documents for part in d.unread]
        fresh = [corpus.add_document(document) for document in documents]
        _take(found, corpus)
        notices += [*_search_notices(found.searches), *self._refresh(thread, report)]
        report("choosing passages")
        query = f"{brief.question} {brief.parent.question}" if brief.parent else brief.question
        ranking, ids = self._retriever.rank(thread, query, corpus), [s.id for s in fresh]
        best = select(ranking, thread.bench.evidence_characters, ids)
        excerpts = list(dict.fromkeys([*best[:2], *best_of_each(ranking, ids), *best]))
        searches = [*found.searches, *_local_searches(thread, brief.question, excerpts, corpus)]
        if brief.context is None:
            context, why = concerns_machine(query, self._likeness)
        else:
            context, why = brief.context, "you said so"
        notices.append(f"The machine block is {'on' if context else 'off'}: {why.rstrip('.')}.")
        excerpts.append(self._machine_block(corpus))
        findings = self._findings(corpus, excerpts, searches, notices, keep=[*named, *fresh])
        folders = note_folders(thread)
        unread_notes = len(self._retriever.notes.unread(folders)) if folders else 0
        return events.Grounded(
            at=time.time(), key="", findings=findings, context=context, unread_notes=unread_notes
        )

    def _inherit(self, thread: Thread, corpus: Corpus) -> list[Source]:
        """A follow-up starts with its parent's pages and files, and fetches none again."""
        if (parent := thread.brief.parent) is None:
            return []
        earlier = self._store.thread(parent.id)
        snapshots = Snapshots(self._places, earlier)
        documents = (source for source in earlier.sources if source.kind in ("web", "file"))
        return [source for source in documents if corpus.add_stored(source, snapshots)]

    def _search(
        self, thread: Thread, step: SubQuestion, corpus: Corpus, report: Callable[[str], None]
    ) -> Findings:
        report(f"searching for {step.id}")
        query, retriever = step.text, self._retriever
        if query == thread.brief.question and not thread.brief.parent:
            found = Found()
        else:
            found = retriever.ask_the_web(thread, query, rests_on_private_sources(thread, step))
        _take(found, corpus)
        seeds = [
            thread.passage(h) for earlier in earlier_steps(thread, step) for h in earlier.cited
        ]
        ranking = retriever.rank_for(thread, step, corpus, seeds)
        good = [*seeds, *(excerpt for excerpt, score in ranking[:2] if score >= ANSWERS)]
        if followed := retriever.follow_links(thread, query, corpus, good):
            ranking = retriever.rank_for(thread, step, corpus, seeds)
        excerpts = select(ranking, thread.bench.evidence_characters // 2, _named(thread, corpus))
        searches = [*found.searches, *followed, *_local_searches(thread, query, excerpts, corpus)]
        likely = [excerpt for excerpt, score in ranking if score >= ANSWERS and excerpt in excerpts]
        if thread.bench.guided:
            likely = self._reader.answering(query, likely)
        findings = self._findings(corpus, excerpts, searches, _search_notices(found.searches))
        return findings.but(likely=tuple(likely))

    def _add_source(self, thread: Thread, locator: str, corpus: Corpus) -> events.SourceRead:
        read = self._read(locator, thread)
        if isinstance(read, str):
            return events.SourceRead(at=time.time(), key="", findings=Findings(notices=(read,)))
        source = corpus.add_document(read)
        passages, room = corpus.passages[source.id], thread.bench.evidence_characters // 4
        queries = {step.id: step.text for step in thread.steps}
        rankings = {name: self._ranker.rank(q, passages, 2) for name, q in queries.items()}
        whole = self._ranker.rank(thread.question, passages, 4)
        pairs = sorted([*whole, *(p for r in rankings.values() for p in r)], key=lambda p: -p[1])
        excerpts = select(pairs, room, [source.id])
        by_step = tuple((name, tuple(select(r, room))) for name, r in rankings.items())
        notices = [f"{read.locator}: {part}" for part in read.unread]
        findings = self._findings(corpus, excerpts, [], notices, keep=[source])
        return events.SourceRead(at=time.time(), key="", findings=findings, by_step=by_step)

    def _look_up(self, thread: Thread, lookup: Lookup, corpus: Corpus, of: int) -> Findings:
        """`of` is how many lookups share the room."""
        target = lookup.target.strip("<>\"'`[] ")
        room = thread.bench.evidence_characters // (6 if lookup.step or lookup.angle else 4) // of
        if lookup.action == "more":
            passage = next((p for p in thread.passages if p.handle == target.upper()), None)
            if passage is None:
                return Findings(notices=(f"There is no passage {target}.",))
            return self._findings(corpus, corpus.around(passage), [], [])
        if lookup.action == "read":
            found = self._seat_read(thread, target)
            sources = [source.id for source in _take(found, corpus)]
            passages = [passage for source in sources for passage in corpus.passages[source]]
            excerpts = select(self._ranker.rank(thread.question, passages, 8), room, sources)
            return self._findings(corpus, excerpts, found.searches, _search_notices(found.searches))
        # The plan has asked the web about its own steps.
        found = Found() if lookup.step else self._retriever.ask_the_web(thread, target)
        _take(found, corpus)
        ranking = self._retriever.rank(thread, target, corpus)
        excerpts = select(self._unseen(thread, ranking, lookup), room)
        searches = [*found.searches, *_local_searches(thread, target, excerpts, corpus)]
        return self._findings(corpus, excerpts, searches, _search_notices(found.searches))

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

    def _seat_read(self, thread: Thread, url: str) -> Found:
        """What is fetched is the known URL, so a model can add nothing to it."""
        known = {same_page_key(link): link for link in (*thread.result_links, *owner_urls(thread))}
        if (link := known.get(same_page_key(url))) is None:
            return withheld("read", url, "it came from neither the owner, a search nor a page")
        if link not in owner_urls(thread) and would_leak(thread, link, self._store):
            return withheld("read", link, PRIVATE)
        search = Search(service="read", query=without_logins(link), outcome="found")
        read = self._read(link, thread)
        if isinstance(read, str):
            return Found(searches=(search.but(outcome="failed", detail=read),))
        return Found(documents=(read,), searches=(search,))

    def _read(self, source: str, thread: Thread) -> Document | str:
        """The document, or why it could not be read."""
        try:
            if is_url(source):
                return self._fetcher.read(source, reach_of(thread, self._settings.web))
            return read_file(source)
        except MootError as error:
            return str(error)

    def _refresh(self, thread: Thread, report: Callable[[str], None]) -> list[str]:
        brief, folders = thread.brief, note_folders(thread)
        absent = [folder for folder in brief.notes if not Path(folder).is_dir()]
        notices = [f"The notes folder {f} does not exist." for f in absent if f != brief.vault]
        if not folders:
            return notices
        warnings = self._retriever.notes.refresh(
            folders, lambda done, total: report(f"indexing notes, {done:.0f} of {total}")
        )
        if (more := len(warnings) - _SHOWN_WARNINGS) > 1:
            rest = f"{counted(more, 'more note')} had warnings. `moot notes search` lists them."
            return [*notices, *warnings[:_SHOWN_WARNINGS], rest]
        return [*notices, *warnings]

    def _machine_block(self, corpus: Corpus) -> Excerpt:
        """Measured for every thread, so that `/context on` has something to switch on."""
        models = ModelFiles(self._places.models).sources()
        text = describe_machine(models, backend_name(), self._places.state)
        source = corpus.add(new_source("machine", "machine", "This machine", text), text)
        return Excerpt(source=source.id, start=0, text=text)

    def _findings(
        self,
        corpus: Corpus,
        excerpts: Sequence[Excerpt],
        searches: Sequence[Search],
        notices: Sequence[str],
        keep: Sequence[Source] = (),
    ) -> Findings:
        return Findings(
            sources=corpus.save([*(source.id for source in keep), *(e.source for e in excerpts)]),
            excerpts=tuple(excerpts),
            searches=tuple(searches),
            links=tuple(corpus.links[:_KEPT_LINKS]),
            notices=(*notices, *self._ranker.warnings, *self._reader.warnings),
        )


def _take(found: Found, corpus: Corpus) -> list[Source]:
    corpus.links += found.links
    return [corpus.add_document(document) for document in found.documents]


def _named(thread: Thread, corpus: Corpus) -> list[str]:
    locators = set(map(without_logins, thread.brief.sources))
    return [source.id for source in corpus.sources.values() if source.locator in locators]


def _local_searches(
    thread: Thread, query: str, excerpts: Sequence[Excerpt], corpus: Corpus
) -> list[Search]:
    in_notes = [corpus.sources[excerpt.source].kind == "note" for excerpt in excerpts]
    tried = {"notes": bool(note_folders(thread)), "sources": bool(corpus.passages)}
    hit = {"notes": any(in_notes), "sources": not all(in_notes)}
    outcomes: dict[bool, Literal["found", "nothing"]] = {True: "found", False: "nothing"}
    return [Search(service=s, query=query, outcome=outcomes[hit[s]]) for s in tried if tried[s]]


def _search_notices(searches: Sequence[Search]) -> list[str]:
    wording = {
        "nothing": "{0} found nothing.",
        "failed": "{0} failed: {1}.",
        "withheld": "Not sent: {1}.",
    }
    last_of_each = {search.service: search for search in searches}.values()
    return [
        wording[search.outcome].format(search.service, search.detail.rstrip("."))
        for search in last_of_each
        if search.outcome != "found"
    ]
