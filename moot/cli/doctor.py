"""`moot doctor`."""

from json import dumps
from typing import Annotated

import typer

from moot.cli import options

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


def doctor(
    json: options.Json = False,
    bench: options.Bench = None,
    model: options.Model = None,
    vault: options.Vault = None,
    notes: options.Notes = None,
    no_web: options.NoWeb = False,
    quick: Annotated[
        bool, typer.Option("--quick", help="Load no model, and send none a request.")
    ] = False,
) -> None:
    """Check config, models, judge, memory, GPU, vault, git, search and Zulip, with remedies."""
    from moot.channels.terminal_console import print_styled
    from moot.setup.doctor import examine

    findings = []
    for finding in examine(lambda: options.panel_from(bench, model, vault, notes, no_web), quick):
        findings.append(finding)
        if not json:
            colour = _COLOURS.get(finding.status, "")
            print_styled(f"{finding.status:<8}", colour, f" {finding.check:<7} {finding.detail}")
    if json:
        typer.echo(dumps([dict(finding) for finding in findings], indent=2, ensure_ascii=False))
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(1)
