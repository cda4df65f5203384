"""What files, folders and tables a thread has to look in."""

from collections import Counter
from dataclasses import replace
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
    """A named file goes by its whole path if another table has its name. A copy counts once."""
    in_notes = retriever.notes.tables(note_folders(thread))
    named = [
        (table, corpus.sources[source].locator)
        for source in named_ids(thread, corpus)
        for table in corpus.tables(source)
    ]
    versions = {(t.name.lower(), t.outline.digest) for t in (*(t for t, _ in named), *in_notes)}
    uses = Counter(name for name, _ in versions)
    distinct = (t if uses[t.name.lower()] == 1 else replace(t, file=path) for t, path in named)
    return list({table.name: table for table in (*distinct, *in_notes)}.values())
