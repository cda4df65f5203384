"""Listing and finding threads. This needs no thread to be parsed, so it is quick."""

import json
from typing import TypedDict

from moot.deliberation.states import IN_REVIEW
from moot.errors import UsageError
from moot.store.database import Database, Tables


class Summary(TypedDict):
    id: str
    title: str
    question: str
    state: str
    rounds: int
    bench: str
    created_at: float


def awaits_review(summary: Summary) -> bool:
    return summary["state"] in IN_REVIEW


def read_summaries(tables: Tables) -> list[Summary]:
    """The review queue first, and the newest first within it and after it."""
    rows: list[Summary] = [json.loads(value) for _, value in tables.scan("summaries")]
    return sorted(rows, key=lambda summary: (not awaits_review(summary), -summary["created_at"]))


def resolve_id(database: Database, given: str) -> str:
    """A thread's id from any unique prefix, or from `latest`."""
    if given.lower() == "latest":
        latest = database.read(lambda tables: tables.get("meta", "latest"))
        if latest is None:
            raise UsageError('There is no thread yet. Start one with: moot ask "your question"')
        return latest.decode()
    prefix = given.encode(errors="replace").decode().strip().lower()[:64]
    found = database.read(lambda tables: [key for key, _ in tables.scan("summaries", prefix)])
    if len(found) == 1 and prefix:
        return found[0]
    if found and prefix:
        raise UsageError(f"'{given}' could be {' or '.join(found[:5])}. Give more of the id.")
    raise UsageError(f"There is no thread '{given}'. `moot list` shows them all.")
