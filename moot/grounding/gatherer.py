"""The jobs that find passages: for the question, a step of its plan, a new source or a seat."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from moot.config.settings import Settings
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.events import Findings
from moot.deliberation.plan import SubQuestion
from moot.deliberation.reading import earlier_steps
from moot.deliberation.thread import Thread
from moot.evidence.records import Excerpt
from moot.grounding.corpus import Corpus, named_ids
from moot.grounding.findings import local_searches, save_findings, search_notices
from moot.grounding.machine.facts import describe_machine
from moot.grounding.machine.question import Likeness, concerns_machine
from moot.grounding.named_sources import NamedSources
from moot.grounding.outgoing import is_private_step
from moot.grounding.ranking.ranker import RELEVANT, Ranker
from moot.grounding.ranking.reader import Reader
from moot.grounding.ranking.selection import (
    ANSWERS,
    Ranking,
    best_of_each,
    select,
    with_second_opinions,
)
from moot.grounding.retriever import Retriever, note_folders
from moot.grounding.seat_lookups import SeatLookups
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.search import Found
from moot.models.devices import backend_name
from moot.models.files.cache import ModelFiles
from moot.paths import Places
from moot.store.snapshots import Snapshots, new_source
from moot.store.store import Store

KINDS = ("ground", "search", "source", "lookup")
MACHINE_BLOCK_IS = "The machine block is"
_BEST_JUDGED, _MOST_JUDGED = 6, 10


class Gatherer:
    """Threads may share it."""

    def __init__(self, places: Places, settings: Settings, fetcher: Fetcher, threads: int) -> None:
        self._places, self._store = places, Store(places)
        self._ranker = Ranker(settings.notes, threads)
        self._reader = Reader(settings.notes, threads)
        self._likeness = Likeness(self._ranker, places.encoder_cache)
        self._retriever = Retriever(places, settings, fetcher, self._ranker, self._store)
        self._named = NamedSources(places, self._store, self._retriever, self._ranker)
        self._lookups = SeatLookups(self._store, self._retriever, self._ranker)

    def do(self, job: Job, thread: Thread, report: Callable[[str], None]) -> events.JobEvent:
        """A job of one of `KINDS`. The thread may have moved on, and then ignores the result."""
        corpus, at, key = Corpus(thread, Snapshots(self._places, thread)), time.time(), job.key
        if job.kind == "ground":
            return self._ground(thread, corpus, report).but(key=key)
        if job.kind == "search":
            findings = self._search(thread, thread.sub_question(job.subject), corpus, report)
            return events.Searched(at=at, key=key, findings=findings)
        if job.kind == "source":
            return self._named.add(thread, thread.brief.sources[job.serial], corpus).but(key=key)
        turn = next((turn for turn in thread.turns if turn.id == job.subject), None)
        if turn and (turn.asked or turn.lookups):
            # The owner may have written the very note in the meantime.
            self._retriever.refresh(thread, report)
        found = self._lookups.owed_to(thread, turn, corpus) if turn else ()
        return events.LookedUp(at=at, key=key, findings=found)

    def unload(self) -> None:
        self._reader.unload()
        self._ranker.unload()

    def _ground(
        self, thread: Thread, corpus: Corpus, report: Callable[[str], None]
    ) -> events.Grounded:
        brief, retriever, folders = thread.brief, self._retriever, note_folders(thread)
        report("reading sources and searching")
        inherited = self._named.inherit(thread, corpus)
        with ThreadPoolExecutor(1) as pool:
            reading = pool.submit(self._named.read_new, thread, corpus)
            # A follow-up's own words mean little. Its plan searches for what they stand for.
            found = Found() if brief.parent else retriever.ask_about_the_question(thread)
            documents, notices = reading.result()
        fresh = [corpus.add_document(document) for document in documents]
        corpus.add_found(found)
        notices += [*search_notices(found.searches), *retriever.refresh(thread, report)]
        report("choosing passages")
        query = f"{brief.question} {brief.parent.question}" if brief.parent else brief.question
        ranking, ids = retriever.rank(thread, query, corpus), [s.id for s in fresh]
        best = select(ranking, thread.bench.evidence_characters, ids)
        excerpts = list(dict.fromkeys([*best[:2], *best_of_each(ranking, ids), *best]))
        local = local_searches(brief.question, excerpts, corpus, bool(folders))
        if brief.context is None:
            context, why = concerns_machine(query, self._likeness)
        else:
            context, why = brief.context, "you said so"
        notices.append(f"{MACHINE_BLOCK_IS} {'on' if context else 'off'}: {why.rstrip('.')}.")
        excerpts.append(self._machine_block(corpus))
        searches, notices = [*found.searches, *local], [*notices, *self._warnings]
        return events.Grounded(
            at=time.time(),
            key="",
            findings=save_findings(corpus, excerpts, searches, notices, [*inherited, *fresh]),
            context=context,
            unread_notes=len(retriever.notes.unread(folders)) if folders else 0,
        )

    def _search(
        self, thread: Thread, step: SubQuestion, corpus: Corpus, report: Callable[[str], None]
    ) -> Findings:
        report(f"searching for {step.id}")
        query, retriever = step.text, self._retriever
        if thread.state != "grounding":
            retriever.refresh(thread, report)
        is_private = is_private_step(thread, step, self._store)
        if query.split() == thread.brief.question.split() and not thread.brief.parent:
            found = Found()
        else:
            found = retriever.ask_the_web(thread, query, corpus, is_private)
        corpus.add_found(found)
        seeds = [
            thread.passage(h) for earlier in earlier_steps(thread, step) for h in earlier.cited
        ]
        ranking = retriever.rank_for(thread, step, corpus, seeds)
        good = [*seeds, *(excerpt for excerpt, score in ranking[:2] if score >= ANSWERS)]
        # Which link is followed would give away the name that the query was kept back for.
        followed = [] if is_private else retriever.follow_links(thread, query, corpus, good)
        if followed:
            ranking = retriever.rank_for(thread, step, corpus, seeds)
        room = thread.bench.evidence_characters // 2
        excerpts = select(with_second_opinions(ranking), room, named_ids(thread, corpus))
        likely = [excerpt for excerpt, score in ranking if score >= ANSWERS and excerpt in excerpts]
        if thread.bench.guided:
            likely = self._reader.answering(query, likely)
        verdicts = self._verdicts(thread, step, excerpts, ranking)
        answering = tuple(excerpt for excerpt, answers in verdicts.items() if answers)
        excerpts = list(dict.fromkeys([*excerpts, *answering]))
        local = local_searches(query, excerpts, corpus, bool(note_folders(thread)))
        notices = [*search_notices(found.searches), *self._warnings]
        findings = save_findings(corpus, excerpts, [*found.searches, *followed, *local], notices)
        silent = tuple(excerpt for excerpt in excerpts if verdicts.get(excerpt) is False)
        return findings.but(likely=tuple(likely), answering=answering, silent=silent)

    def _verdicts(
        self, thread: Thread, step: SubQuestion, excerpts: Sequence[Excerpt], ranking: Ranking
    ) -> dict[Excerpt, bool]:
        """The reader's, on the best passages and on the best of each other source."""
        if thread.bench.guided or step.after or step.option:
            return {}
        best, near = excerpts[:_BEST_JUDGED], [pair for pair in ranking if pair[1] >= RELEVANT]
        others = best_of_each(near, {e.source for e, _ in near} - {e.source for e in best})
        verdicts = self._reader.verdicts(step.text, [*best, *others][:_MOST_JUDGED])
        if verdicts:
            # It loads in a moment, and the chat model needs the memory next.
            self._reader.unload()
        return verdicts

    @property
    def _warnings(self) -> list[str]:
        return [*self._ranker.warnings, *self._reader.warnings]

    def _machine_block(self, corpus: Corpus) -> Excerpt:
        """Measured for every thread, so that `/context on` has something to switch on."""
        models = ModelFiles(self._places.models).sources()
        text = describe_machine(models, backend_name(), self._places.state)
        source = corpus.add(new_source("machine", "machine", "This machine", text), text)
        return Excerpt(source=source.id, start=0, text=text)
