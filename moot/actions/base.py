"""What every action is, and all that it can reach."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, Field

from moot.evidence.records import Excerpt, Source

RESULT = "Result:"
"""In a computed passage, what follows this is moot's own work. What goes before it was given."""

_Item = TypeVar("_Item")


class WithheldError(Exception):
    """The action needs the web, and has no leave to use it."""


class Filter(BaseModel):
    under: str = Field("", description="A folder of the notes, or empty.")
    tag: str = Field("", description="A tag, or empty.")
    since: str = Field("", description="YYYY-MM-DD, or empty.")
    until: str = Field("", description="YYYY-MM-DD, or empty.")

    @property
    def limits(self) -> str:
        given = ((name, getattr(self, name)) for name in Filter.model_fields)
        return "".join(f", {name} {value}" for name, value in given if value)

    def excuse(self, library: "Library") -> str:
        """For an empty result, which says nothing of the notes if none was looked at."""
        return " No note is within those limits." * bool(self.limits and not library.listing(self))


class Opened(NamedTuple):
    source: Source
    excerpts: Sequence[Excerpt]
    """All of it, in order."""
    at: int | None = None
    """The offset of the passage by which it was named."""

    @property
    def caveat(self) -> str:
        unread = " ".join(self.source.unread)
        return unread and f" It was not wholly read: {unread}"


class Listed(NamedTuple):
    path: str
    date: str
    opening: str


class Rows(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    total: int
    tables: Sequence[tuple[str, int]]
    """The name and size of each that was read."""
    unreadable: Sequence[str]


class Library(Protocol):
    """A thread's notes, named sources and web. A mistake in the arguments raises MootError."""

    room: int
    """Characters: about the most that a seat should be handed at once."""
    owner_words: Sequence[str]

    def search_notes(self, query: str, within: Filter) -> list[Excerpt]: ...

    def search_web(self, query: str, within: Filter) -> tuple[list[Excerpt], Sequence[str]]:
        """Only its dates apply. With the addresses of results that were not read."""

    def open(self, name: str) -> Opened:
        """By a passage's handle, a path or a URL."""

    def find(self, words: str, within: Filter) -> list[Excerpt]: ...

    def find_in(self, source: Source, words: str) -> list[Excerpt]: ...

    def listing(self, within: Filter) -> list[Listed]: ...

    def query(self, sql: str) -> Rows: ...

    def passage(self, handle: str) -> tuple[Source, Excerpt]: ...

    def computed(self, kind: str, text: str) -> Excerpt:
        """Keep a result as evidence."""


class Result(NamedTuple):
    outcome: str
    """One line for the seat and the owner. It says how much a partial result left out."""
    excerpts: Sequence[Excerpt] = ()
    detail: str = ""
    """For the seat alone."""


class Choice(BaseModel):
    """A subclass's docstring and field descriptions are what a model reads."""

    action: str
    reason: str = Field("", description="Why, in a few words.")

    @property
    @abstractmethod
    def summary(self) -> str:
        """For the owner, such as `search the notes for “rent”`."""


class Action(Choice):
    @abstractmethod
    def run(self, library: Library) -> Result: ...


def fitting(items: Sequence[_Item], room: int, size: Callable[[_Item], int]) -> Sequence[_Item]:
    """The first few, and at least one."""
    for count, item in enumerate(items):
        if (room := room - size(item)) < 0 and count:
            return items[:count]
    return items


def share(shown: int, total: int, noun: str) -> str:
    """Such as `12 of 24 notes`, or `12 notes` if that is all of them."""
    return f"{f'{shown} of ' * (shown < total)}{total} {noun}{'s' * (total != 1)}"
