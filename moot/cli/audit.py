"""`moot audit`: whether a text's sources support its sentences."""

from collections import Counter
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.errors import BlockedError

if TYPE_CHECKING:
    from moot.auditing.audit import Audit

_INDENT = " " * 13


def audit(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A text that cites by link, footnote or number.")
    ],
    allow_host: options.AllowHost = None,
    model: options.JudgingModel = None,
    no_web: options.NoWeb = False,
    json: options.Json = False,
) -> None:
    """Check a text against its sources. Exits with 3 if a sentence or a source does not hold."""
    from moot.auditing.audit import audit_file
    from moot.channels.terminal_console import download_progress, spinner
    from moot.grounding.web.fetch import Reach

    panel = options.panel_from(None, model, None, None, no_web)
    reach = Reach(web=panel.web, named_hosts=tuple(allow_host or ()))
    with download_progress() as report, spinner("Reading the text") as say:
        found = audit_file(file, panel, reach, report, say)
    if json:
        typer.echo(dumps([s.model_dump() for s in found.sentences], indent=2, ensure_ascii=False))
    else:
        _print(found)
    if any("private address" in sentence.reason for sentence in found.sentences):
        typer.echo("To read a private host, name it with --allow-host.", err=True)
    typer.echo(found.notice, err=True)
    typer.echo(f"Report: {found.report}", err=True)
    if not found.holds:
        raise typer.Exit(BlockedError.exit_status)


def _print(found: "Audit") -> None:
    from moot.text.words import counted, shorten

    for row in found.sentences:
        typer.echo(f"{row.verdict:<13}{row.sentence}")
        quotes = (f"“{shorten(quote, 300)}”" for quote in row.quotes)
        notes = [f"Caution: {c}" for c in row.cautions if c.rstrip(".") not in row.reason]
        notes += [f"Derived: {working}" for working in row.derived]
        for line in filter(None, [row.reason, *quotes, *notes]):
            typer.echo(f"{_INDENT}{line}")
    verdicts = Counter(row.verdict for row in found.sentences)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common())
    typer.echo(f"\n{counted(len(found.sentences), 'sentence')}: {tally}.")
    for address in found.missing:
        typer.echo(f"This source does not exist: {address}")
