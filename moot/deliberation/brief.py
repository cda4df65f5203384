"""What the owner asked for."""

from typing import Literal

from moot.deliberation.scope import Scope
from moot.records import Record

Format = Literal["answer", "memo", "report"]

UNTITLED_LENGTH = 80
"""A thread with no title of its own goes by this much of its question."""
_OWN_SERVICES = {"Kiwix": "your Kiwix", "SearXNG": "your SearXNG and the engines that it asks"}


class Parent(Record):
    """The thread that a follow-up builds on, as it stood when that was asked."""

    id: str
    title: str
    asked: str
    """In the owner's words."""
    question: str
    """In words that need no earlier thread."""
    conclusion: tuple[str, ...]
    """Its claims and its code, less what the owner rejected."""
    rejected: tuple[str, ...] = ()
    """Those, each with the owner's reason."""
    is_private: bool = False
    """Whether it read the owner's notes or files, whose words its conclusion may hold."""


class Brief(Record):
    """What the owner asked for. Paths are absolute."""

    title: str
    question: str
    language: str = "en"
    rounds: int = 2
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    vault: str = ""
    context: bool | None = None
    web: bool = True
    validate_requirements: bool = False
    format: Format = "answer"
    channel: str = "terminal"
    hold: bool = False
    """Whether an owner is there to steer: to end the hold, and to answer a seat's question."""
    trusts_queries: bool = False
    """Whether a seat that has seen private text may use the web without leave."""
    hold_seconds: float = 2 * 24 * 3600
    answer_seconds: float = 3600
    parent: Parent | None = None
    scope: Scope = Scope()
    services: tuple[str, ...] | None = None
    """The search services that the owner is told of. None if nothing was said of them."""

    @property
    def search_notices(self) -> list[str]:
        """Said before the first query."""
        names = [_OWN_SERVICES.get(name, name) for name in self.services or ()]
        seen_by = f"The question and the panel's searches may go to: {', '.join(names)}."
        return [seen_by] * bool(names) + [self.scope.notice] * bool(self.scope.notice)
