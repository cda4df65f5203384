"""Bringing the index into step with the files."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from moot.config.notes import NotesSettings
from moot.errors import MootError, explain
from moot.grounding.documents.markdown_note import Note
from moot.grounding.documents.passages import cut
from moot.grounding.notes.note import read_note
from moot.grounding.notes.scanning import Scan
from moot.grounding.notes.storage import Content, Entry, Features, Listing, Storage, digest
from moot.grounding.ranking.keywords import hashed_terms
from moot.grounding.ranking.ranker import Ranker
from moot.text.words import shorten

Progress = Callable[[int, int], None]

VECTOR_TYPE = "<f2"

# A batch is one commit, and so the most that an interruption can lose.
_BATCH = 64
_READ_AGAIN = ""
_MEANINGFUL_NAME = re.compile(r"[^\W\d_]{3}|[^\x00-\x7f]")


def recipe_of(settings: NotesSettings) -> str:
    """Stands for the settings that decide what is stored for a note."""
    parts = [settings.embedding_model, str(settings.largest_note_mb), *settings.excluded_tags]
    return digest(*parts).hex()[:8]


class Indexer:
    def __init__(self, storage: Storage, settings: NotesSettings, ranker: Ranker) -> None:
        self._storage, self._settings, self._ranker = storage, settings, ranker
        self._recipe = recipe_of(settings)

    def refresh(self, folders: Sequence[Path], progress: Progress | None) -> list[str]:
        warnings: list[str] = []
        changed: dict[Path, dict[str, str]] = {}
        anything_replaced = False
        for folder in folders:
            scan = Scan(folder, self._settings.excluded_folders)
            stamps = {path: f"{stamp} {self._recipe}" for path, stamp in scan.stamps.items()}
            with self._storage.transaction(write=True) as transaction:
                known = transaction.listings(folder)
                current = {p: item for p, item in known.items() if item.stamp == stamps.get(p)}
                # First, so that an interruption leaves nothing deleted or excluded searchable.
                if outdated := known.keys() - current.keys():
                    anything_replaced = True
                    transaction.remove(folder, outdated)
            changed[folder] = {path: stamp for path, stamp in stamps.items() if path not in current}
            warnings += scan.warnings + [item.warning for item in current.values()]
        warnings += self._index(changed, progress)
        if anything_replaced:
            with self._storage.transaction(write=True) as transaction:
                transaction.drop_unused_vectors()
        return sorted(set(warnings) - {""})

    def _index(self, changed: dict[Path, dict[str, str]], progress: Progress | None) -> list[str]:
        warnings: list[str] = []
        total = sum(map(len, changed.values()))
        if progress and total:
            progress(0, total)
        for folder, stamps in changed.items():
            for entries, texts in self._batches(folder, stamps):
                self._store(folder, entries, texts)
                warnings += [entry.listing.warning for entry in entries]
                if progress:
                    progress(len(warnings), total)
        return warnings

    def _batches(
        self, folder: Path, stamps: dict[str, str]
    ) -> Iterator[tuple[list[Entry], dict[bytes, str]]]:
        """Entries to store, and by their vectors' keys the texts to embed."""
        entries: list[Entry] = []
        texts: dict[bytes, str] = {}
        for path, stamp in sorted(stamps.items()):
            entry, passages = self._read(folder, Listing(path=path, stamp=stamp))
            entries.append(entry)
            texts.update(zip(entry.features.vector_keys, passages, strict=True))
            if max(len(entries), len(texts)) >= _BATCH:
                yield entries, texts
                entries, texts = [], {}
        if entries:
            yield entries, texts

    def _read(self, folder: Path, listing: Listing) -> tuple[Entry, list[str]]:
        file = folder / listing.path
        try:
            note = read_note(file, self._settings.largest_note_mb)
            if not note.has_any_tag(self._settings.excluded_tags):
                warning = note.warning and f"{file}: {note.warning}"
                return self._entry(note, listing.but(warning=warning))
        except Exception as error:  # Whatever one file does to a parser, the others are indexed.
            reason = explain(error).removeprefix(f"Could not read {file}. ")
            listing = listing.but(
                warning=f"{file}: skipped. {reason}",
                stamp=listing.stamp if isinstance(error, MootError) else _READ_AGAIN,
            )
        return Entry(listing, Features(recipe=self._recipe), Content(path=listing.path)), []

    def _entry(self, note: Note, listing: Listing) -> tuple[Entry, list[str]]:
        excerpts = cut(note.text, listing.path)
        # A passage rarely repeats its subject, so it is indexed together with its note's names.
        names = [name for name in note.names if _MEANINGFUL_NAME.search(name)]
        labels = " ".join([*note.names, *note.tags])[:1000]
        passages = [
            f"{_subject([*names, excerpt.heading])}\n{excerpt.text}".strip() for excerpt in excerpts
        ]
        features = Features(
            recipe=self._recipe,
            terms=tuple(hashed_terms(f"{labels} {e.heading} {e.text}") for e in excerpts),
            vector_keys=tuple(digest(self._settings.embedding_model, p) for p in passages),
        )
        content = Content(
            path=listing.path,
            title=note.title,
            text=note.text,
            panel_output_of=note.panel_output_of,
            excerpts=tuple(excerpts),
        )
        return Entry(listing, features, content), passages

    def _store(self, folder: Path, entries: list[Entry], texts: dict[bytes, str]) -> None:
        with self._storage.transaction() as transaction:
            vectors = {key: vector for key in texts if (vector := transaction.vector(key))}
        if missing := [key for key in texts if key not in vectors]:
            embedded = self._ranker.embed_passages([texts[key] for key in missing])
            if embedded is not None:
                vectors.update(zip(missing, map(bytes, embedded.astype(VECTOR_TYPE)), strict=True))
            elif self._settings.embedding_model:
                # Searchable by keywords now, and embedded once the model can be had.
                entries = [e._replace(listing=e.listing.but(stamp=_READ_AGAIN)) for e in entries]
        with self._storage.transaction(write=True) as transaction:
            transaction.put(folder, entries, vectors)


def _subject(names: Sequence[str]) -> str:
    return shorten(", ".join(name for name in dict.fromkeys(names) if name), 200)
