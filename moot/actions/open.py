"""Reading a source from its top, at a heading or around a passage."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

from pydantic import Field

from moot.actions.base import Action, Library, Opened, Result, fitting, share
from moot.errors import UsageError
from moot.evidence.records import Excerpt
from moot.text.urls import is_url
from moot.text.words import counted, shorten

_CONTENTS = _LINKS = 700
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
        return f"open {self.source}{f', part {self.part}' if self._goes_by_part else place}"

    @property
    def _goes_by_part(self) -> bool:
        """A model that must fill in every field gives part 1 with its heading."""
        return self.part > 1 or (self.part == 1 and not self.heading)

    def run(self, library: Library) -> Result:
        opened, size = library.open(self.source), library.room // 3
        parts, left = list[Sequence[Excerpt]](), opened.excerpts
        while left:
            parts.append(fitting(left, size, _length))
            left = left[len(parts[-1]) :]
        title, caveat = opened.source.title, opened.caveat
        if self.part > len(parts) or not parts:
            raise UsageError(f"{title} has {counted(len(parts), 'part')}.")
        start = self._start(opened, parts)
        if len(parts) == 1:
            whole = f"{title}.{caveat}" if caveat else f"All of {title}."
            return Result(whole, parts[0], _links(opened, parts[0]))
        shown = fitting(opened.excerpts[start:], size, _length)
        numbers = [n for n, part in enumerate(parts, 1) if shown[0] in part or shown[-1] in part]
        where = f"{'part' if len(numbers) == 1 else 'parts'} {' and '.join(map(str, numbers))}"
        where = where if shown in parts else f"some of {where}"
        detail = f"{_contents(parts)} {_links(opened, shown)}".strip()
        return Result(f"{title}, {where} of {len(parts)}.{caveat}", shown, detail)

    def _start(self, opened: Opened, parts: Sequence[Sequence[Excerpt]]) -> int:
        excerpts, wanted = opened.excerpts, self.heading.casefold().strip("# ")
        if self._goes_by_part:
            return sum(map(len, parts[: self.part - 1]))
        if not wanted:
            return max(sum(e.start < (opened.at or 0) for e in excerpts) - 2, 0)
        exact = (n for n, excerpt in enumerate(excerpts) if wanted == excerpt.heading.casefold())
        loose = (n for n, excerpt in enumerate(excerpts) if wanted in excerpt.trail.casefold())
        if (place := next(chain(exact, loose), None)) is not None:
            return place
        raise UsageError(f"{opened.source.title} has no such heading. {_contents(parts)}")


def _length(excerpt: Excerpt) -> int:
    return len(excerpt.text)


def _links(opened: Opened, shown: Sequence[Excerpt]) -> str:
    """A passage's text lacks their addresses. Those in a note are never fetched."""
    links = list(dict.fromkeys(filter(is_url, (link for e in shown for link in e.links))))
    if not (links and opened.source.kind == "web"):
        return ""
    offered = fitting(links, _LINKS, len)
    return f"{share(len(offered), len(links), 'link')} that you can open: {' '.join(offered)}"


def _contents(parts: Sequence[Sequence[Excerpt]]) -> str:
    first: dict[str, int] = {}
    for number, part in enumerate(parts, 1):
        for excerpt in part:
            first.setdefault(excerpt.heading, number)
    headings = "; ".join(f"{shorten(name, 50)} ({n})" for name, n in first.items() if name)
    return headings and f"Its headings, with their parts: {shorten(headings, _CONTENTS)}"
