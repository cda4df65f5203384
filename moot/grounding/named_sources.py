"""The pages and files that the owner named: with the question, in an earlier thread, or later."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from moot.deliberation.events import Findings, SourceRead
from moot.deliberation.thread import Thread
from moot.evidence.records import Source
from moot.grounding.corpus import Corpus
from moot.grounding.documents.reading import Document
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.ranking.selection import select
from moot.grounding.retriever import Retriever
from moot.paths import Places
from moot.store.snapshots import Snapshots
from moot.store.store import Store
from moot.text.logins import without_logins


class Reading(NamedTuple):
    documents: list[Document]
    notices: list[str]
    """What could not be read, wholly or in part."""


class NamedSources:
    def __init__(self, places: Places, store: Store, retriever: Retriever, ranker: Ranker) -> None:
        self._places, self._store, self._retriever, self._ranker = places, store, retriever, ranker

    def inherit(self, thread: Thread, corpus: Corpus) -> list[Source]:
        """A follow-up starts with its parent's pages and files, less files edited since."""
        parent = thread.brief.parent
        if parent is None or not self._store.read(lambda t: t.has_thread(parent.id)):
            return []
        earlier = self._store.thread(parent.id)
        snapshots = Snapshots(self._places, earlier)
        documents = (s for s in earlier.sources if s.kind in ("web", "file") and not _is_edited(s))
        return [source for source in documents if corpus.add_stored(source, snapshots)]

    def read_new(self, thread: Thread, corpus: Corpus) -> Reading:
        """Those that the corpus does not hold."""
        new = [s for s in thread.brief.sources if not corpus.read_from(without_logins(s))]
        with ThreadPoolExecutor(8) as pool:
            read = list(pool.map(lambda locator: self._retriever.read(thread, locator), new))
        documents = [document for document in read if isinstance(document, Document)]
        problems = [problem for problem in read if isinstance(problem, str)]
        return Reading(documents, [*problems, *(n for d in documents for n in _unread_parts(d))])

    def add(self, thread: Thread, locator: str, corpus: Corpus) -> SourceRead:
        """Its best passages for the question, and for each step of the plan."""
        read = self._retriever.read(thread, locator)
        if isinstance(read, str):
            return SourceRead(at=time.time(), key="", findings=Findings(notices=(read,)))
        source = corpus.add_document(read)
        passages, room = corpus.passages[source.id], thread.bench.evidence_characters // 4
        queries = (thread.question, *(step.text for step in thread.steps))
        pairs = (pair for query in queries for pair in self._ranker.rank(query, passages, 3))
        excerpts = select(sorted(pairs, key=lambda pair: -pair[1]), room, [source.id])
        findings = corpus.findings(excerpts, keep=[source]).but(notices=tuple(_unread_parts(read)))
        return SourceRead(at=time.time(), key="", findings=findings)


def _unread_parts(document: Document) -> list[str]:
    return [f"{document.locator}: {part}" for part in document.unread]


def _is_edited(source: Source) -> bool:
    """A file that is gone is not: its snapshot is all there is."""
    path = Path(source.locator)
    is_there = source.kind == "file" and path.is_file()
    return is_there and path.stat().st_mtime >= source.retrieved_at.timestamp()
