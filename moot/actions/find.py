"""Finding exact words."""

from typing import Literal

from pydantic import Field

from moot.actions.base import Action, Filter, Library, Result, fitting, share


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
        if self.source:
            opened = library.open(self.source)
            found, caveat = library.find_in(opened.source, self.words), opened.caveat
        else:
            found = library.find(self.words, self)
            caveat = "" if found else self.excuse(library)
        shown = fitting(found, library.room // 2, lambda excerpt: len(excerpt.text))
        advice = " Narrow it to see the rest." * (len(shown) < len(found))
        count = share(len(shown), len(found), "passage")
        return Result(f"{count} with those words.{advice}{caveat}", shown)
