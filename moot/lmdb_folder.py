"""An LMDB environment whose files may be cut short, or be replaced while it is open.

LMDB maps its files, so a page that the disk lacks kills the process with a bus error. It also
keeps deleted bytes in its free pages, and only a fresh copy is rid of them.
"""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import lmdb

from moot.paths import private_directory

DAMAGE = (lmdb.InvalidError, lmdb.CorruptedError, lmdb.PageNotFoundError)

_CUT_SHORT = "its file has been cut short"
_READ_EVERY_PAGE = (
    "import lmdb, resource, sys; resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); "
    "lmdb.open(sys.argv[1], readonly=True).copyfd(1, compact=True)"
)


class Replaced(Exception):
    """The folder has other files now. Close this one, open it again, and repeat."""


def is_out_of_room(error: Exception) -> bool:
    # LMDB reports a write that the disk cut short as an input/output error.
    signs = ("No space", "Input/output", "too large", "quota")
    return isinstance(error, lmdb.DiskError) or any(sign in str(error) for sign in signs)


class LmdbFolder:
    """Raises one of `DAMAGE` where LMDB itself would crash."""

    def __init__(self, path: Path, map_size: int, max_dbs: int) -> None:
        self._path, self._data, self._lock = path, path / "data.mdb", path / "lock.mdb"
        with _alone_in(private_directory(path)):
            self.environment = self._open(map_size, max_dbs)
            self._files, self._size = self._look()
        try:
            self._require_every_page()
            self.environment.reader_check()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.environment.close()

    def require_current(self) -> None:
        least = self._size
        try:
            files, size = self._look()
        except FileNotFoundError:
            raise Replaced from None
        if files != self._files:
            raise Replaced
        if size < least:
            raise lmdb.CorruptedError(_CUT_SHORT)
        self._size = size

    @contextmanager
    def begin(self, write: bool = False) -> Iterator[lmdb.Transaction]:
        self.require_current()
        with self.environment.begin(write=write) as transaction:
            if write:
                self.require_current()  # it may have waited for `compact`
            yield transaction

    def compact(self) -> None:
        """Put a copy without free pages in the file's place. Writers wait meanwhile."""
        fresh = self._path / "compact.partial"
        with self.begin(write=True):
            try:
                fresh.touch(mode=0o600)
                with fresh.open("wb") as file:
                    self.environment.copyfd(file.fileno(), compact=True)
                    os.fsync(file.fileno())
                with _alone_in(self._path) as folder:
                    # The lock file describes the old data, so it must not outlast it.
                    self._lock.unlink()
                    fresh.replace(self._data)
                    os.fsync(folder)
            except BaseException:
                fresh.unlink(missing_ok=True)
                raise

    def _open(self, map_size: int, max_dbs: int) -> lmdb.Environment:
        is_new = not self._data.exists()
        if not is_new and not self._data.stat().st_size:
            raise lmdb.CorruptedError(_CUT_SHORT)  # LMDB would begin anew in it
        if not self._lock.exists() or not self._lock.stat().st_blocks:
            # LMDB maps a new lock file without allocating it.
            try:
                with tempfile.TemporaryFile(dir=self._path) as trial:
                    trial.write(bytes(2**16))
            except OSError as error:
                raise lmdb.Error(str(error.strerror)) from error
        try:
            return lmdb.open(str(self._path), map_size=map_size, max_dbs=max_dbs, mode=0o600)
        except BaseException:
            if is_new:
                self._data.unlink(missing_ok=True)
            raise

    def _look(self) -> tuple[tuple[int, int], int]:
        """Which files are there, and the size of the data."""
        data = self._data.stat()
        return (data.st_ino, self._lock.stat().st_ino), data.st_size

    def _require_every_page(self) -> None:
        """A sound file can lack free pages at its end, so a child process finds out which it is."""
        page = self.environment.stat()["psize"]
        needed = (self.environment.info()["last_pgno"] + 1) * page
        self.require_current()
        if self._size >= needed:
            return
        with _alone_in(self._path):
            self.require_current()
            is_sound = not self._size % page and _survives_reading(self._path)
        if not is_sound:
            raise lmdb.CorruptedError(_CUT_SHORT)
        with suppress(OSError, lmdb.MapResizedError), self.begin(write=True):
            os.truncate(self._data, max(needed, self._size))  # which spares the next one this


def discard(path: Path) -> None:
    """Remove an environment's files. Whoever has them open gets `Replaced`."""
    with _alone_in(path):
        for name in ("lock.mdb", "data.mdb"):
            (path / name).unlink(missing_ok=True)


def _survives_reading(path: Path) -> bool:
    command = [sys.executable, "-P", "-c", _READ_EVERY_PAGE, str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as reader:
        assert reader.stdout is not None
        while reader.stdout.read(2**20):
            pass
    return reader.returncode == 0


@contextmanager
def _alone_in(folder: Path) -> Iterator[int]:
    """So that nobody opens one old file with one new."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)
