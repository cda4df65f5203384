"""What notes and tables some folders hold, kept in memory until the index changes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from babel import Locale

from moot.grounding.notes.filter import NoteFilter
from moot.grounding.notes.storage import Card, IndexTransaction
from moot.grounding.tables.columns import Column, Value, read_columns
from moot.grounding.tables.named import NamedTable, outlined
from moot.text.words import counted, shorten

_MOST_PROPERTIES, _MOST_LANGUAGES = 200, 4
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
        cards: dict[str, list[Card]] = defaultdict(list)
        for _, _, card in self.notes:
            folder = card.path
            while folder := folder.rpartition("/")[0]:
                cards[folder].append(card)
        by_rank = sorted(cards, key=lambda folder: (folder.count("/"), -len(cards[folder]), folder))
        lines = [f"{folder}: {_span(cards[folder])}" for folder in by_rank]
        shown = sorted(_within(lines, _CHARACTERS_FOR_FOLDERS), key=lambda line: line.split(":"))
        if len(shown) < len(lines):
            shown.append(f"{counted(len(lines) - len(shown), 'more folder')} not shown.")
        # `#12` is a number, not a tag.
        tags = Counter(tag for note in self.notes for tag in note.card.tags if not tag.isdigit())
        entries = [f"{shorten(tag, 60)} ({count})" for tag, count in tags.most_common()]
        if named := list(_within(entries, _CHARACTERS_FOR_TAGS)):
            more = f", and {len(tags) - len(named)} more" if len(named) < len(tags) else ""
            shown.append(f"Tags: {', '.join(named)}{more}.")
        everything = [note.card for note in self.notes]
        return "\n".join([f"In all: {_span(everything)}", *_languages(everything), *shown])

    @cached_property
    def table_of_notes(self) -> NamedTable:
        cards = [note.card for note in self.notes]
        undated = sum(card.is_undated for card in cards)
        caveat = f"for {counted(undated, 'undated note')}, it is the day that the file was saved"
        dates = Column(name="date", kind="date", caveats=(caveat,) * bool(undated))
        typed: list[tuple[Column, Sequence[Value]]] = [
            (Column(name="path"), [card.path for card in cards]),
            (Column(name="folder"), [card.path.rpartition("/")[0] for card in cards]),
            (Column(name="title"), [card.title for card in cards]),
            (dates, [card.date.isoformat() for card in cards]),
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


def _span(cards: Sequence[Card]) -> str:
    """They are in order."""
    dates = [str(card.date) for card in cards if not card.is_undated]
    span = " to ".join(dict.fromkeys([*dates[:1], *dates[-1:]])) or "undated"
    return f"{counted(len(cards), 'note')}, {span}"


def _languages(cards: Sequence[Card]) -> list[str]:
    names, counts = Locale("en").languages, Counter(card.language for card in cards)
    listed = (f"{names.get(code, code)} ({n})" for code, n in counts.most_common(_MOST_LANGUAGES))
    advice = f"Languages: {', '.join(listed)}. To miss nothing, search in each."
    return [advice] * (list(counts) != ["en"])


def _within(lines: Sequence[str], characters: int) -> Iterator[str]:
    for line in lines:
        if (characters := characters - len(line) - 2) < 0:
            return
        yield line
