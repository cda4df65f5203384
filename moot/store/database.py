"""One LMDB environment with named tables, a format version, and a map that grows."""

import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import ClassVar, TypeVar

import lmdb

from moot.errors import MootError
from moot.lmdb_folder import DAMAGE, LmdbFolder, Replaced, is_out_of_room
from moot.paths import private_directory

Result = TypeVar("Result")

TABLES = ("meta", "threads", "summaries", "jobs", "feed", "seen", "lessons", "memory", "stale")
_FIRST_MAP = 64 * 2**20


class StoreError(MootError):
    """Nothing of the failed transaction was kept, and all that came before is intact."""


class Tables:
    """The tables inside one transaction."""

    def __init__(self, transaction: lmdb.Transaction, handles: dict[str, lmdb._Database]) -> None:
        self._transaction, self._handles = transaction, handles

    def get(self, table: str, key: str) -> bytes | None:
        value = self._transaction.get(key.encode(), db=self._handles[table])
        return None if value is None else bytes(value)

    def put(self, table: str, key: str, value: str | None) -> None:
        """None deletes."""
        if value is None:
            self._transaction.delete(key.encode(), db=self._handles[table])
        else:
            self._transaction.put(key.encode(), value.encode(), db=self._handles[table])

    def scan(self, table: str, prefix: str = "", start: str = "") -> Iterator[tuple[str, bytes]]:
        cursor = self._transaction.cursor(db=self._handles[table])
        if cursor.set_range(max(prefix, start).encode()):
            for key, value in cursor:
                if not (name := bytes(key).decode()).startswith(prefix):
                    return
                yield name, bytes(value)

    def last_key(self, table: str) -> str | None:
        cursor = self._transaction.cursor(db=self._handles[table])
        return bytes(cursor.key()).decode() if cursor.last() else None


Migration = Callable[[Tables], None]


def _to_format_2(tables: Tables) -> None:
    from moot.store.format_2 import upgrade_thread

    for thread_id in [key for key, _ in tables.scan("summaries")]:
        tables.put("threads", thread_id, upgrade_thread(tables.get("threads", thread_id) or b""))


def _to_format_3(tables: Tables) -> None:
    from moot.store.format_3 import upgrade_thread

    for thread_id in [key for key, _ in tables.scan("summaries")]:
        old_jobs = dict(tables.scan("jobs", f"{thread_id}/"))
        thread, jobs = upgrade_thread(tables.get("threads", thread_id) or b"", old_jobs)
        tables.put("threads", thread_id, thread)
        for key, job in (dict.fromkeys(old_jobs) | jobs).items():
            tables.put("jobs", key, job)


MIGRATIONS: tuple[Migration, ...] = (_to_format_2, _to_format_3)
"""Append only. The first takes format 1 to format 2, and so on."""


class Database:
    # LMDB forbids opening one environment twice in a process.
    _open: ClassVar["weakref.WeakValueDictionary[Path, Database]"] = weakref.WeakValueDictionary()
    _opening = threading.Lock()

    @classmethod
    def at(cls, path: Path, migrations: Sequence[Migration] = MIGRATIONS) -> "Database":
        with cls._opening:
            database = cls._open.get(path.resolve()) or cls(path, migrations)
            cls._open[path.resolve()] = database
            return database

    def __init__(self, path: Path, migrations: Sequence[Migration] = MIGRATIONS) -> None:
        self._path, self._migrations, self._format = path, migrations, len(migrations) + 1
        # The map may be resized only while this process has no transaction open.
        self._lock = threading.RLock()
        self._folder: LmdbFolder | None = None
        self._handles: dict[str, lmdb._Database] = {}
        self._openings = 0
        private_directory(path.parent)
        self._retrying(lambda _: None)

    def _opened(self) -> LmdbFolder:
        if self._folder is None:
            folder = LmdbFolder(self._path, _FIRST_MAP, max_dbs=32)
            try:
                self._prepare(folder)
            except BaseException:
                folder.close()
                raise
            self._folder, self._openings = folder, self._openings + 1
        self._folder.require_current()
        return self._folder

    def _prepare(self, folder: LmdbFolder) -> None:
        def open_table(name: str) -> lmdb._Database:
            return _growing(folder, lambda: folder.environment.open_db(name.encode()))

        def migrate(tables: Tables) -> None:
            # Read again, since another process may have migrated meanwhile.
            for migration in self._migrations[(self._stored_format(tables) or self._format) - 1 :]:
                migration(tables)
            tables.put("meta", "format", str(self._format))

        # Opening a table may create it, so the format is checked before the others are opened.
        self._handles = {"meta": open_table("meta")}
        found = _growing(folder, lambda: self._transact(folder, self._stored_format, write=False))
        self._handles |= {name: open_table(name) for name in TABLES}
        if found < self._format:
            _growing(folder, lambda: self._transact(folder, migrate, write=True))
        if 0 < found < self._format:
            # The old records lie in free pages now, with threads that earlier releases deleted.
            with suppress(OSError, lmdb.Error):
                folder.compact()

    def _stored_format(self, tables: Tables) -> int:
        """0 for a new store. Raises for a format that is newer than this code."""
        found = int(tables.get("meta", "format") or 0)
        if found > self._format:
            raise StoreError(
                f"The store in {self._path} has format {found}, and this moot knows formats up to "
                f"{self._format}. It was left untouched. Upgrade moot."
            )
        return found

    def close(self) -> None:
        """Only for a database that was not shared through `at`."""
        if self._folder:
            self._folder.close()
            self._folder = None

    def read(self, action: Callable[[Tables], Result]) -> Result:
        return self._retrying(lambda folder: self._transact(folder, action, write=False))

    def write(self, action: Callable[[Tables], Result]) -> Result:
        """All or nothing, and durable on return. `action` may be run more than once."""
        return self._retrying(lambda folder: self._transact(folder, action, write=True))

    def version(self) -> int:
        """Changes with every commit, by any process."""
        # A compacted file counts its commits from the start again.
        return self._retrying(
            lambda folder: (self._openings << 48) + folder.environment.info()["last_txnid"]
        )

    def compact(self) -> None:
        """Rid the file of all that was ever deleted. Other processes follow by themselves."""
        self._retrying(LmdbFolder.compact)

    def copy_to(self, directory: Path) -> None:
        """The store as of one commit, whatever other processes write meanwhile."""
        data = private_directory(directory) / "data.mdb"

        def copy(folder: LmdbFolder) -> None:
            data.unlink(missing_ok=True)  # left by a try that found the map grown
            folder.environment.copy(str(directory), compact=True)

        try:
            self._retrying(copy)
        except StoreError as error:
            cause = error.__cause__
            raise StoreError(f"The store could not be copied to {directory}: {cause}") from error
        data.chmod(0o600)

    def _transact(
        self, folder: LmdbFolder, action: Callable[[Tables], Result], write: bool
    ) -> Result:
        with folder.begin(write) as transaction:
            tables = Tables(transaction, self._handles)
            self._stored_format(tables)  # a newer moot may migrate under a running service
            return action(tables)

    def _retrying(self, operation: Callable[[LmdbFolder], Result]) -> Result:
        with self._lock:
            while True:
                try:
                    folder = self._opened()
                    return _growing(folder, partial(operation, folder))
                except Replaced:
                    self.close()
                except lmdb.Error as error:
                    raise self._explained(error) from error

    def _explained(self, error: lmdb.Error) -> StoreError:
        if is_out_of_room(error):
            return StoreError(
                f"The disk is full, or failing: the store in {self._path} could not be written "
                f"({error}). Nothing that was stored is lost. Free some space."
            )
        if isinstance(error, DAMAGE):
            return StoreError(
                f"The store in {self._path} is damaged ({error}). Move that folder aside, and "
                "bring back a backup with `moot restore`. Without one, each thread can still be "
                f"read in {self._path.with_name('runs')}."
            )
        return StoreError(f"The store in {self._path} cannot be used: {error}")


def _growing(folder: LmdbFolder, operation: Callable[[], Result]) -> Result:
    while True:
        try:
            return operation()
        except lmdb.MapResizedError:
            folder.environment.set_mapsize(0)
        except lmdb.MapFullError:
            folder.environment.set_mapsize(2 * folder.environment.info()["map_size"])
