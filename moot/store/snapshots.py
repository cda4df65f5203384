"""Where a thread's files live, and the snapshots among them."""

import hashlib
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock

from moot.deliberation.thread import Thread
from moot.evidence.records import Excerpt, Source, SourceKind
from moot.paths import Places, private_directory, write_atomically


def run_directory(places: Places, thread: Thread) -> Path:
    return (
        places.runs / f"{datetime.fromtimestamp(thread.created_at, UTC):%Y%m%d-%H%M%S}-{thread.id}"
    )


def runs_lock(places: Places) -> BaseFileLock:
    """Held while a run directory is written or removed."""
    return FileLock(private_directory(places.runs) / ".lock", mode=0o600)


def point_at_latest(places: Places, directory: Path | None) -> None:
    pointer, partial = places.runs / "latest", places.runs / ".latest.partial"
    if directory is None:
        pointer.unlink(missing_ok=True)
        return
    partial.unlink(missing_ok=True)
    partial.symlink_to(directory.name)
    partial.replace(pointer)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def new_source(kind: SourceKind, locator: str, title: str, text: str, **more: Any) -> Source:
    return Source(
        id=digest(f"{locator}\n{text}")[:10],
        kind=kind,
        locator=locator,
        title=" ".join(title.split()) or locator,
        retrieved_at=datetime.now(UTC).replace(microsecond=0),
        sha256=digest(text),
        **more,
    )


class Snapshots:
    def __init__(self, places: Places, thread: Thread) -> None:
        self._places, self._run = places, run_directory(places, thread)

    def path(self, source: Source) -> Path:
        return self._run / "snapshots" / f"{source.id}.txt"

    def save(
        self, source: Source, text: str, passages: Sequence[Excerpt] = (), tables: str = ""
    ) -> None:
        """`passages` and the JSON of its `tables` are kept beside it, as its text lacks them."""
        for directory in (self._places.runs, self._run, self.path(source).parent):
            private_directory(directory)
        write_atomically(self.path(source), text)
        if passages:
            rows = [passage.model_dump(exclude_defaults=True) for passage in passages]
            write_atomically(self.path(source).with_suffix(".json"), json.dumps(rows))
        if tables:
            write_atomically(self.path(source).with_suffix(".tables.json"), tables)

    def tables(self, source: Source) -> bytes:
        path = self.path(source).with_suffix(".tables.json")
        return path.read_bytes() if path.is_file() else b"[]"

    def passages(self, source: Source) -> list[Excerpt]:
        """Empty if none were kept, or if they are damaged."""
        try:
            rows = json.loads(self.path(source).with_suffix(".json").read_bytes())
            return [Excerpt.model_validate(row) for row in rows]
        except (OSError, ValueError):
            return []

    def text(self, source: Source) -> str | None:
        """None if the file is gone or was changed."""
        try:
            text = self.path(source).read_bytes().decode()
        except (OSError, UnicodeDecodeError):
            return None
        return text if digest(text) == source.sha256 else None
