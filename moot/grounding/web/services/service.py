"""What every search service takes and gives."""

from dataclasses import dataclass
from typing import Protocol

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

    @property
    def text(self) -> str:
        return " ".join(self.terms)


@dataclass(frozen=True)
class Results:
    documents: tuple[Document, ...] = ()
    links: tuple[str, ...] = ()
    """Results whose text was not read."""
    problem: str = ""
    """Why a part of the results is lacking."""


class ServiceError(Exception):
    """The service failed, which is not the same as finding nothing. The message is a clause."""


class Service(Protocol):
    name: str

    def search(self, query: Query, deadline: Deadline) -> Results:
        """The best results, none if there are none, or `ServiceError`."""
        ...
