"""`moot notes search`."""

import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.errors import UsageError
from moot.paths import expand_home

if TYPE_CHECKING:
    from moot.grounding.notes.index import NoteHit, NotesIndex


def search(
    query: Annotated[str, typer.Argument(help="A question, or some keywords.")],
    notes: Annotated[
        list[Path] | None,
        typer.Option(
            "--notes",
            metavar="DIR",
            help="A folder to search; may be repeated. Default: the vault and notes.folders.",
        ),
    ] = None,
    top: Annotated[int, typer.Option("--top", min=1, help="How many passages to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print the passages as JSON.")] = False,
) -> None:
    """Find the passages in your notes that bear most on a query."""
    from moot.config.settings import load_settings
    from moot.grounding.notes.index import NotesIndex
    from moot.grounding.ranking.ranker import Ranker
    from moot.paths import Places

    if not query.strip():
        raise UsageError("The query is empty. Give a question or some keywords.")
    for folder in notes or ():
        if not expand_home(folder).is_dir():
            raise UsageError(f"{folder} is not a folder. Give --notes the folder with your notes.")
    places = Places.from_environment()
    config = load_settings(places)
    settings, vault = config.notes, config.vault or places.default_vault
    folders = notes or [*([vault] if vault.is_dir() else []), *settings.folders]
    if not folders:
        raise UsageError("There are no notes yet. Name a folder to search with --notes DIR.")

    ranker = Ranker(settings, threads=min(os.cpu_count() or 1, 8))
    index = NotesIndex(places.notes_index, settings, ranker)
    try:
        warnings = _refresh(index, folders)
        hits = index.search(query, folders, top)
    finally:
        index.close()
    for warning in [*warnings, *ranker.warnings]:
        typer.echo(f"Warning: {warning}", err=True)
    if as_json:
        typer.echo(json.dumps([_fields(hit) for hit in hits], ensure_ascii=False, indent=2))
    elif hits:
        typer.echo("\n\n".join(map(_described, hits)))
    else:
        typer.echo("No passage matches.", err=True)


def _refresh(index: "NotesIndex", folders: list[Path]) -> list[str]:
    on_terminal = sys.stderr.isatty()
    tenths_shown = -1

    def show(done: int, total: int) -> None:
        nonlocal tenths_shown
        line = f"Indexing notes: {done} of {total}"
        if on_terminal:
            typer.echo(f"\r{line}", err=True, nl=done == total)
        elif done * 10 // total > tenths_shown:
            tenths_shown = done * 10 // total
            typer.echo(line, err=True)

    return index.refresh(folders, show)


def _fields(hit: "NoteHit") -> dict[str, object]:
    return {
        "path": hit.path,
        "heading": hit.excerpt.heading,
        "text": hit.excerpt.text,
        "score": round(hit.score, 4),
        "page": hit.excerpt.page,
        "panel_output_of": hit.panel_output_of,
    }


def _described(hit: "NoteHit") -> str:
    place = [
        hit.path,
        hit.excerpt.page and f"page {hit.excerpt.page}",
        hit.excerpt.heading,
        hit.panel_output_of and f"earlier panel output of {hit.panel_output_of}",
    ]
    label = " · ".join(part for part in place if part)
    return f"{typer.style(label, bold=True)}  ({hit.score:.2f})\n{hit.excerpt.text}"
