"""Listing notes."""

from typing import Literal

from moot.actions.base import RESULT, Action, Filter, Library, Result, fitting, share


class _Asked(Action):
    action: Literal["list"] = "list"


class List(Filter, _Asked):
    """List notes by folder, tag and date, each with its first words."""

    @property
    def summary(self) -> str:
        return f"list notes{self.limits}"

    def run(self, library: Library) -> Result:
        notes, room = library.listing(self), library.room // 3
        lines = [f"{note.path} | {note.date} | {note.opening}" for note in notes]
        if sum(map(len, lines)) > room:
            lines = [f"{note.path} | {note.date}" for note in notes]
        shown = fitting(lines, room, len)
        count = share(len(shown), len(notes), "note") + ", oldest first" * (len(shown) > 1)
        text = "\n".join([f"Notes{self.limits}", f"{RESULT} {count}", *shown])
        return Result(f"{count}.", [library.computed("listing", text)])
