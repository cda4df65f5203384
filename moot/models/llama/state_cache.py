"""Saved model state, so that a model reads each token of a thread once."""

import contextlib
import hashlib
import os
import shutil
import time
import zlib
from array import array
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Protocol

from moot.paths import private_directory

_KEEP_FREE = 2**30
_ABANDONED_SECONDS = 3600


class Stateful(Protocol):
    tokens: list[int]

    def save(self, path: Path) -> bool: ...

    def restore(self, path: Path, expected: list[int]) -> bool: ...


class StateCache:
    """Files named `<hash of identity and tokens>.<checksum>.state`, dropped oldest first.

    Processes share the directory without a lock. Any failure only costs a fresh read.
    """

    def __init__(self, directory: Path, identity: str, capacity: int) -> None:
        self._directory, self._identity, self._capacity = directory, identity, capacity

    def has(self, tokens: list[int], ends: range) -> bool:
        return bool(self._find(tokens, ends))

    def restore(self, slot: Stateful, tokens: list[int], ends: range) -> Path | None:
        """The longest saved state that holds `tokens` up to one of these ends."""
        for end, path in self._find(tokens, ends):
            with contextlib.suppress(OSError):
                # llama.cpp checks a file's shape but not its numbers.
                if path.suffixes[0] == f".{_checksum(path)}" and slot.restore(path, tokens[:end]):
                    with contextlib.suppress(FileNotFoundError):
                        os.utime(path)
                    return path
                path.unlink()
        return None

    def demote(self, path: Path) -> None:
        """It will be the first to make room."""
        with contextlib.suppress(OSError):
            os.utime(path, (0, 0))

    def save(self, slot: Stateful) -> None:
        if not self._capacity:
            return
        ((_, key),) = self._keys(slot.tokens, [len(slot.tokens)])
        partial = self._directory / f"{key}.{os.urandom(4).hex()}.partial"
        with contextlib.suppress(OSError):
            private_directory(self._directory)
            if not self._evict():
                return
            try:
                partial.touch(mode=0o600)
                # An entry larger than the whole cache would only push all the others out.
                if slot.save(partial) and partial.stat().st_size <= self._capacity:
                    partial.replace(self._directory / f"{key}.{_checksum(partial)}.state")
            finally:
                partial.unlink(missing_ok=True)
            self._evict()

    def _find(self, tokens: list[int], ends: range) -> list[tuple[int, Path]]:
        paths = self._directory.glob("*.state") if self._capacity else ()
        saved = {path.name.partition(".")[0]: path for path in paths}
        found = [(end, saved[key]) for end, key in self._keys(tokens, ends) if key in saved]
        return found[::-1]

    def _evict(self) -> bool:
        """Whether the cache is now within its limits."""
        for partial, stat in self._files("*.partial"):
            if time.time() - stat.st_mtime > _ABANDONED_SECONDS:
                partial.unlink(missing_ok=True)
        entries = list(self._files("*.state"))
        # The cache also gives way when the disk runs low: finished turns need the room more.
        excess = max(
            sum(stat.st_size for _, stat in entries) - self._capacity,
            _KEEP_FREE - shutil.disk_usage(self._directory).free,
        )
        for path, stat in sorted(entries, key=lambda entry: entry[1].st_mtime_ns):
            if excess <= 0:
                break
            path.unlink(missing_ok=True)
            excess -= stat.st_size
        return excess <= 0

    def _files(self, pattern: str) -> Iterator[tuple[Path, os.stat_result]]:
        for path in self._directory.glob(pattern):
            with contextlib.suppress(FileNotFoundError):
                yield path, path.stat()

    def _keys(self, tokens: list[int], ends: Iterable[int]) -> Iterator[tuple[int, str]]:
        digest = hashlib.sha256(self._identity.encode())
        for start, end in pairwise((0, *ends)):
            digest.update(array("i", tokens[start:end]))
            yield end, digest.hexdigest()


def has_room(directory: Path, size: int) -> bool:
    return shutil.disk_usage(directory).free - size >= _KEEP_FREE


def _checksum(path: Path) -> str:
    value = 0
    with path.open("rb") as file:
        while chunk := file.read(2**20):
            value = zlib.crc32(chunk, value)
    return f"{value:08x}"
