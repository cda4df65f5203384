"""What notes and tables some folders hold, kept in memory until the index changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from moot.grounding.notes.filter import NoteFilter
from moot.grounding.notes.storage import Card, IndexTransaction
from moot.grounding.tables.columns import Column, Value, read_columns
from moot.grounding.tables.named import NamedTable, outlined
from moot.text.words import counted, shorten

_MOST_PROPERTIES = 200
_CHARACTERS_FOR_FOLDERS, _CHARACTERS_FOR_TAGS = 1100, 300


class Filed(NamedTuple):
    folder: Path
    key: bytes
    card: Card


class Catalog:
    def __init__(self, transaction: IndexTransaction, roots: list[Path], recipe: str) -> None:
        self.roots, self.revision = roots, transaction.revision()
        by_file: dict[str, Filed] = {}
        for root in roots:
            for key, card in transaction.cards(root):
                # Where one folder lies inside another, a note is stored once for each.
                if card.recipe == recipe:
                    by_file.setdefault(f"{root}/{card.path}", Filed(root, key, card))
        self.notes = sorted(by_file.values(), key=lambda note: (note.card.date, note.card.path))

    def matching(self, where: NoteFilter) -> list[Filed]:
        admits = where.test()
        return [note for note in self.notes if admits(note.folder, note.card)]

    def overview(self) -> str:
        if not self.notes:
            return "There are no notes."
        dates: dict[str, list[date]] = defaultdict(list)
        for _, _, card in self.notes:
            folder = card.path
            while folder := folder.rpartition("/")[0]:
                dates[folder].append(card.date)
        by_rank = sorted(dates, key=lambda folder: (folder.count("/"), -len(dates[folder]), folder))
        lines = [f"{folder}: {_span(dates[folder])}" for folder in by_rank]
        shown = sorted(_within(lines, _CHARACTERS_FOR_FOLDERS), key=lambda line: line.split(":"))
        if len(shown) < len(lines):
            shown.append(f"{counted(len(lines) - len(shown), 'more folder')} not shown.")
        # `#12` is a number, not a tag.
        tags = Counter(tag for note in self.notes for tag in note.card.tags if not tag.isdigit())
        entries = [f"{shorten(tag, 60)} ({count})" for tag, count in tags.most_common()]
        if named := list(_within(entries, _CHARACTERS_FOR_TAGS)):
            more = f", and {len(tags) - len(named)} more" if len(named) < len(tags) else ""
            shown.append(f"Tags: {', '.join(named)}{more}.")
        return "\n".join([f"In all: {_span([note.card.date for note in self.notes])}", *shown])

    @cached_property
    def table_of_notes(self) -> NamedTable:
        cards = [note.card for note in self.notes]
        typed: list[tuple[Column, Sequence[Value]]] = [
            (Column(name="path"), [card.path for card in cards]),
            (Column(name="folder"), [card.path.rpartition("/")[0] for card in cards]),
            (Column(name="title"), [card.title for card in cards]),
            (Column(name="date", kind="date"), [card.date.isoformat() for card in cards]),
            (Column(name="tags"), [", ".join(card.tags) or None for card in cards]),
        ]
        fields = [dict(card.fields) for card in cards]
        uses = Counter(
            name for note in fields for name in note if name not in ("title", "date", "tags")
        )
        names = [name for name, _ in uses.most_common(_MOST_PROPERTIES)]
        typed += read_columns(names, [[note.get(name, "") for note in fields] for name in names])
        outline, rows = outlined(typed)
        return NamedTable("notes", outline, partial(str, rows))


def _span(dates: Sequence[date]) -> str:
    """They are in order."""
    last = f" to {dates[-1]}" if dates[-1] != dates[0] else ""
    return f"{counted(len(dates), 'note')}, {dates[0]}{last}"


def _within(lines: Sequence[str], characters: int) -> Iterator[str]:
    for line in lines:
        if (characters := characters - len(line) - 2) < 0:
            return
        yield line
