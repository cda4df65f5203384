"""`moot delete`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.errors import MootError

if TYPE_CHECKING:
    from moot.deliberation.thread import Thread
    from moot.store.store import Store


def delete(
    thread_ids: Annotated[
        list[str],
        typer.Argument(metavar="ID...", help="Threads' ids, any unique prefixes, or `latest`."),
    ],
    yes: options.Yes = False,
) -> None:
    """Delete threads with their messages, snapshots, lessons and saved state. Filed notes stay."""
    from moot.channels.zulip.journal import without_words_of
    from moot.export.runs import write_run
    from moot.paths import Places
    from moot.store.deletion import delete_threads, remove_remains
    from moot.store.index import resolve_id
    from moot.store.store import Store

    places = Places.from_environment()
    store = Store(places)
    ids = list(dict.fromkeys(resolve_id(store.database, given) for given in thread_ids))
    threads = list(map(store.thread, ids))
    _require_unattended(store, threads)
    if not yes:
        for thread in threads:
            print(f"{thread.id}  {thread.state:<10}  {thread.title}", file=sys.stderr)
        question = f"Delete {'this thread' if len(ids) == 1 else 'these threads'} for good?"
        options.confirm(question, otherwise="nothing was deleted")
    follow_ups = delete_threads(places, store, ids, without_words_of)
    for thread in threads:
        print(f"Deleted thread {thread.id}.", *_what_stays(thread, follow_ups), sep="\n  ")
    try:
        for follow_up in follow_ups:
            write_run(places, store, follow_up.id)
    finally:
        remove_remains(places, store)


def _require_unattended(store: "Store", threads: list["Thread"]) -> None:
    """The service drops a deleted thread's work, but a command that waits for it would fail."""
    from moot.deliberation.states import WORKING
    from moot.store.presence import watched_threads

    watched = watched_threads(store)
    for thread in threads:
        if thread.state in WORKING and thread.id in watched:
            raise MootError(
                f"Another moot command is running thread {thread.id}. Stop that first. "
                "Nothing was deleted."
            )


def _what_stays(thread: "Thread", follow_ups: list["Thread"]) -> list[str]:
    stays = []
    if thread.review.filing:
        is_sure = thread.state == "filed"
        stays.append(
            f"Its note stays{'' if is_sure else ', if written'}: {thread.review.filing.path}"
        )
    for later in follow_ups:
        if later.brief.parent and later.brief.parent.id == thread.id:
            stays.append(
                f"Its follow-up stays, with the sources that it took over. Its own words may "
                f"repeat this thread's: moot delete {later.id}"
            )
    if thread.brief.channel == "zulip":
        stays.append("What was posted stays on the Zulip server.")
    return stays
