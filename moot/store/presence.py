"""What is true only while processes live: who watches a thread, and what is being written."""

import contextlib
import json
import os
from collections.abc import Iterator

import psutil

from moot.paths import Places
from moot.store.database import StoreError
from moot.store.messages import Progress
from moot.store.store import Store

_PREFIX = "watcher:"


@contextlib.contextmanager
def watching(store: Store, thread_id: str) -> Iterator[None]:
    """Outside the service, only watched threads run: `ask` never wakes an old one."""
    key = f"{_PREFIX}{thread_id}:{os.getpid()}:{os.urandom(4).hex()}"
    dead: dict[str, str | None] = dict.fromkeys(store.recall_all(_PREFIX).keys() - _alive(store))
    store.remember({**dead, key: _identity(os.getpid())})
    try:
        yield
    finally:
        with contextlib.suppress(StoreError):
            store.remember({key: None})


def watched_threads(store: Store) -> set[str]:
    return {key.split(":")[1] for key in _alive(store)}


def _alive(store: Store) -> set[str]:
    watchers = store.recall_all(_PREFIX)
    return {key for key, who in watchers.items() if _identity(int(key.split(":")[2])) == who}


def _identity(pid: int) -> str | None:
    """Tells a process from a later one with its id. Start times shift when the clock is set."""
    try:
        return json.dumps(psutil.Process(pid).cmdline())
    except psutil.Error:
        return None


def publish_progress(places: Places, progress: list[Progress]) -> None:
    """A plain file, since this changes several times a second and need not survive."""
    partial = places.state / "progress.partial"
    with contextlib.suppress(OSError):
        partial.touch(mode=0o600)
        partial.write_text(json.dumps([entry.model_dump() for entry in progress]))
        partial.replace(places.state / "progress.json")


def read_progress(places: Places, thread_id: str) -> Progress | None:
    try:
        entries = json.loads((places.state / "progress.json").read_bytes())
    except (OSError, ValueError):
        return None
    return next((Progress(**entry) for entry in entries if entry["thread"] == thread_id), None)
