"""The index's records in LMDB. It is a cache: deleting it loses nothing but time."""

import hashlib
import logging
import os
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import lmdb
from pydantic import ConfigDict

from moot.errors import MootError
from moot.evidence.records import Excerpt
from moot.grounding.tables.named import Outline
from moot.lmdb_folder import DAMAGE, LmdbFolder, Replaced, discard, is_out_of_room
from moot.records import Record

_log = logging.getLogger(__name__)

# Address space, not disk: the file grows with its content. No process ever has to resize it.
_MAP_SIZE = 64 << 30
# Raise this when the records, or the way notes are cut into passages, change.
_FORMAT = b"4"
_TABLES = ("state", "listing", "features", "content", "card", "rows", "vectors")


class Listing(Record):
    """What a rescan needs to know about a file."""

    path: str
    stamp: str
    warnings: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    """Why it, or parts of it, could not be read."""
    skipped: bool = False
    awaits_ocr: bool = False


class Features(Record):
    """What a search needs to know about each of a note's passages."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    recipe: str
    path: str
    names: tuple[str, ...] = ()
    date: str | None = None
    terms: tuple[bytes, ...] = ()
    vector_keys: tuple[bytes, ...] = ()
    """Empty for a passage that is found by its keywords alone."""


class Content(Record):
    """What a hit shows."""

    title: str = ""
    text: str = ""
    panel_output_of: str | None = None
    filed_thread: str | None = None
    date: str | None = None
    unread: tuple[str, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()


class Card(Record):
    """What a listing shows and a filter tests."""

    recipe: str
    path: str
    title: str
    date: date
    opening: str
    is_undated: bool = False
    """Whether `date` is only when its file was last changed."""
    language: str = "en"
    tags: tuple[str, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()
    tables: tuple[Outline, ...] = ()


class Rows(Record):
    by_digest: dict[str, str]
    """Those of each of a note's tables, as JSON."""


class Entry(NamedTuple):
    """Of a file that is left out, there is only the listing."""

    listing: Listing
    features: Features | None = None
    content: Content | None = None
    card: Card | None = None
    rows: Rows | None = None


_Stored = TypeVar("_Stored", bound=Record)


def digest(*parts: str) -> bytes:
    """A key of fixed length. LMDB's keys end at 511 bytes, and paths do not."""
    data = "\0".join(parts).encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=16).digest()


class IndexTransaction:
    """One consistent view of the index. A note's key is its folder's digest, then its path's."""

    def __init__(self, transaction: lmdb.Transaction, tables: Mapping[str, Any]) -> None:
        self._transaction, self._tables = transaction, tables

    def revision(self) -> bytes | None:
        """Changes whenever a note is stored or removed, by any process."""
        return self._get("state", b"revision")

    def listings(self, folder: Path) -> dict[str, Listing]:
        return {item.path: item for _, item in self._under("listing", Listing, digest(str(folder)))}

    def listing(self, folder: Path, path: str) -> Listing | None:
        stored = self._get("listing", _note_key(folder, path))
        return Listing.model_validate_json(stored) if stored else None

    def features(self, folder: Path) -> Iterator[tuple[bytes, Features]]:
        return self._under("features", Features, digest(str(folder)))

    def content(self, key: bytes) -> Content:
        return Content.model_validate_json(self._get("content", key) or b"")

    def cards(self, folder: Path) -> Iterator[tuple[bytes, Card]]:
        return self._under("card", Card, digest(str(folder)))

    def rows(self, key: bytes) -> Mapping[str, str]:
        stored = self._get("rows", key)
        return Rows.model_validate_json(stored).by_digest if stored else {}

    def vector(self, key: bytes) -> bytes | None:
        return self._get("vectors", key) if key else None

    def put(self, folder: Path, entries: Iterable[Entry], vectors: Mapping[bytes, bytes]) -> None:
        for entry in entries:
            key = _note_key(folder, entry.listing.path)
            for table, record in zip(entry._fields, entry, strict=True):
                if record is None:
                    self._transaction.delete(key, db=self._tables[table])
                else:
                    self._put(table, key, record.model_dump_json().encode())
        self.put_vectors(vectors)
        self._put("state", b"revision", os.urandom(8))

    def put_vectors(self, vectors: Mapping[bytes, bytes]) -> None:
        for key, vector in vectors.items():
            self._put("vectors", key, vector)

    def remove(self, folder: Path, paths: Iterable[str]) -> None:
        for path in paths:
            for table in Entry._fields:
                self._transaction.delete(_note_key(folder, path), db=self._tables[table])
        self._put("state", b"revision", os.urandom(8))

    def drop_unused_vectors(self) -> None:
        """Vectors are stored by their text, so that they outlive an edit of the note."""
        used = {key for _, note in self._under("features", Features) for key in note.vector_keys}
        stored = self._transaction.cursor(self._tables["vectors"]).iternext(values=False)
        for key in [key for key in stored if key not in used]:
            self._transaction.delete(key, db=self._tables["vectors"])

    def clear_if_outdated(self) -> None:
        if self._get("state", b"format") != _FORMAT:
            for table in self._tables.values():
                self._transaction.drop(table, delete=False)
            self._put("state", b"format", _FORMAT)

    def _get(self, table: str, key: bytes) -> bytes | None:
        value = self._transaction.get(key, db=self._tables[table])
        return None if value is None else bytes(value)

    def _put(self, table: str, key: bytes, value: bytes) -> None:
        self._transaction.put(key, value, db=self._tables[table])

    def _under(
        self, table: str, kind: type[_Stored], prefix: bytes = b""
    ) -> Iterator[tuple[bytes, _Stored]]:
        cursor = self._transaction.cursor(self._tables[table])
        if not cursor.set_range(prefix):
            return
        for key, value in cursor:
            if key[: len(prefix)] != prefix:
                return
            yield bytes(key), kind.model_validate_json(bytes(value))


class Storage:
    """Get one from `open_storage`. It closes when its last user lets go of it."""

    def __init__(self, directory: Path) -> None:
        self._directory, self._lock = directory, threading.Lock()
        self._folder: LmdbFolder | None = None
        self._tables: dict[str, Any] = {}
        with self._explained():
            self._opened()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[IndexTransaction]:
        with self._explained(), self._opened().begin(write) as transaction:
            yield IndexTransaction(transaction, self._tables)

    def _opened(self) -> LmdbFolder:
        """Damaged files give way to an empty index, which the next refresh fills."""
        with self._lock:
            if self._folder:
                with suppress(Replaced, *DAMAGE):
                    self._folder.require_current()
                    return self._folder
                self._folder.close()
                self._folder = None
            try:
                self._folder = self._open()
            except DAMAGE:
                _log.warning("The notes index in %s was damaged, and is rebuilt.", self._directory)
                discard(self._directory)
                self._folder = self._open()
            return self._folder

    def _open(self) -> LmdbFolder:
        folder = LmdbFolder(self._directory, _MAP_SIZE, len(_TABLES))
        try:
            self._tables = {name: folder.environment.open_db(name.encode()) for name in _TABLES}
            with folder.begin(write=True) as transaction:
                IndexTransaction(transaction, self._tables).clear_if_outdated()
        except BaseException:
            folder.close()
            raise
        weakref.finalize(self, folder.close)
        return folder

    @contextmanager
    def _explained(self) -> Iterator[None]:
        index = f"The notes index in {self._directory}"
        try:
            yield
        except (Replaced, *DAMAGE) as error:
            if not isinstance(error, Replaced):
                discard(self._directory)
            raise MootError(f"{index} was damaged. Try again, and it is rebuilt.") from error
        except lmdb.Error as error:
            if is_out_of_room(error):
                raise MootError(
                    f"The disk is full, or failing. {index} could not be written ({error}). Free "
                    "some space, and indexing carries on where it stopped."
                ) from error
            raise MootError(
                f"{index} cannot be used ({error}). Delete that folder, and it is rebuilt."
            ) from error


_open: weakref.WeakValueDictionary[Path, Storage] = weakref.WeakValueDictionary()
_opening = threading.Lock()


def open_storage(directory: Path) -> Storage:
    """LMDB lets a process open a directory only once, so its users share one handle."""
    directory = directory.resolve()
    with _opening:
        storage = _open[directory] = _open.get(directory) or Storage(directory)
    return storage


def _note_key(folder: Path, path: str) -> bytes:
    return digest(str(folder)) + digest(path)
