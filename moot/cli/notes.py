"""`moot notes`: search, list, query, index and unread."""

import json
import math
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.tables import print_table
from moot.errors import UsageError
from moot.paths import expand_home

if TYPE_CHECKING:
    from moot.grounding.notes.filter import NoteFilter
    from moot.grounding.notes.index import NoteHit, NotesIndex

_Folders = Annotated[
    list[Path] | None,
    typer.Option(
        "--notes",
        metavar="DIR",
        help="A folder to search; may be repeated. Default: the vault and notes.folders.",
    ),
]
_Under = Annotated[
    str, typer.Option("--under", metavar="PATH", help="Only this folder or file of the notes.")
]
_Tag = Annotated[str, typer.Option("--tag", metavar="TAG", help="Only notes with this tag.")]
_Since = Annotated[
    str,
    typer.Option("--since", metavar="DATE", help="Only notes of this day (YYYY-MM-DD) or later."),
]
_Until = Annotated[
    str, typer.Option("--until", metavar="DATE", help="Only notes of this day or earlier.")
]
_MOST_ROWS = 1_000_000
# OCR ends with the command, so each one gives it a little time.
_OCR_SECONDS = 5


def search(
    query: Annotated[str, typer.Argument(help="A question, or some keywords.")],
    notes: _Folders = None,
    top: Annotated[int, typer.Option("--top", min=1, help="How many passages to show.")] = 5,
    under: _Under = "",
    tag: _Tag = "",
    since: _Since = "",
    until: _Until = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the passages as JSON.")] = False,
) -> None:
    """Find the passages in your notes that bear most on a query."""
    # A shell can pass bytes that are not text, and no tokeniser takes those.
    query = query.encode(errors="replace").decode()
    if not query.strip():
        raise UsageError("The query is empty. Give a question or some keywords.")
    where = _filter(under, tag, since, until)
    with _refreshed(notes, "search") as (index, folders):
        hits = index.search(query, folders, top, where)
    if as_json:
        print(json.dumps([_fields(hit) for hit in hits], ensure_ascii=False, indent=2))
    elif hits:
        _print_hits(hits)
    else:
        print("No passage matches.", file=sys.stderr)


def list_notes(
    notes: _Folders = None,
    under: _Under = "",
    tag: _Tag = "",
    since: _Since = "",
    until: _Until = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the notes as JSON.")] = False,
) -> None:
    """List your notes, oldest first."""
    where = _filter(under, tag, since, until)
    with _refreshed(notes, "list") as (index, folders):
        listed = index.listing(folders, where)
    if as_json:
        fields = [{"path": n.path, "title": n.title, "date": str(n.date)} for n in listed]
        print(json.dumps(fields, ensure_ascii=False, indent=2))
    elif listed:
        for note in listed:
            print(f"{note.date}  {note.path}{'  (undated, saved then)' * note.is_undated}")
    else:
        print("No note matches.", file=sys.stderr)


def query(
    sql: Annotated[str, typer.Argument(help='Such as: SELECT * FROM "Finance/bank.csv"')],
    notes: _Folders = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Run one SQL SELECT over the tables in your notes."""
    from moot.grounding.tables import run_query

    with _refreshed(notes, "query") as (index, folders):
        result = run_query(sql, index.tables(folders), _MOST_ROWS)
    _warn(list(result.unreadable))
    if result.total > len(result.rows):
        _warn([f"These are the first {len(result.rows):,} of {result.total:,} rows."])
    if as_json:
        print(json.dumps(result.model_dump(), ensure_ascii=False))
    else:
        cells = (["" if cell is None else str(cell) for cell in row] for row in result.rows)
        print_table(result.columns, cells)


def index_notes(notes: _Folders = None) -> None:
    """Bring the index up to date, and wait until OCR has read every scan and photo."""
    with _opened(notes) as (index, folders):
        _warn(_refresh(index, folders, ocr_seconds=math.inf))
        missed = len(index.unread(folders))
    rest = f" Files missed wholly or in part: {missed}. `moot notes unread` says why."
    print(f"The notes are indexed.{rest * bool(missed)}", file=sys.stderr)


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


def _filter(under: str, tag: str, since: str, until: str) -> "NoteFilter":
    from moot.grounding.notes.filter import NoteFilter

    try:
        first, last = (date.fromisoformat(day) if day else None for day in (since, until))
    except ValueError as error:
        raise UsageError("Give --since and --until a day, written as in 2026-12-31.") from error
    if first and last and first > last:
        raise UsageError("--since is later than --until, so no note could match.")
    return NoteFilter(under=under, tag=tag, since=first, until=last)


@contextmanager
def _refreshed(named: list[Path] | None, work: str) -> Iterator[tuple["NotesIndex", list[Path]]]:
    from moot.text.words import counted

    with _opened(named) as (index, folders):
        _warn(_refresh(index, folders))
        if missed := len(index.unread(folders)):
            files = counted(missed, "file")
            _warn([f"This {work} missed all or part of {files}. `moot notes unread` says why."])
        yield index, folders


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


def _refresh(
    index: "NotesIndex", folders: list[Path], ocr_seconds: float = _OCR_SECONDS
) -> list[str]:
    """With a bar on a terminal, and a line for each tenth of the work elsewhere."""
    from rich.progress import MofNCompleteColumn, Progress

    from moot.channels.terminal_console import TerminalConsole

    console = TerminalConsole(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn(" of "))
    bar = Progress(*columns, console=console, transient=True, redirect_stderr=False)
    task = bar.add_task("Indexing notes")
    tenths_shown: dict[str, int] = {}

    def show(work: str, done: float, total: int) -> None:
        if console.is_terminal:
            bar.update(task, completed=done, total=total, description=work)
            bar.start()
        elif (tenths := int(done * 10 / total)) > tenths_shown.get(work, -1):
            tenths_shown[work] = tenths
            print(f"{work}: {done} of {total}", file=sys.stderr)

    try:
        steps = (partial(show, "Indexing notes"), partial(show, "Reading scans by OCR"))
        return index.refresh(folders, *steps, ocr_seconds)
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
