"""`moot ask`, `resume` and `chat`: the commands that run threads in the terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.errors import INTERRUPTED, MootError, UsageError

if TYPE_CHECKING:
    from moot.channels.terminal import Terminal
    from moot.client.session import Session


class Format(StrEnum):
    answer = "answer"
    memo = "memo"
    report = "report"


def ask(
    question: Annotated[str, typer.Argument(help="What you want to know.")],
    title: Annotated[str | None, typer.Option(help="The note's title.")] = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", help="1 to 3; 2 by default.")] = None,
    source: options.Sources = None,
    since: options.Since = None,
    until: options.Until = None,
    site: options.Sites = None,
    avoid_site: options.AvoidSites = None,
    context: Annotated[
        bool | None,
        typer.Option(
            "--context/--nocontext",
            help="Give or withhold facts about this machine. By default the question decides.",
        ),
    ] = None,
    validate: Annotated[
        bool, typer.Option("--validate", help="Block unless the critic passes every requirement.")
    ] = False,
    format: Annotated[
        Format | None, typer.Option(help="A plain answer, a decision memo or a long report.")
    ] = None,
    follow: Annotated[
        str | None, typer.Option(metavar="ID", help="Build on this concluded thread.")
    ] = None,
    hold: Annotated[
        bool, typer.Option("--hold", help="Take chat commands, and wait for /conclude.")
    ] = False,
    json: options.Json = False,
    bench: options.Bench = None,
    model: options.Model = None,
    vault: options.Vault = None,
    notes: options.Notes = None,
    no_web: options.NoWeb = False,
) -> None:
    """Put a question to the panel."""
    from moot.text.language import preload_language_model

    preload_language_model()

    from moot.channels.terminal_console import download_progress
    from moot.client.session import Session
    from moot.config.panel import Ask

    request = Ask(
        question=question.encode(errors="replace").decode(),
        title=title and title.encode(errors="replace").decode(),
        rounds=rounds,
        sources=tuple(source or ()),
        context=context,
        validate_requirements=validate,
        format=format.value if format else None,
        hold=hold,
        follow=follow,
        since=since,
        until=until,
        sites=tuple(site or ()),
        avoid_sites=tuple(avoid_site or ()),
    )
    with Session(options.panel_from(bench, model, vault, notes, no_web)) as session:
        with download_progress() as report:
            thread = session.open(request, report)
        _see_through(session, thread.id, hold, json)


def resume(
    thread_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="By default, the newest unfinished thread.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Carry an interrupted or failed thread on, and redo turns that a failure cost it."""
    from moot.client.session import Session
    from moot.config.panel import Panel
    from moot.deliberation.states import WORKING
    from moot.store.index import read_summaries, resolve_id

    with Session(Panel.from_options()) as session:
        database = session.store.database
        if thread_id is None:
            rows = database.read(read_summaries)
            unfinished = (row["id"] for row in rows if row["state"] in (*WORKING, "failed"))
            thread_id = next(unfinished, "latest")
        thread = session.resume(resolve_id(database, thread_id))
        print(
            f"Thread {thread.id} is {thread.state}, with {len(thread.posts)} posts.",
            file=sys.stderr,
        )
        _see_through(session, thread.id, thread.brief.hold, json)


def chat(
    bench: options.Bench = None,
    model: options.Model = None,
    vault: options.Vault = None,
    notes: options.Notes = None,
    no_web: options.NoWeb = False,
) -> None:
    """Chat commands on standard input, for the newest thread."""
    from moot.channels.terminal import Terminal
    from moot.channels.terminal_console import TerminalConsole
    from moot.client.session import Session
    from moot.store.index import resolve_id

    with Session(options.panel_from(bench, model, vault, notes, no_web)) as session:
        try:
            newest = session.store.thread(resolve_id(session.store.database, "latest"))
        except UsageError:
            terminal = Terminal(session, TerminalConsole(), None)
            print("Start with /research and your question, or type /help.", file=sys.stderr)
        else:
            session.watch(newest.id)
            terminal = Terminal(session, TerminalConsole(), newest.id)
            print(
                f"Thread {newest.id} is {newest.state}. /help lists the commands.", file=sys.stderr
            )
        terminal.listen()
        with _resumable(terminal):
            terminal.follow(until_review=False)
        if terminal.thread_id:
            session.result(terminal.thread_id)


def _see_through(session: "Session", thread_id: str, listen: bool, as_json: bool) -> None:
    from moot.channels.terminal import Terminal
    from moot.channels.terminal_console import TerminalConsole
    from moot.cli.review import print_thread

    terminal = Terminal(session, TerminalConsole(stderr=True), thread_id)
    if listen:
        terminal.listen()
    with _resumable(terminal):
        terminal.follow(until_review=True)
    session.stop_hosting()
    thread = print_thread(session.panel.places, thread_id, as_json)
    if thread.state in ("discussing", "held"):
        print(f"The thread waits for you. Carry on with: moot resume {thread.id}", file=sys.stderr)
    raise typer.Exit({"blocked": 3, "failed": 1, "cancelled": 1}.get(thread.state, 0))


@contextmanager
def _resumable(terminal: "Terminal") -> Iterator[None]:
    def hint() -> str:
        if terminal.thread_id is None:
            return ""
        return f" No finished turn is lost. Carry on with: moot resume {terminal.thread_id}"

    try:
        yield
    except KeyboardInterrupt:
        print(f"\nStopped.{hint()}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    except MootError as error:
        raise MootError(f"{error}{hint()}") from error
