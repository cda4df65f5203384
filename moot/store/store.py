"""Threads, jobs, the feed and lessons, as records."""

import json
import time
from collections.abc import Callable, Iterable
from itertools import islice

from moot.deliberation.closing import Lesson
from moot.deliberation.effects import Job
from moot.deliberation.thread import Thread
from moot.errors import UsageError
from moot.paths import Places
from moot.store.database import Database, Result, Tables
from moot.store.index import Summary, awaits_review, read_summaries
from moot.store.messages import Outgoing


class NoSuchThreadError(UsageError):
    """There never was one, or it has been deleted."""


def _seq_key(seq: int) -> str:
    return f"{seq:012}"


class Transaction:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def has_thread(self, thread_id: str) -> bool:
        return self._tables.get("summaries", thread_id) is not None

    def thread(self, thread_id: str) -> Thread:
        stored = self._tables.get("threads", thread_id)
        if stored is None:
            raise NoSuchThreadError(
                f"There is no thread '{thread_id}'. `moot list` shows them all."
            )
        return Thread.model_validate_json(stored)

    def put_thread(self, thread: Thread) -> None:
        if not self.has_thread(thread.id):
            self._tables.put("meta", "latest", thread.id)
        summary = Summary(
            id=thread.id,
            title=thread.brief.title,
            question=thread.brief.question,
            state=thread.state,
            rounds=thread.discussion.rounds,
            bench=thread.bench.name,
            created_at=thread.created_at,
        )
        self._tables.put("threads", thread.id, thread.model_dump_json())
        self._tables.put("summaries", thread.id, json.dumps(summary))
        self._tables.put("stale", thread.id, repr(thread.updated_at))

    def drop_thread(self, thread_id: str) -> None:
        """With its jobs and its entries in the feed."""
        for table in ("threads", "summaries", "stale"):
            self._tables.put(table, thread_id, None)
        for job in self.jobs():
            if job.thread == thread_id:
                self.put_job(job, wanted=False)
        entries = (Outgoing.model_validate_json(value) for _, value in self._tables.scan("feed"))
        self.drop_entries([entry.seq for entry in entries if entry.thread == thread_id])
        if self.latest() == thread_id:
            newest = max(read_summaries(self._tables), key=lambda s: s["created_at"], default=None)
            self._tables.put("meta", "latest", newest["id"] if newest else None)

    def latest(self) -> str | None:
        return (self._tables.get("meta", "latest") or b"").decode() or None

    def state_of(self, thread_id: str) -> str | None:
        stored = self._tables.get("summaries", thread_id)
        return None if stored is None else str(json.loads(stored)["state"])

    def in_review(self) -> list[Summary]:
        return [summary for summary in read_summaries(self._tables) if awaits_review(summary)]

    def jobs(self) -> list[Job]:
        return [Job.model_validate_json(value) for _, value in self._tables.scan("jobs")]

    def put_job(self, job: Job, wanted: bool) -> None:
        self._tables.put("jobs", job.key, job.model_dump_json() if wanted else None)

    def last_seq(self) -> int:
        before_dropping = self._tables.get("meta", "seq")
        return max(int(self._tables.last_key("feed") or 0), int(before_dropping or 0))

    def announce(self, entry: Outgoing) -> None:
        seq = self.last_seq() + 1
        stamped = entry.but(seq=seq, at=time.time())
        self._tables.put("feed", _seq_key(seq), stamped.model_dump_json())

    def drop_entries(self, seqs: Iterable[int]) -> None:
        # A number that came twice would lie behind the readers that have passed it.
        self._tables.put("meta", "seq", str(self.last_seq()))
        for seq in seqs:
            self._tables.put("feed", _seq_key(seq), None)

    def recall(self, key: str) -> str | None:
        value = self._tables.get("memory", key)
        return None if value is None else value.decode()

    def recall_all(self, prefix: str) -> dict[str, str]:
        return {key: value.decode() for key, value in self._tables.scan("memory", prefix)}

    def first_sight(self, message_id: str) -> bool:
        """Consumes the id, in the same transaction as whatever the message causes."""
        if self._tables.get("seen", message_id) is not None:
            return False
        self._tables.put("seen", message_id, "")
        return True

    def remember(self, values: dict[str, str | None]) -> None:
        for key, value in values.items():
            self._tables.put("memory", key, value)

    def put_lesson(self, lesson_id: str, lesson: Lesson | None) -> None:
        self._tables.put("lessons", lesson_id, lesson.model_dump_json() if lesson else None)


class Store:
    """Any process may use it, whether or not a supervisor runs: LMDB orders the writers."""

    def __init__(self, places: Places) -> None:
        self.database = Database.at(places.store)

    def write(self, action: Callable[[Transaction], Result]) -> Result:
        return self.database.write(lambda tables: action(Transaction(tables)))

    def read(self, action: Callable[[Transaction], Result]) -> Result:
        return self.database.read(lambda tables: action(Transaction(tables)))

    def thread(self, thread_id: str) -> Thread:
        return self.read(lambda transaction: transaction.thread(thread_id))

    def lessons(self, seat: str | None = None) -> list[Lesson]:
        lessons = (Lesson.model_validate_json(value) for _, value in self._scan("lessons"))
        return [lesson for lesson in lessons if seat in (None, lesson.seat)]

    def feed(self, after: int, limit: int = 100) -> list[Outgoing]:
        rows = self.database.read(
            lambda tables: list(islice(tables.scan("feed", start=_seq_key(after + 1)), limit))
        )
        return [Outgoing.model_validate_json(value) for _, value in rows]

    def recall(self, key: str) -> str | None:
        return self.read(lambda transaction: transaction.recall(key))

    def recall_all(self, prefix: str) -> dict[str, str]:
        return self.read(lambda transaction: transaction.recall_all(prefix))

    def remember(self, values: dict[str, str | None]) -> None:
        self.write(lambda transaction: transaction.remember(values))

    def stale_runs(self) -> list[str]:
        """Threads that changed since their run directory was written."""
        return [key for key, _ in self._scan("stale")]

    def mark_fresh(self, thread: Thread) -> None:
        def unmark(tables: Tables) -> None:
            if tables.get("stale", thread.id) == repr(thread.updated_at).encode():
                tables.put("stale", thread.id, None)

        self.database.write(unmark)

    def _scan(self, table: str) -> list[tuple[str, bytes]]:
        return self.database.read(lambda tables: list(tables.scan(table)))
