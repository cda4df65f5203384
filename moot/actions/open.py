"""Reading a source from its top, at a heading or around a passage."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field

from moot.actions.base import Action, Library, Opened, Result, fitting
from moot.errors import UsageError
from moot.evidence.records import Excerpt
from moot.text.words import shorten

_CONTENTS = 700
"""Characters."""


class Open(Action):
    """Read a source, one part at a time."""

    action: Literal["open"] = "open"
    source: str = Field(
        min_length=1,
        description="A note's path, a URL that you were shown, or a handle such as S3 to read "
        "around that passage.",
    )
    heading: str = Field("", description="To begin there, or empty.")
    part: int = Field(0, description="The part to read, or 0.")

    @property
    def summary(self) -> str:
        place = f" at “{self.heading}”" * bool(self.heading)
        return f"open {self.source}{f', part {self.part}' if self.part > 0 else place}"

    def run(self, library: Library) -> Result:
        opened, size = library.open(self.source), library.room // 3
        parts, left = list[Sequence[Excerpt]](), opened.excerpts
        while left:
            parts.append(fitting(left, size, _length))
            left = left[len(parts[-1]) :]
        title = opened.source.title
        if self.part > len(parts) or not parts:
            raise UsageError(f"{title} has {len(parts)} parts.")
        start = self._start(opened, parts)
        shown = fitting(opened.excerpts[start:], size, _length)
        numbers = [n for n, part in enumerate(parts, 1) if shown[0] in part or shown[-1] in part]
        if len(shown) == len(opened.excerpts):
            return Result(f"All of {title}.", shown)
        where = (
            f"part {numbers[0]}"
            if len(numbers) == 1
            else f"from parts {numbers[0]} and {numbers[1]}"
        )
        return Result(f"{title}, {where} of {len(parts)}.", shown, _contents(parts))

    def _start(self, opened: Opened, parts: Sequence[Sequence[Excerpt]]) -> int:
        excerpts, wanted = opened.excerpts, self.heading.casefold().strip("# ")
        if self.part > 1 or (self.part == 1 and not wanted):
            return sum(map(len, parts[: self.part - 1]))
        if not wanted:
            return max(sum(e.start < (opened.at or 0) for e in excerpts) - 2, 0)
        for is_exact in (True, False):
            for place, excerpt in enumerate(excerpts):
                if wanted in (
                    [excerpt.heading.casefold()] if is_exact else excerpt.trail.casefold()
                ):
                    return place
        raise UsageError(f"{opened.source.title} has no such heading. {_contents(parts)}")


def _length(excerpt: Excerpt) -> int:
    return len(excerpt.text)


def _contents(parts: Sequence[Sequence[Excerpt]]) -> str:
    first: dict[str, int] = {}
    for number, part in enumerate(parts, 1):
        for excerpt in part:
            first.setdefault(excerpt.heading, number)
    headings = "; ".join(f"{shorten(name, 50)} ({n})" for name, n in first.items() if name)
    return headings and f"Its headings, with their parts: {shorten(headings, _CONTENTS)}"
