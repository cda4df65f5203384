"""Choosing notes by folder, tag and date."""

from collections.abc import Callable
from datetime import date
from pathlib import Path

from moot.deliberation.scope import Scope
from moot.evidence.records import Source
from moot.grounding.notes.exclusions import folded
from moot.grounding.notes.note import has_tag
from moot.grounding.notes.storage import Card
from moot.records import Record


class NoteFilter(Record):
    under: str = ""
    """A folder or a file, relative to a notes folder."""
    tag: str = ""
    since: date | None = None
    until: date | None = None
    """Both days are included."""

    def test(self) -> Callable[[Path, Card], bool]:
        """Whether it lets through a note of some notes folder."""
        parts = folded(self.under).replace("\\", "/").split("/")
        under = "".join(f"/{part.strip()}" for part in parts if part.strip() not in ("", "."))

        def admits(folder: Path, card: Card) -> bool:
            if not (self.since or date.min) <= card.date <= (self.until or date.max):
                return False
            paths = (folded(f"{root}/{card.path}") for root in ("", folder))
            return (not self.tag or has_tag(card.tags, self.tag)) and any(
                f"{path}/".startswith(f"{under}/") or path.rpartition(".")[0] == under
                for path in paths
            )

        return admits

    def admits_source(self, source: Source) -> bool:
        """A page or a named file is in no folder and has no tag. One with no date is kept."""
        days = Scope(since=self.since, until=self.until)
        return not (self.under or self.tag) and days.admits_day(source.date)


EVERY_NOTE = NoteFilter()
