"""What files, folders and tables a thread has to look in."""

from pathlib import PurePath

from moot.deliberation.thread import Thread
from moot.grounding.corpus import Corpus, named_ids
from moot.grounding.retriever import Retriever, note_folders
from moot.grounding.tables import NamedTable, describe_tables


def overview(thread: Thread, corpus: Corpus, retriever: Retriever) -> str:
    """Empty if the thread has nothing private."""
    notes, folders = retriever.notes, note_folders(thread)
    files = [PurePath(s.locator).name for s in corpus.sources.values() if s.kind == "file"]
    has_notes = bool(notes.titles(folders))
    tables = tables_in(thread, corpus, retriever) if has_notes or files else []
    parts = [
        f"The owner named these files: {'; '.join(files)}" if files else "",
        notes.overview(folders) if has_notes else "",
        describe_tables(tables, thread.bench.evidence_characters // 6) if tables else "",
    ]
    return "\n".join(filter(None, parts))


def tables_in(thread: Thread, corpus: Corpus, retriever: Retriever) -> list[NamedTable]:
    named = (table for name in named_ids(thread, corpus) for table in corpus.tables(name))
    return [*named, *retriever.notes.tables(note_folders(thread))]
