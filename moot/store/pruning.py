"""Dropping the entries of the feed that nobody will read again. The threads keep all they say."""

import time

from moot.deliberation.states import WORKING
from moot.store.messages import Outgoing, delivered_key
from moot.store.presence import watched_threads
from moot.store.store import Store, Transaction

KEPT_SECONDS = 600
"""A command begins to watch its thread only after that has spoken, and a reply may have none."""

_AT_ONCE = 1000


def prune_feed(store: Store) -> None:
    """Writes only if there is something to drop."""
    watched, before, read = watched_threads(store), time.time() - KEPT_SECONDS, 0
    while entries := store.feed(read, _AT_ONCE):
        read = entries[-1].seq
        _drop_spent(store, [e for e in entries if e.at < before and e.thread not in watched])


def _drop_spent(store: Store, entries: list[Outgoing]) -> None:
    if spent := store.read(lambda t: [entry.seq for entry in entries if _is_spent(t, entry)]):
        store.write(lambda transaction: transaction.drop_entries(spent))


def _is_spent(transaction: Transaction, entry: Outgoing) -> bool:
    # `resume` repeats what an open thread waits for, and its delivery may start a clock.
    if entry.thread and (entry.mention or entry.receipt):
        state = transaction.state_of(entry.thread)
        if state in (*WORKING, "failed"):
            return False
    # A terminal shows only what is said while it watches.
    if entry.channel == "terminal":
        return True
    key = delivered_key(entry.channel, is_reply=bool(entry.reply_to))
    return entry.seq <= int(transaction.recall(key) or 0)
