"""What every search service takes and gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from moot.deliberation.scope import Scope
from moot.grounding.documents.reading import Document
from moot.grounding.web.reach import Reach
from moot.grounding.web.transport import Deadline


@dataclass(frozen=True)
class Query:
    terms: tuple[str, ...]
    """Plain words, without any service's operators."""
    language: str
    limit: int
    reach: Reach
    """For reading the results."""
    held: frozenset[str] = frozenset()
    """The `same_page_key` of each page that the thread has, and that is not fetched again."""
    scope: Scope = field(default_factory=Scope)
    """A service passes on what it can of this. Its results are held to it in any case."""

    @property
    def text(self) -> str:
        return " ".join(self.terms)

    @property
    def text_with_sites(self) -> str:
        """As general engines take it. Which sites the owner avoids is not told to them."""
        sites = " OR ".join(f"site:{site}" for site in self.scope.sites)
        return f"{self.text} ({sites})" if " " in sites else f"{self.text} {sites}".strip()


@dataclass(frozen=True)
class Hit:
    url: str
    read: Callable[[], Document] | None = None
    """None where there is no text to be had. It may raise `MootError` or `ServiceError`."""
    date: str | None = None
    """As YYYY-MM-DD, if the service knows."""

    @classmethod
    def of(cls, document: Document) -> "Hit":
        return cls(document.locator, lambda: document, document.date)


class ServiceError(Exception):
    """The service failed, which is not the same as finding nothing. The message is a clause."""


class Service(Protocol):
    name: str

    def pages(self, query: Query, deadline: Deadline) -> Iterator[list[Hit]]:
        """The results, best first, for as long as there are more. Raises `ServiceError`.

        A page is asked for only when it is wanted.
        """
        ...
