"""Finding exact words."""

from typing import Literal

from pydantic import Field

from moot.actions.base import Action, Filter, Library, Result, fitting, share
from moot.errors import UsageError
from moot.text.words import holds


class _Asked(Action):
    action: Literal["find"] = "find"
    words: str = Field(min_length=1)
    source: str = Field("", description="A path, URL or handle. Empty for all notes and sources.")


class Find(Filter, _Asked):
    """Get every passage that has these exact words."""

    @property
    def summary(self) -> str:
        return f"find “{self.words}”{f' in {self.source}' if self.source else self.limits}"

    def run(self, library: Library) -> Result:
        if not self.words.strip():
            raise UsageError("Give the words to find.")
        if self.source:
            found = [e for e in library.open(self.source).excerpts if holds(e.text, self.words)]
        else:
            found = library.find(self.words, self)
        shown = fitting(found, library.room // 2, lambda excerpt: len(excerpt.text))
        advice = " Narrow it to see the rest." * (len(shown) < len(found))
        count = share(len(shown), len(found), "passage")
        return Result(f"{count} with those words.{advice}", shown)
