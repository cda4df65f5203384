"""Bringing the index into step with the files."""

import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from moot.config.notes import NotesSettings
from moot.errors import MootError, explain
from moot.grounding.documents import suffixes
from moot.grounding.documents.formats import Instalment
from moot.grounding.documents.versions import reader_of
from moot.grounding.notes.entries import entry_of
from moot.grounding.notes.note import is_excluded, read_note
from moot.grounding.notes.ocr_queue import Job
from moot.grounding.notes.scanning import Scan
from moot.grounding.notes.secrets import holds_secrets
from moot.grounding.notes.storage import Entry, Listing, Storage, digest
from moot.grounding.ranking.ranker import Ranker
from moot.text.words import counted

Progress = Callable[[float, int], None]

VECTOR_TYPE = "<f2"

# A batch is one commit, and so the most that an interruption can lose.
_BATCH = 64
_BATCH_SECONDS = 2
_READ_AGAIN = ""
_NAMED_FILES = 3
# Of pictures in one go. Each go passes over all those before it again.
_FIRST_SCANS, _LATER_SCANS = 5, 30
_SECRETS = "It seems to hold passwords or keys, so it is left out (notes.skip_secrets)."


def recipe_of(settings: NotesSettings) -> str:
    """Stands for the settings that decide what is stored for a note."""
    parts = [settings.embedding_model, str(settings.largest_note_mb), *settings.excluded_tags]
    parts += [str(settings.embedded_passages_per_file), str(settings.skip_secrets)]
    return digest(*parts).hex()[:8]


class Indexer:
    def __init__(self, storage: Storage, settings: NotesSettings, ranker: Ranker) -> None:
        self._storage, self._settings, self._ranker = storage, settings, ranker
        self._recipe = recipe_of(settings)
        self.awaiting_ocr: dict[Job, bool] = {}
        """After a refresh: the notes that OCR has to read, and whether each has just changed."""
        self._begun: set[Job] = set()

    def refresh(self, folders: Sequence[Path], progress: Progress | None) -> list[str]:
        warnings: list[str] = []
        changed: dict[Path, dict[str, str]] = {}
        anything_replaced, self.awaiting_ocr = False, {}
        for folder in folders:
            scan = Scan(folder, self._settings.excluded_folders)
            stamps = {
                path: f"{stamp} {self._recipe} {reader_of('.' + path.rpartition('.')[2].lower())}"
                for path, stamp in scan.stamps.items()
            }
            with self._storage.transaction(write=True) as transaction:
                known = transaction.listings(folder)
                current = {p: item for p, item in known.items() if item.stamp == stamps.get(p)}
                # First, so that an interruption leaves nothing deleted or excluded searchable.
                if outdated := known.keys() - current.keys():
                    anything_replaced = True
                    transaction.remove(folder, outdated)
            changed[folder] = {path: stamp for path, stamp in stamps.items() if path not in current}
            self.awaiting_ocr |= {(folder, p): False for p in current if current[p].awaits_ocr}
            warnings += _warnings_of_scan(folder, scan)
            warnings += [line for item in current.values() for line in _warnings(folder, item)]
        warnings += self._index(changed, progress)
        if anything_replaced:
            with self._storage.transaction(write=True) as transaction:
                transaction.drop_unused_vectors()
        return sorted(set(warnings))

    def read_scans(self, job: Job, is_urgent: bool) -> bool:
        """Store a note with some more of its pictures read. True if yet more are left."""
        folder, path = job
        with self._storage.transaction() as transaction:
            before = transaction.listing(folder, path)
        if not (before and before.awaits_ocr):
            return False
        ocr = Instalment(_LATER_SCANS if job in self._begun else _FIRST_SCANS, is_urgent)
        self._begun.add(job)
        entry, texts = self._read(folder, Listing(path=path, stamp=before.stamp), ocr)
        for _ in self._store(folder, [entry], texts, replacing=before):
            pass
        return entry.listing.awaits_ocr

    def _index(self, changed: dict[Path, dict[str, str]], progress: Progress | None) -> list[str]:
        warnings: list[str] = []
        done, total = 0, sum(map(len, changed.values()))
        report = progress or (lambda done, total: None)
        if total:
            report(0, total)
        for folder, stamps in changed.items():
            for entries, texts in self._batches(folder, stamps):
                for share in self._store(folder, entries, texts):
                    report(int((done + share * len(entries)) * 100) / 100, total)
                warnings += [line for e in entries for line in _warnings(folder, e.listing)]
                awaiting = (e.listing.path for e in entries if e.listing.awaits_ocr)
                self.awaiting_ocr |= {(folder, path): True for path in awaiting}
                done += len(entries)
                report(done, total)
        return warnings

    def _batches(
        self, folder: Path, stamps: dict[str, str]
    ) -> Iterator[tuple[list[Entry], dict[bytes, str]]]:
        """Entries to store, and by their vectors' keys the texts to embed."""
        entries: list[Entry] = []
        texts: dict[bytes, str] = {}
        started = time.monotonic()
        # A stamp opens with the size. Small files go first, so that none waits for a book.
        for path in sorted(stamps, key=lambda path: (int(stamps[path].split()[0]), path)):
            entry, passages = self._read(
                folder, Listing(path=path, stamp=stamps[path]), Instalment(0)
            )
            entries.append(entry)
            texts.update(passages)
            is_full = max(len(entries), len(texts)) >= _BATCH
            if is_full or time.monotonic() - started > _BATCH_SECONDS:
                yield entries, texts
                entries, texts, started = [], {}, time.monotonic()
        if entries:
            yield entries, texts

    def _read(
        self, folder: Path, listing: Listing, ocr: Instalment
    ) -> tuple[Entry, dict[bytes, str]]:
        try:
            note = read_note(folder / listing.path, self._settings.largest_note_mb, ocr)
            if not is_excluded(note, self._settings.excluded_tags):
                if self._settings.skip_secrets and holds_secrets(listing.path, note.text):
                    raise MootError(_SECRETS)
                listing = listing.but(awaits_ocr=note.unfinished)
                if note.unfinished and not note.text:
                    return Entry(listing.but(unread=note.unread)), {}
                return entry_of(note, listing, self._settings, self._recipe)
        except Exception as error:  # Whatever one file does to a parser, the others are indexed.
            is_lasting = isinstance(error, MootError) and not isinstance(error.__cause__, OSError)
            stamp = listing.stamp if is_lasting else _READ_AGAIN
            listing = listing.but(unread=(explain(error),), skipped=True, stamp=stamp)
        return Entry(listing), {}

    def _store(
        self,
        folder: Path,
        entries: list[Entry],
        texts: dict[bytes, str],
        replacing: Listing | None = None,
    ) -> Iterator[float]:
        """Yields the share that is done, while a long file is embedded and kept part by part."""
        with self._storage.transaction() as transaction:
            vectors = {key: vector for key in texts if (vector := transaction.vector(key))}
        missing = [key for key in texts if key not in vectors]
        for start in range(0, len(missing), 2 * _BATCH):
            keys = missing[start : start + 2 * _BATCH]
            embedded = self._ranker.embed_passages([texts[key] for key in keys])
            if embedded is None:
                if self._settings.embedding_model:
                    # Searchable by keywords now, and embedded once the model can be had.
                    entries = [_to_be_embedded(entry, bool(replacing)) for entry in entries]
                break
            part = dict(zip(keys, map(bytes, embedded.astype(VECTOR_TYPE)), strict=True))
            vectors.update(part)
            if start + len(keys) < len(missing):
                with self._storage.transaction(write=True) as transaction:
                    transaction.put_vectors(part)
                yield (start + len(keys)) / len(missing)
        with self._storage.transaction(write=True) as transaction:
            # While OCR ran, the note may have been edited, deleted or excluded.
            if not replacing or transaction.listing(folder, replacing.path) == replacing:
                transaction.put(folder, entries, vectors)


def _to_be_embedded(entry: Entry, is_scanned: bool) -> Entry:
    """A refresh would drop what OCR has read, so such a note is left to OCR's next turn."""
    listing = entry.listing
    if is_scanned or listing.awaits_ocr:
        return entry._replace(listing=listing.but(awaits_ocr=True))
    return entry._replace(listing=listing.but(stamp=_READ_AGAIN))


def _warnings(folder: Path, listing: Listing) -> list[str]:
    """A vault may hold thousands of photos. `moot notes unread` lists those without text."""
    if listing.awaits_ocr or listing.path.lower().endswith(suffixes.PICTURES):
        return []
    unread = [f"skipped. {why}" if listing.skipped else why for why in listing.unread]
    return [f"{folder / listing.path}: {line}" for line in (*unread, *listing.warnings)]


def _warnings_of_scan(folder: Path, scan: Scan) -> list[str]:
    """Files of other kinds share one line, since a vault may hold thousands."""
    warnings = [f"{folder / path}: skipped. {why}" for path, why in scan.skipped.items()]
    if others := sorted(scan.other_kinds):
        named = ", ".join(others[:_NAMED_FILES]) + (", …" if others[_NAMED_FILES:] else "")
        count = counted(len(others), "file")
        warnings.append(f"{folder}: skipped {count} in formats that are not searched ({named}).")
    return warnings
