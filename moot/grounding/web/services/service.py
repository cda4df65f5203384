"""What every search service takes and gives."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Protocol

from moot.deliberation.scope import Scope
from moot.grounding.documents.reading import Document
from moot.grounding.web.memory import Pages
from moot.grounding.web.services.pace import SearchTime, ServiceError
from moot.grounding.web.wording import Wording

__all__ = ["Hit", "Query", "SearchTime", "Service", "ServiceError"]


@dataclass(frozen=True)
class Query:
    wording: Wording
    language: str
    limit: int
    pages: Pages
    """For reading the results."""
    held: frozenset[str] = frozenset()
    """The `same_page_key` of each page that the thread has, and that is not fetched again."""
    scope: Scope = field(default_factory=Scope)
    """A service passes on what it can of this. Its results are held to it in any case."""

    @property
    def text_with_sites(self) -> str:
        """As general engines take it. Which sites the owner avoids is not told to them."""
        text, kept_to = self.wording.text, () if self.wording.sites() else self.scope.sites
        sites = " OR ".join(f"site:{site}" for site in kept_to)
        return f"{text} ({sites})" if " " in sites else f"{text} {sites}".strip()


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


class Service(Protocol):
    name: str

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        """The results, best first, for as long as there are more. Raises `ServiceError`.

        A page is asked for only when it is wanted.
        """
        ...
