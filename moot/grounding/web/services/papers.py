"""The form in which the scholarly services give a paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from moot.grounding.documents.reading import Document
from moot.grounding.web.services.service import Hit


@dataclass(frozen=True)
class Paper:
    url: str
    title: str
    abstract: str
    authors: Sequence[str]
    year: str
    venue: str
    date: str | None = None


def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi)}"


def hit_of(paper: Paper, service: str) -> Hit:
    """A title alone supports no claim, so a paper without an abstract stays a link."""
    if not paper.abstract:
        return Hit(paper.url, date=paper.date)
    title = paper.title or paper.url
    text = "\n\n".join(filter(None, [f"# {title}", paper.abstract, _credit(paper)]))
    document = Document(locator=paper.url, title=title, text=text, service=service, date=paper.date)
    return Hit.of(document.but(unread=(f"Only its abstract was read. The rest is at {paper.url}",)))


def _credit(paper: Paper) -> str:
    authors = ", ".join(paper.authors[:3]) + (" and others" if len(paper.authors) > 3 else "")
    facts = {"in": paper.year, "by": authors, "at": paper.venue}
    known = " ".join(f"{word} {fact}" for word, fact in facts.items() if fact)
    return f"Published {known}." if known else ""
