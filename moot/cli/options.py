"""Arguments that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.errors import UsageError

if TYPE_CHECKING:
    from moot.config.panel import Panel

_PANEL = "Panel options"

ThreadId = Annotated[
    str, typer.Argument(metavar="ID", help="A thread's id, any unique prefix of it, or `latest`.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
AllowHost = Annotated[
    list[str] | None,
    typer.Option(metavar="HOST", help="Contact this host even if it is private. Repeatable."),
]
Sources = Annotated[
    list[str] | None,
    typer.Option(metavar="URL_OR_FILE", help="A page or file to read. Repeatable."),
]
Since = Annotated[
    str | None,
    typer.Option(
        metavar="DATE",
        help="Leave out pages dated before this: 2024, 2024-03, 2024-03-05, or 30d, 6w, 3m, 2y.",
    ),
]
Until = Annotated[
    str | None, typer.Option(metavar="DATE", help="Leave out pages dated after this.")
]
Sites = Annotated[
    list[str] | None,
    typer.Option("--site", metavar="SITE", help="Keep to a site, such as gov.uk. Repeatable."),
]
AvoidSites = Annotated[
    list[str] | None,
    typer.Option("--avoid-site", metavar="SITE", help="Take no result from it. Repeatable."),
]
Bench = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="The bench; `moot models` lists them.", rich_help_panel=_PANEL
    ),
]
Model = Annotated[
    str | None,
    typer.Option(
        metavar="REF",
        help="Put every seat on one model: a GGUF path, a hub name or a server's address.",
        rich_help_panel=_PANEL,
    ),
]
JudgingModel = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="REF",
        help="Let this model judge, if it beats the encoder in the trial: a GGUF path, a hub name "
        "or a server's address.",
    ),
]
Vault = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Where approved notes go. It is searched too.", rich_help_panel=_PANEL
    ),
]
Notes = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="DIR", help="A read-only folder of notes. Repeatable.", rich_help_panel=_PANEL
    ),
]
NoWeb = Annotated[
    bool,
    typer.Option("--no-web", help="Contact only hosts that you name.", rich_help_panel=_PANEL),
]


def confirm(question: str, otherwise: str) -> None:
    """Returns only on a yes."""
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if not (answer := sys.stdin.readline()):
        raise UsageError(f"\nNo answer came, so {otherwise}. In a script, add --yes.")
    if answer.strip().lower() not in ("y", "yes"):
        print(f"{otherwise.capitalize()}.", file=sys.stderr)
        raise typer.Exit(1)


def panel_from(
    bench: str | None, model: str | None, vault: Path | None, notes: list[Path] | None, no_web: bool
) -> "Panel":
    from moot.config.panel import Panel

    return Panel.from_options(bench, model, vault, tuple(notes or ()), web=not no_web)
