"""Deleting threads, so that no file of moot's has their text.

The store forgets a thread in one transaction, which also notes the files that it had. They go
afterwards, so an interrupted deletion is finished later. The note is kept a while, because a
search or a turn that was under way may still write one.
"""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from moot.deliberation.closing import Lesson
from moot.deliberation.states import WORKING
from moot.deliberation.thread import Thread
from moot.deliberation.work import Entry
from moot.errors import MootError, explain
from moot.paths import BACKUP_SCRATCH, Places, try_lock
from moot.records import Record
from moot.store.attachments import remove_unused
from moot.store.database import StoreError, Tables
from moot.store.messages import Outgoing
from moot.store.snapshots import point_at_latest, run_directory, runs_lock
from moot.store.store import Store, Transaction

_PREFIX = "deleted:"
_NOTED_SECONDS = 3600
_TIME_TO_STOP = 60
"""Work that is no longer wanted may write for this long."""


class Remains(Record):
    run: str
    """The name of the run directory."""
    began: float
    ended: float
    """Caches and logs do not name their threads, so they go by when they were written."""
    deleted_at: float
    read_documents: bool = True
    """Whether it read any but the owner's notes."""
    scrubbed_at: float = 0

    def needs_scrubbing(self, now: float) -> bool:
        """At once, and again when its work has surely stopped."""
        return not self.scrubbed_at or self.scrubbed_at < self.deleted_at + _TIME_TO_STOP <= now


def delete_threads(
    places: Places, store: Store, ids: Sequence[str], censor: Callable[[str, str, str], str | None]
) -> list[Thread]:
    """All or none. `censor(key, value, id)` takes a thread out of what a channel remembers.

    Returns the follow-ups that stay, whose run directories must be written again.
    """

    def delete(tables: Tables) -> list[Thread]:
        transaction = Transaction(tables)
        for thread in map(transaction.thread, ids):
            for key, value in transaction.recall_all("").items():
                if (rest := censor(key, value, thread.id)) != value:
                    transaction.remember({key: rest})
            transaction.remember({_PREFIX + thread.id: _remains(places, thread).model_dump_json()})
            transaction.drop_thread(thread.id)
            for key, lesson in list(tables.scan("lessons")):
                if Lesson.model_validate_json(lesson).thread == thread.id:
                    transaction.put_lesson(key, None)
            _drop_mentions(tables, thread)
        return _take_out_of_others(tables, ids)

    return store.database.write(delete)


def _drop_mentions(tables: Tables, thread: Thread) -> None:
    """A follow-up's opening and a list of threads give its title on a line with its id."""
    mention = re.compile(rf"(?m)^.*\b{thread.id}\b.*\n?")
    for key, stored in list(tables.scan("feed")):
        entry = Outgoing.model_validate_json(stored)
        if entry.thread is None and entry.title == thread.title:
            Transaction(tables).drop_entries([entry.seq])
        elif mention.search(entry.body):
            tables.put("feed", key, entry.but(body=mention.sub("", entry.body)).model_dump_json())


def _take_out_of_others(tables: Tables, ids: Sequence[str]) -> list[Thread]:
    """Seats remember the lessons that they were told, and a follow-up its parent."""
    transaction, follow_ups = Transaction(tables), []
    lessons = {f"lesson {key}" for key, _ in tables.scan("lessons")}
    signs = [b'"name":"lesson ', *(thread_id.encode() for thread_id in ids)]
    holders = [key for key, text in tables.scan("threads") if any(sign in text for sign in signs)]
    for thread in map(transaction.thread, holders):
        work, parent = thread.work, thread.brief.parent
        told = [*work.memories.values(), *(turn.entries for turn in work.turns)]
        gone = {e.name for entries in told for e in entries if e.name.startswith("lesson ")}
        gone -= lessons
        if parent and parent.id in ids:
            gone.add("parent")
            blank = parent.but(title="deleted", asked="", question="", conclusion=(), rejected=())
            thread.brief = thread.brief.but(parent=blank)
            follow_ups.append(thread)
        if gone:
            work.memories = {seat: _without(gone, kept) for seat, kept in work.memories.items()}
            work.turns = tuple(t.but(entries=_without(gone, t.entries)) for t in work.turns)
            transaction.put_thread(thread)
    return follow_ups


def _without(names: set[str], entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """They stay in place, since a seat that saw private text must go on counting as such."""
    return tuple(e.but(kind="dropped", text="") if e.name in names else e for e in entries)


def _remains(places: Places, thread: Thread) -> Remains:
    now = time.time()
    ended = now if thread.state in WORKING else thread.updated_at
    return Remains(
        run=run_directory(places, thread).name,
        began=thread.created_at,
        ended=ended + _TIME_TO_STOP,
        deleted_at=now,
        read_documents=thread.state in WORKING
        or any(source.kind in ("file", "web") for source in thread.sources),
    )


def remove_remains(places: Places, store: Store) -> None:
    """Raises for the first that cannot be removed, but only after trying them all."""
    now, failures = time.time(), []

    def attempt(step: Callable[[], None], where: Path) -> bool:
        try:
            step()
        except (OSError, StoreError) as error:
            failures.append(
                MootError(
                    f"Text of a deleted thread is left in {where}. {explain(error)} moot tries "
                    "again whenever the panel runs or a thread is deleted."
                )
            )
            return False
        return True

    noted = {key: Remains.model_validate_json(v) for key, v in store.recall_all(_PREFIX).items()}
    # The files go first, which makes room for the store's copy.
    gone = {
        key
        for key, remains in noted.items()
        if attempt(partial(_remove_files, places, store, remains), places.runs / remains.run)
    }
    due = {key: remains for key, remains in noted.items() if remains.needs_scrubbing(now)}
    if due and attempt(partial(_scrub, places, store), places.state):
        store.remember({k: r.but(scrubbed_at=now).model_dump_json() for k, r in due.items()})
    elif due:
        gone -= due.keys()
    if spent := [key for key in gone if now - noted[key].deleted_at > _NOTED_SECONDS]:
        store.remember(dict.fromkeys(spent))
    if failures:
        raise failures[0]


def _remove_files(places: Places, store: Store, remains: Remains) -> None:
    # Later threads' prompts hold its lessons, and a follow-up's its conclusion.
    last_used = remains.deleted_at + _TIME_TO_STOP
    _remove_written_between(places.model_states.glob("*"), remains.began, last_used)
    if remains.read_documents:
        _remove_written_between(places.scanned_pages.glob("*"), remains.began, remains.ended)
    remove_unused(places, store)
    directory = places.runs / Path(remains.run).name
    with runs_lock(places):
        if directory.exists():
            shutil.rmtree(directory)
        if not (places.runs / "latest").exists():
            latest = store.read(lambda transaction: transaction.latest())
            point_at_latest(places, next(places.runs.glob(f"*-{latest}"), None) if latest else None)


def _remove_written_between(paths: Iterable[Path], first: float, last: float) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.is_file() and first <= path.stat().st_mtime <= last:
                path.unlink()


def _scrub(places: Places, store: Store) -> None:
    """The files that all threads share."""
    scratch = places.ray_scratch()
    # A traceback can quote a prompt. Logs are emptied in place, since a panel may have them open.
    for log in (*places.logs.glob("*"), *(scratch.glob("r/*/logs/**/*") if scratch else ())):
        with suppress(FileNotFoundError):
            if log.is_file():
                os.truncate(log, 0)
    for progress in places.state.glob("progress.*"):
        progress.unlink(missing_ok=True)
    for copy in places.state.glob(f"{BACKUP_SCRATCH}*"):
        if abandoned := try_lock(copy / ".lock"):
            with abandoned:
                shutil.rmtree(copy)
    store.database.compact()
