"""Sources, passages, citations and the results of checking them."""

from datetime import datetime
from typing import Literal

from moot.records import Record

SourceKind = Literal["web", "file", "note", "machine"]
LinkVerdict = Literal["ok", "missing", "refused", "unreachable", "doubtful", "skipped"]
Mark = Literal["cited", "inference", "hypothesis", "remark"]


class Source(Record):
    """One stored snapshot. Its id is derived from its locator and text."""

    id: str
    kind: SourceKind
    locator: str
    title: str
    retrieved_at: datetime
    sha256: str
    service: str | None = None
    """The search service that supplied the text, if it was not read from `locator` itself."""
    canonical: str | None = None
    """Where redirects or the page itself say that it lives."""
    panel_output_of: str | None = None
    """For a note that moot filed: its date. Such a source is never independent support."""
    date: str | None = None
    """When the document says that it was written or last changed, as YYYY-MM-DD."""


class Excerpt(Record):
    """A stretch of a snapshot: `text` is exactly `snapshot[start:start + len(text)]`."""

    source: str
    start: int
    text: str
    heading: str = ""
    page: int | None = None
    place: str = ""
    """What a citation says besides the page, such as `slide 3`, `sheet Costs` or `read by OCR`."""
    trail: str = ""
    """Where it stands, on one line: folders, file name, date, properties and parent headings."""
    links: tuple[str, ...] = ()
    """What it links to: web addresses, and notes by the name or path that the link gives."""
    bears_on: tuple[int, ...] = ()
    """The requirements, by index, that the ranker and the reader think it answers."""


class Passage(Excerpt):
    """An excerpt that models are shown and may cite by its handle."""

    handle: str
    finder: str | None = None
    """The seat that looked it up; None for what grounding found."""


class Citation(Record):
    """A quotation, at `snapshot[start:end]`, from a passage that the model was shown."""

    source: str
    passage: str
    quote: str
    start: int
    end: int
    page: int | None = None
    place: str = ""


class Support(Record):
    """A checker's view of whether a text supports a claim. It flags; it never certifies."""

    supported: bool
    score: float
    """From 0 to 1."""
    quote: str
    """The stretch of the source text that bears most on the claim, word for word."""
    checked: bool = True
    """False where the checker does not know the language or could not run."""
    reason: str = ""
    """Why the claim is flagged or was not checked, in words for the owner."""


class Sentence(Record):
    """One sentence of a post. A remark is moot's own wording, and asserts nothing."""

    text: str
    mark: Mark
    citations: tuple[Citation, ...] = ()
    paragraph: int = 0
    support: Support | None = None

    @property
    def flagged(self) -> bool:
        return self.support is not None and self.support.checked and not self.support.supported


class LinkCheck(Record):
    url: str
    verdict: LinkVerdict
    detail: str = ""

    @property
    def summary(self) -> str:
        if self.verdict == "ok":
            return "link ok"
        text = f"link {self.verdict}" + (f": {self.detail}" if self.detail else "")
        return text + ", which is no evidence about the page" * (self.verdict == "refused")


class Search(Record):
    """One request that left the machine or was withheld, or one search of the notes."""

    service: str
    query: str
    outcome: Literal["found", "nothing", "failed", "withheld"]
    detail: str = ""
    seat: str | None = None
