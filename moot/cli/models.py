"""`moot models`: list, pull and remove."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli import options
from moot.cli.tables import print_table

if TYPE_CHECKING:
    from collections.abc import Iterable

    from moot.setup.inventory import BenchEntry, Inventory, ModelEntry

app = typer.Typer()


@app.callback(invoke_without_command=True)
def models(context: typer.Context, json: options.Json = False) -> None:
    """List benches and models, with their sizes and whether they are here."""
    if not context.invoked_subcommand:
        list_models(json)


@app.command("list")
def list_models(json: options.Json = False) -> None:
    """The same as `moot models`."""
    listing = _inventory().listing()
    if json:
        print(listing.model_dump_json(indent=2))
        return
    print_table(
        ("Bench", "To download", "Description"),
        (
            (bench.name + " (default)" * bench.default, _to_download(bench), bench.description)
            for bench in listing.benches
        ),
    )
    judges = [b.judge for b in listing.benches if b.judge and (b.default or b.judge.trial)]
    print()
    for judge in dict.fromkeys(judges):
        print(judge, end="\n\n")
    _print_models("Model", listing.models)
    if listing.encoders:
        print()
        _print_models("Ranking and checking", listing.encoders)
    for problem in dict.fromkeys(bench.problem for bench in listing.benches if bench.problem):
        print(problem, file=sys.stderr)


@app.command()
def pull(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME]...",
            help="A bench, a model's name or a hub name. By default, the default bench.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Download a model, or a bench's models with those that rank passages and check claims."""

    from moot.channels.terminal_console import download_progress

    inventory = _inventory()
    wanted: list[str | None] = [*names] if names else [None]
    with download_progress() as report:
        entries = [entry for name in wanted for entry in inventory.pull(name, report)]
    _print_models("Model", dict.fromkeys(entries))


@app.command()
def remove(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="A model, as `moot models` names it.")
    ],
) -> None:
    """Delete a model that moot downloaded. Your own files are never touched."""
    from moot.models.files.progress import gigabytes

    inventory = _inventory()
    for name in names:
        freed = inventory.remove(name, lambda doing, *_: print(doing, file=sys.stderr))
        print(f"Removed {name}, which frees {gigabytes(freed)}.")


def _inventory() -> "Inventory":
    from moot.config.panel import Panel
    from moot.setup.inventory import Inventory

    return Inventory(Panel.from_options())


def _print_models(heading: str, entries: "Iterable[ModelEntry]") -> None:
    print_table(
        (heading, "Size", "Status", "Source"),
        ((m.name, _size(m.size, m.status != "here"), m.status, m.source) for m in entries),
    )


def _to_download(bench: "BenchEntry") -> str:
    from moot.text.words import counted

    if bench.problem:
        return "cannot be seated"
    if not bench.to_download:
        return "nothing"
    size = _size(bench.download_size, is_estimate=True)
    return ", ".join(filter(None, (counted(len(bench.to_download), "model"), size)))


def _size(size: int | None, is_estimate: bool) -> str:
    from moot.models.files.progress import gigabytes

    return "" if size is None else "~" * is_estimate + gigabytes(size)
