"""All that a thread has looked up and found. Its seats share this one store."""

import json
from typing import Any, Literal

from moot.evidence.records import Passage, Search, Source
from moot.records import Part, Record


class Action(Record):
    """One thing that a seat, or moot for the plan, asked to have done."""

    id: str
    """Such as `A3`."""
    name: str
    """A key of `moot.actions.ACTIONS`."""
    arguments: str
    """As JSON."""
    summary: str
    """The same in a few words, for the owner."""
    reason: str = ""
    seat: str | None = None
    turn: str = ""
    step: str | None = None
    may_go_out: bool = False
    """Whether it may use the web: its author had seen nothing private, or the owner allowed it."""
    is_private: bool = False
    """Whether its author had seen anything private, or its outcome tells of the notes."""
    status: Literal["due", "asking", "withheld", "done"] = "due"
    """While it is `asking`, its seat waits for the owner."""
    outcome: str = ""
    """One line, which says what a partial result left out."""
    detail: str = ""
    """What else its seat is told, such as a source's headings."""
    handles: tuple[str, ...] = ()
    """Of the passages that it brought, best first."""

    @property
    def input(self) -> dict[str, Any]:
        return dict(json.loads(self.arguments))


class Evidence(Part):
    is_surveyed: bool = False
    """Whether the named sources have been read, and the notes indexed."""
    overview: str = ""
    """What folders and tables there are, for a prompt. It is private."""
    reaches_web: bool = False
    """Whether there is a search service to ask."""
    unread_sources: tuple[str, ...] = ()
    """Added with `/source`, and not yet read."""
    unread_notes: int = 0
    """How many files in the notes folders could not be read."""
    sources: tuple[Source, ...] = ()
    passages: tuple[Passage, ...] = ()
    leads: tuple[str, ...] = ()
    """Handles of the whole question's own passages, best first."""
    searches: tuple[Search, ...] = ()
    links: tuple[str, ...] = ()
    """URLs from search results and fetched pages, which seats may open."""
    actions: tuple[Action, ...] = ()
