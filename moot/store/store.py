"""Threads, jobs, the feed and lessons, as records."""

import json
from collections.abc import Callable
from itertools import islice

from moot.deliberation.effects import Job
from moot.deliberation.thread import Lesson, Thread
from moot.errors import UsageError
from moot.paths import Places
from moot.store.database import Database, Result, Tables
from moot.store.index import Summary, awaits_review, read_summaries
from moot.store.messages import Outgoing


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
            raise UsageError(f"There is no thread '{thread_id}'. `moot list` shows them all.")
        return Thread.model_validate_json(stored)

    def put_thread(self, thread: Thread) -> None:
        if not self.has_thread(thread.id):
            self._tables.put("meta", "latest", thread.id)
        summary = Summary(
            id=thread.id,
            title=thread.brief.title,
            question=thread.brief.question,
            state=thread.state,
            rounds=thread.rounds,
            bench=thread.bench.name,
            created_at=thread.created_at,
        )
        self._tables.put("threads", thread.id, thread.model_dump_json())
        self._tables.put("summaries", thread.id, json.dumps(summary))
        self._tables.put("stale", thread.id, repr(thread.updated_at))

    def in_review(self) -> list[Summary]:
        return [summary for summary in read_summaries(self._tables) if awaits_review(summary)]

    def jobs(self) -> list[Job]:
        return [Job.model_validate_json(value) for _, value in self._tables.scan("jobs")]

    def put_job(self, job: Job, wanted: bool) -> None:
        self._tables.put("jobs", job.key, job.model_dump_json() if wanted else None)

    def last_seq(self) -> int:
        return int(self._tables.last_key("feed") or 0)

    def announce(self, entry: Outgoing) -> None:
        seq = self.last_seq() + 1
        self._tables.put("feed", _seq_key(seq), entry.but(seq=seq).model_dump_json())

    def first_sight(self, message_id: str) -> bool:
        """Consumes the id, in the same transaction as whatever the message causes."""
        if self._tables.get("seen", message_id) is not None:
            return False
        self._tables.put("seen", message_id, "")
        return True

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
        value = self.database.read(lambda tables: tables.get("memory", key))
        return None if value is None else value.decode()

    def recall_all(self, prefix: str) -> dict[str, str]:
        return {key: value.decode() for key, value in self._scan("memory", prefix)}

    def remember(self, values: dict[str, str | None]) -> None:
        def put(tables: Tables) -> None:
            for key, value in values.items():
                tables.put("memory", key, value)

        self.database.write(put)

    def stale_runs(self) -> list[str]:
        """Threads that changed since their run directory was written."""
        return [key for key, _ in self._scan("stale")]

    def mark_fresh(self, thread: Thread) -> None:
        def unmark(tables: Tables) -> None:
            if tables.get("stale", thread.id) == repr(thread.updated_at).encode():
                tables.put("stale", thread.id, None)

        self.database.write(unmark)

    def _scan(self, table: str, prefix: str = "") -> list[tuple[str, bytes]]:
        return self.database.read(lambda tables: list(tables.scan(table, prefix)))
