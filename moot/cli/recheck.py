"""`moot recheck`: whether the sources of filed notes still say what they quote."""

from collections import Counter
from itertools import groupby
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.errors import BlockedError, UsageError

if TYPE_CHECKING:
    from moot.auditing.recheck import RecheckedClaim

_INDENT = " " * 13


def recheck(
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID]...", help="Filed threads. By default, all.", show_default=False
        ),
    ] = None,
    vault: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only the notes in this vault.")
    ] = None,
    allow_host: options.AllowHost = None,
    model: options.JudgingModel = None,
    no_web: options.NoWeb = False,
    json: options.Json = False,
) -> None:
    """Read the sources of filed notes again. Exits with 3 if a claim has lost its support."""
    from moot.auditing.filed_claims import filed_notes
    from moot.auditing.judges import appointed
    from moot.auditing.recheck import recheck_notes
    from moot.channels.terminal_console import download_progress, spinner
    from moot.grounding.web.fetch import Reach
    from moot.store.store import Store

    panel = options.panel_from(None, model, vault, None, no_web)
    if vault and not panel.vault.is_dir():
        raise UsageError(f"The vault {vault} is not a folder.")
    notes = filed_notes(Store(panel.places), ids or (), panel.vault, only_there=vault is not None)
    reach = Reach(web=panel.web, named_hosts=tuple(allow_host or ()))
    with (
        download_progress() as report,
        appointed(panel, report) as judge,
        spinner("Reading the sources again"),
    ):
        rows = list(recheck_notes(notes, panel.settings, reach, judge))
    if json:
        typer.echo(dumps([row.model_dump() for row in rows], indent=2, ensure_ascii=False))
    else:
        _print(rows, len(notes))
    if any(row.judge for row in rows):
        typer.echo(judge.notice, err=True)
    if any(row.is_lost for row in rows):
        raise typer.Exit(BlockedError.exit_status)


def _print(rows: "list[RecheckedClaim]", notes: int) -> None:
    from moot.text.words import counted, shorten

    for (note, thread), claims in groupby(rows, lambda row: (row.note, row.thread)):
        typer.echo(f"{note} (thread {thread})")
        for row in claims:
            typer.echo(f"{row.verdict:<13}{row.claim}")
            words = {"was": row.was, "now": row.now} if row.verdict != "holds" else {}
            quotes = (f"{when}: “{shorten(said, 400)}”" for when, said in words.items() if said)
            for line in filter(None, [row.reason, *quotes]):
                typer.echo(f"{_INDENT}{line}")
        typer.echo()
    tally = "".join(
        f", {n} {verdict}" for verdict, n in Counter(r.verdict for r in rows).most_common()
    )
    typer.echo(f"{counted(notes, 'filed note')}, {counted(len(rows), 'cited claim')}{tally}.")
