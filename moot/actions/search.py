"""Searching the notes or the web."""

from typing import Literal

from pydantic import Field

from moot.actions.base import Action, Filter, Library, Result
from moot.text.words import counted

_OFFERED_LINKS = 6


class _Asked(Action):
    action: Literal["search"] = "search"
    query: str = Field(min_length=1, description="A few words, as for a search box.")
    where: Literal["notes", "web"] = Field("notes", description="notes include named sources.")


class Search(Filter, _Asked):
    """Get the few passages that best match a query."""

    @property
    def summary(self) -> str:
        within = self if self.where == "notes" else Filter(since=self.since, until=self.until)
        return f"search the {self.where} for “{self.query}”{within.limits}"

    def run(self, library: Library) -> Result:
        if self.where == "notes":
            excerpts, detail = library.search_notes(self.query, self), ""
            why = "" if excerpts else self.excuse(library)
        else:
            excerpts, links = library.search_web(self.query, self)
            unread = " ".join(links[:_OFFERED_LINKS])
            detail, why = unread and f"Further results, which you can open: {unread}", ""
        best = f"The best {counted(len(excerpts), 'passage')}."
        return Result(best if excerpts else f"Nothing found.{why}", excerpts, detail)
