"""`moot notes search` and `moot notes unread`."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.errors import UsageError
from moot.paths import expand_home

if TYPE_CHECKING:
    from moot.grounding.notes.index import NoteHit, NotesIndex

_Folders = Annotated[
    list[Path] | None,
    typer.Option(
        "--notes",
        metavar="DIR",
        help="A folder to search; may be repeated. Default: the vault and notes.folders.",
    ),
]


def search(
    query: Annotated[str, typer.Argument(help="A question, or some keywords.")],
    notes: _Folders = None,
    top: Annotated[int, typer.Option("--top", min=1, help="How many passages to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print the passages as JSON.")] = False,
) -> None:
    """Find the passages in your notes that bear most on a query."""
    from moot.text.words import counted

    # A shell can pass bytes that are not text, and no tokeniser takes those.
    query = query.encode(errors="replace").decode()
    if not query.strip():
        raise UsageError("The query is empty. Give a question or some keywords.")
    with _opened(notes) as (index, folders):
        _warn(_refresh(index, folders))
        hits = index.search(query, folders, top)
        if missed := len(index.unread(folders)):
            files = counted(missed, "file")
            _warn([f"This search missed all or part of {files}. `moot notes unread` says why."])
    if as_json:
        print(json.dumps([_fields(hit) for hit in hits], ensure_ascii=False, indent=2))
    elif hits:
        _print_hits(hits)
    else:
        print("No passage matches.", file=sys.stderr)


def unread(
    notes: _Folders = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the files as JSON.")] = False,
) -> None:
    """List the files in your notes that moot could not read, and why."""
    with _opened(notes) as (index, folders):
        _refresh(index, folders)
        files = index.unread(folders)
    if as_json:
        fields = [{"path": str(file), "reason": reason} for file, reason in files]
        print(json.dumps(fields, ensure_ascii=False, indent=2))
    elif files:
        print("\n".join(f"{file}: {reason}" for file, reason in files))
    else:
        print("Every file was read.", file=sys.stderr)


@contextmanager
def _opened(named: list[Path] | None) -> Iterator[tuple["NotesIndex", list[Path]]]:
    from moot.config.settings import load_settings
    from moot.grounding.notes.index import NotesIndex
    from moot.grounding.ranking.ranker import Ranker
    from moot.paths import Places

    for folder in named or ():
        if not expand_home(folder).is_dir():
            raise UsageError(f"{folder} is not a folder. Give --notes the folder with your notes.")
    places = Places.from_environment()
    config = load_settings(places)
    settings, vault = config.notes, config.vault or places.default_vault
    folders = named or [*([vault] if vault.is_dir() else []), *settings.folders]
    if not folders:
        raise UsageError("There are no notes yet. Name a folder to search with --notes DIR.")
    ranker = Ranker(settings, threads=min(os.cpu_count() or 1, 8))
    with closing(NotesIndex(places.notes_index, settings, ranker)) as index:
        yield index, folders
    _warn(ranker.warnings)


def _refresh(index: "NotesIndex", folders: list[Path]) -> list[str]:
    """With a bar on a terminal, and a line for each tenth of the work elsewhere."""
    from rich.progress import MofNCompleteColumn, Progress

    from moot.channels.terminal_console import TerminalConsole

    console = TerminalConsole(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(" of "))
    bar = Progress(*columns, console=console, transient=True, redirect_stderr=False)
    task = bar.add_task("Indexing notes")
    tenths_shown = -1

    def show(done: float, total: int) -> None:
        nonlocal tenths_shown
        if console.is_terminal:
            bar.update(task, completed=done, total=total)
            bar.start()
        elif (tenths := int(done * 10 / total)) > tenths_shown:
            tenths_shown = tenths
            print(f"Indexing notes: {done} of {total}", file=sys.stderr)

    try:
        return index.refresh(folders, show)
    finally:
        if bar.live.is_started:
            bar.stop()


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def _fields(hit: "NoteHit") -> dict[str, object]:
    return {
        "path": hit.path,
        "heading": hit.excerpt.heading,
        "text": hit.excerpt.text,
        "score": round(hit.score, 4),
        "page": hit.excerpt.page,
        "place": hit.excerpt.place,
        "trail": hit.excerpt.trail,
        "date": hit.date,
        "unread": hit.unread,
        "panel_output_of": hit.panel_output_of,
    }


def _print_hits(hits: list["NoteHit"]) -> None:
    from moot.channels.terminal_console import print_styled

    for hit in hits:
        place = [
            hit.path,
            hit.excerpt.page and f"page {hit.excerpt.page}",
            hit.excerpt.place,
            hit.excerpt.heading,
            hit.unread and f"not wholly read: {' '.join(hit.unread)}",
            hit.panel_output_of and f"earlier panel output of {hit.panel_output_of}",
        ]
        label = " · ".join(part for part in place if part)
        gap = "" if hit is hits[-1] else "\n"
        print_styled(label, "bold", f"  ({hit.score:.2f})\n{hit.excerpt.text}{gap}")
