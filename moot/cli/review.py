"""Reading and judging threads. None of this starts Ray, or needs the service."""

import json as json_module
import sys
import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.errors import INTERRUPTED, explain
from moot.paths import expand_home

if TYPE_CHECKING:
    from moot.channels.terminal_console import TerminalConsole
    from moot.deliberation.thread import Thread
    from moot.paths import Places


def list_threads(json: options.Json = False) -> None:
    """List every thread, the review queue first."""
    from moot.paths import Places
    from moot.store.database import Database
    from moot.store.index import read_summaries

    rows = Database.at(Places.from_environment().store).read(read_summaries)
    if json:
        print(json_module.dumps(rows, indent=2, ensure_ascii=False))
        return
    if not rows:
        print('No threads yet. Start one with: moot ask "your question"', file=sys.stderr)
    for row in rows:
        started = datetime.fromtimestamp(row["created_at"])
        print(f"{row['id']}  {row['state']:<10}  {started:%Y-%m-%d %H:%M}  {row['title']}")


def show(
    thread_id: options.ThreadId,
    json: options.Json = False,
    posts: Annotated[bool, typer.Option("--posts", help="The whole discussion first.")] = False,
) -> None:
    """Show a thread's conclusion, its sources and what to bear in mind."""
    from moot.paths import Places

    print_thread(Places.from_environment(), thread_id, json, posts, notices=True)


def approve(
    thread_id: options.ThreadId,
    vault: Annotated[
        Path | None, typer.Option(metavar="DIR", help="By default, the thread's own vault.")
    ] = None,
    yes: options.Yes = False,
    override: Annotated[
        str | None,
        typer.Option(metavar="REASON", help="File a blocked draft. The reason goes in the note."),
    ] = None,
    revision: Annotated[
        str | None, typer.Option(help="File only this revision, as `moot show` named it.")
    ] = None,
) -> None:
    """File a conclusion in the vault: one file, one commit."""
    from moot.channels.terminal_console import TerminalConsole
    from moot.config.panel import Panel
    from moot.deliberation import review
    from moot.store.index import resolve_id
    from moot.store.store import Store
    from moot.vault.filing import file_note, find_note, vault_of

    panel = Panel.from_options()
    store = Store(panel.places)
    thread = store.thread(resolve_id(store.database, thread_id))
    is_filed = thread.state == "filed"
    folder = expand_home(vault or Path(thread.brief.vault or panel.vault)).resolve()
    override = override and _as_text(override)
    found = find_note(panel, thread, folder) if is_filed else None
    if thread.review.filing is None:
        if thread.conclusion:
            _print_decision(TerminalConsole(stderr=True), thread, notices=True)
        review.require_approvable(thread, override)
        if not yes:
            options.confirm(f"File this in {folder}?", otherwise="nothing was filed")
    elif is_filed and not found:
        print(f"It was filed as {thread.review.filing.path}, which is gone.", file=sys.stderr)
        # Unless another is named, it goes back to the vault that it was filed in.
        folder = folder if vault else vault_of(panel, Path(thread.review.filing.path))
        if not yes:
            options.confirm(f"File it again in {folder}?", otherwise="nothing was filed")
    elif not is_filed:
        print(
            f"Finishing the approval that was begun as {thread.review.filing.path}", file=sys.stderr
        )
        if vault and not Path(thread.review.filing.path).is_relative_to(folder):
            print("--vault does not apply to that.", file=sys.stderr)
    try:
        thread = file_note(panel, thread.id, revision or review.revision(thread), folder, override)
        _refreshed(panel.places, thread.id)
    except KeyboardInterrupt:
        print(f"\nInterrupted. To finish, run: moot approve {thread.id}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    assert thread.review.filing is not None
    print(f"Already filed: {found}" if found else f"Filed: {thread.review.filing.path}")
    if thread.review.filing.commit:
        print(f"Committed as {thread.review.filing.commit[:10]}. moot pushes nothing.")
    else:
        print("It is not committed: that folder is not a git repository, or git ignores it.")


def reject(
    thread_id: options.ThreadId,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Kept with the thread.")] = "",
) -> None:
    """Reject a conclusion. Nothing is written to the vault."""
    from moot.config.panel import Panel
    from moot.deliberation.events import Rejected
    from moot.dispatch.dispatcher import Dispatcher
    from moot.store.index import resolve_id

    panel = Panel.from_options()
    dispatcher = Dispatcher(panel)
    rejected = Rejected(at=time.time(), reason=_as_text(reason))
    thread = dispatcher.apply(resolve_id(dispatcher.store.database, thread_id), rejected)
    _refreshed(panel.places, thread.id)
    print(f"Thread {thread.id} is rejected. Nothing was written to the vault.")


def print_thread(
    places: "Places", given_id: str, as_json: bool, posts: bool = False, notices: bool = False
) -> "Thread":
    """`notices` is for a reader who did not watch the thread run."""
    from moot.channels.terminal import print_markdown
    from moot.channels.terminal_console import TerminalConsole
    from moot.client.result import thread_result
    from moot.deliberation.review import revision
    from moot.render import markdown, status
    from moot.store.snapshots import run_directory

    thread, console = _refreshed(places, given_id), TerminalConsole()
    if as_json:
        print(thread_result(places, thread).model_dump_json(indent=2))
        return thread
    for post in thread.in_order if posts else ():
        print_markdown(
            console, markdown.heading_of(thread, post), markdown.with_sources(thread, post)
        )
    _print_decision(console, thread, notices)
    print(f"Report: {run_directory(places, thread) / 'report.html'}")
    if thread.review.filing and thread.state != "filed":
        print(f"Its approval is unfinished. To finish, run: moot approve {thread.id}")
    elif thread.state in ("ready", "blocked"):
        print(f"Revision {revision(thread)}. {status.how_to_approve(thread)}")
    elif thread.review.filing:
        print(f"Filed: {thread.review.filing.path}")
        if not Path(thread.review.filing.path).exists():
            print(f"It is no longer there. To find it or file it again: moot approve {thread.id}")
    return thread


def _print_decision(console: "TerminalConsole", thread: "Thread", notices: bool) -> None:
    from moot.channels.terminal import print_markdown
    from moot.render.announce import decision
    from moot.render.inert import inert
    from moot.render.markdown import bullets
    from moot.text.words import shorten

    if notices and thread.notices:
        print_markdown(console, "Notices", bullets(map(inert, thread.notices)))
    heading = f"{shorten(thread.brief.title, 80)} · {thread.id} · {thread.state}"
    print_markdown(
        console, heading, decision(thread), "green" if thread.state == "ready" else "yellow"
    )


def _refreshed(places: "Places", given_id: str) -> "Thread":
    """The thread, with its run directory up to date if the disk allows."""
    from moot.export.runs import write_run
    from moot.store.database import StoreError
    from moot.store.index import resolve_id
    from moot.store.store import Store

    store = Store(places)
    thread_id = resolve_id(store.database, given_id)
    try:
        return write_run(places, store, thread_id)
    except (OSError, StoreError) as error:
        print(f"The run directory is not up to date. {explain(error)}", file=sys.stderr)
        return store.thread(thread_id)


def _as_text(argument: str) -> str:
    """A shell can pass bytes that are not text, and those cannot be stored."""
    return argument.encode(errors="replace").decode().strip()
