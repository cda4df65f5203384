"""Deleting threads.

The store forgets a thread in one transaction, which also notes the files that it had. They go
afterwards, so an interrupted deletion is finished later. The note is kept a while, because a
search or a turn that was under way may still write one.
"""

import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from moot.deliberation.states import WORKING
from moot.deliberation.thread import Thread
from moot.errors import MootError, explain
from moot.paths import Places
from moot.records import Record
from moot.store.attachments import remove_unused
from moot.store.snapshots import point_at_latest, run_directory, runs_lock
from moot.store.store import Store, Transaction

_PREFIX = "deleted:"
_NOTED_SECONDS = 3600
_TIME_TO_STOP = 60
"""A turn that is no longer wanted may save its model's state for this long."""


class Remains(Record):
    run: str
    """The name of the run directory."""
    began: float
    ended: float
    """Saved model state does not name its thread, so all that was last used between these goes."""
    deleted_at: float


def delete_threads(
    places: Places, store: Store, ids: Sequence[str], concerns: Callable[[str, str, str], bool]
) -> None:
    """All or none. `concerns(key, value, id)` picks what a channel remembers of a thread."""

    def delete(transaction: Transaction) -> None:
        for thread in map(transaction.thread, ids):
            kept = transaction.recall_all("")
            transaction.remember({k: None for k, v in kept.items() if concerns(k, v, thread.id)})
            transaction.remember({_PREFIX + thread.id: _remains(places, thread).model_dump_json()})
            transaction.drop_thread(thread.id)

    store.write(delete)


def remove_remains(places: Places, store: Store) -> None:
    """Raises for the first that cannot be removed, but only after trying them all."""
    failures: list[MootError] = []
    for key, value in store.recall_all(_PREFIX).items():
        remains = Remains.model_validate_json(value)
        try:
            _remove_run(places, store, places.runs / Path(remains.run).name)
            _remove_model_state(places, remains)
            remove_unused(places, store)
        except OSError as error:
            failures.append(
                MootError(
                    f"Files of the deleted thread {key.removeprefix(_PREFIX)} are left, such as "
                    f"those in {places.runs / remains.run}. {explain(error)} moot tries again "
                    "whenever the panel runs or a thread is deleted."
                )
            )
        else:
            if time.time() - remains.deleted_at > _NOTED_SECONDS:
                store.remember({key: None})
    if failures:
        raise failures[0]


def _remains(places: Places, thread: Thread) -> Remains:
    now = time.time()
    ended = now if thread.state in WORKING else thread.updated_at
    return Remains(
        run=run_directory(places, thread).name,
        began=thread.created_at,
        ended=ended + _TIME_TO_STOP,
        deleted_at=now,
    )


def _remove_run(places: Places, store: Store, directory: Path) -> None:
    with runs_lock(places):
        if directory.exists():
            shutil.rmtree(directory)
        if not (places.runs / "latest").exists():
            latest = store.read(lambda transaction: transaction.latest())
            point_at_latest(places, next(places.runs.glob(f"*-{latest}"), None) if latest else None)


def _remove_model_state(places: Places, remains: Remains) -> None:
    for path in (*places.model_states.glob("*.state"), *places.model_states.glob("*.partial")):
        with suppress(FileNotFoundError):
            if remains.began <= path.stat().st_mtime <= remains.ended:
                path.unlink()
