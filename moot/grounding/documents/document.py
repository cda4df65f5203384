"""A file or a page, once it has been read."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from datetime import date
from pathlib import PurePosixPath
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from moot.evidence.records import Excerpt
from moot.grounding.documents.builder import Table, TextBuilder
from moot.grounding.documents.passages import cut
from moot.grounding.documents.trail import Setting
from moot.records import Record
from moot.text.urls import is_url

_DATE = re.compile(r"(?<!\d)((?:1[89]|20)\d\d)([-_./]?)([01]\d)\2([0-3]\d)(?!\d)")


class Document(Record):
    locator: str
    title: str
    text: str
    """In the form that `TextBuilder` describes."""
    canonical: str | None = None
    """Where redirects or the page itself say that it lives."""
    service: str | None = None
    """The search service that supplied the text, if it was not read from `locator` itself."""
    is_private: bool = False
    """For a page: whether strangers cannot read it."""
    panel_output_of: str | None = None
    """For a note that moot filed: its date."""
    filed_thread: str | None = None
    """For a note that moot filed: the id of its thread."""
    date: str | None = None
    """When it says that it was written or last changed, as YYYY-MM-DD."""
    links: tuple[str, ...] = ()
    """The web addresses that the text links to."""
    anchors: tuple[tuple[int, str], ...] = ()
    """Each link's offset in `text` and its target, in order."""
    tables: tuple[Table, ...] = ()
    """In order, and whole even where `text` is cut."""
    aliases: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()
    """The names and values of its front matter."""
    properties: str = ""
    """Those of them that state a fact, on one line."""
    warnings: tuple[str, ...] = ()
    """What is wrong with it, although it was read."""
    unread: tuple[str, ...] = ()
    """What was missed or may be misread, and why. It is shown beside every quotation."""
    unfinished: bool = False
    """Whether reading it again would read more of it."""

    @classmethod
    def built(cls, builder: TextBuilder, locator: str, title: str = "", **more: Any) -> Self:
        return cls(
            locator=locator,
            title=title,
            text=builder.text() if builder.has_content else "",
            anchors=tuple(builder.anchors),
            tables=tuple(builder.tables),
            unread=tuple(dict.fromkeys(builder.unread)),
            **more,
        )

    def excerpts(self, source: str, path: str | None = None) -> list[Excerpt]:
        """Its passages in order, as stretches of `text`.

        `path` opens their trails. By default it is the site, or the file with its own folder.
        """
        setting = Setting(path or self._path(), self.title, self.date or "", self.properties)
        if self.title == name_of(self.locator).name:
            setting = setting._replace(title="")
        return [self._with_links(excerpt) for excerpt in cut(self.text, source, setting)]

    def _path(self) -> str:
        if is_url(self.locator):
            return (urlsplit(self.locator).hostname or "").removeprefix("www.")
        name = name_of(self.locator)
        return f"{name.parent.name}/{name.stem}".lstrip("/")

    def _with_links(self, excerpt: Excerpt) -> Excerpt:
        first = bisect_left(self.anchors, (excerpt.start, ""))
        end = bisect_left(self.anchors, (excerpt.start + len(excerpt.text), ""))
        targets = (target for _, target in self.anchors[first:end])
        return excerpt.but(links=tuple(dict.fromkeys([*targets, *excerpt.links])))


def name_of(locator: str) -> PurePosixPath:
    return PurePosixPath(unquote(re.split("[?#]", locator)[0]) if is_url(locator) else locator)


def first_date(texts: Iterable[str]) -> str | None:
    """The first date that is written year first. 01/02/2024 could be either of two days."""
    for match in (match for text in texts for match in _DATE.finditer(text)):
        try:
            return date(int(match[1]), int(match[3]), int(match[4])).isoformat()
        except ValueError:
            continue
    return None
