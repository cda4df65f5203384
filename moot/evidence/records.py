"""Sources, passages, citations and the results of checking them."""

from datetime import datetime
from typing import Literal

from moot.records import Record

SourceKind = Literal["web", "file", "note", "machine", "computed"]
LinkVerdict = Literal["ok", "missing", "refused", "unreachable", "doubtful", "skipped"]
Mark = Literal["cited", "applied", "computed", "inference", "hypothesis", "remark"]
Ruling = Literal["stated", "follows", "unsupported", "contradicted"]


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
    fingerprint: str = ""
    """Of its text, by which a copy of it is known."""
    unread: tuple[str, ...] = ()
    """What was missed in it or may be misread, and why. It goes beside every quotation."""
    from_private: bool = False
    """Whether a page is closed to strangers, or anything private went into a result."""

    @property
    def is_private(self) -> bool:
        return self.kind in ("note", "file") or self.from_private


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


class Passage(Excerpt):
    """An excerpt that models are shown and may cite by its handle."""

    handle: str
    finder: str | None = None
    """The seat that first looked it up; None for what the question or the plan found."""
    round: int = 0
    """The round in which it was found; 0 is before the first."""

    def quoted(self, start: int = 0, end: int | None = None) -> "Citation":
        """The offsets are in the passage's text. By default, all of it."""
        quote = self.text[start:end]
        return Citation(
            source=self.source,
            passage=self.handle,
            quote=quote,
            start=self.start + start,
            end=self.start + start + len(quote),
            page=self.page,
            place=self.place,
        )


class Citation(Record):
    """A quotation, at `snapshot[start:end]`, from a passage that the model was shown."""

    source: str
    passage: str
    quote: str
    start: int
    end: int
    page: int | None = None
    place: str = ""

    def overlaps(self, other: "Citation") -> bool:
        return self.source == other.source and self.start < other.end and other.start < self.end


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
    is_contrary: bool = False
    """The source says otherwise. Any other flagged claim only goes beyond it."""
    quotes: tuple[str, ...] = ()
    """The fewest stretches that support the claim, or else the nearest, in the source's order."""
    derived: tuple[str, ...] = ()
    """How figures that the source lacks follow from it, such as `1998 − 1874 = 124 years`."""


class Block(Record):
    """One block of a post's Markdown. Those without `text` are filled by its sentences.

    Lists are flat here: a block says how deep it stands, and whether it opens an item. A table is
    a `header` and the `row`s after it.
    """

    kind: Literal["paragraph", "heading", "code", "math", "header", "row"] = "paragraph"
    depth: int = 0
    """How many lists it stands in."""
    marker: str = ""
    """On the block that opens a list item: `-`, or a number such as `2.`"""
    text: str = ""
    """Of a heading, of code or of a formula."""
    level: int = 0
    """Of a heading: 1 is the highest in its post."""
    language: str = ""
    """Of code."""
    columns: tuple[str, ...] = ()
    """Of a table's header."""
    unsourced: tuple[str, ...] = ()
    """Of code: the commands, options and settings in it that no source of the thread has."""


class Run(Record):
    """Words of one style, or else a handle that stands inside its sentence."""

    text: str = ""
    is_strong: bool = False
    is_emphasised: bool = False
    handle: str = ""


class Check(Record):
    """What became of comparing a sentence with the passages that it cites."""

    verdict: Ruling | None
    """None if they could not be compared."""
    by: Literal["model", "encoder", "code"]
    reason: str = ""
    score: float | None = None
    """The encoder's, from 0 to 1."""
    against: tuple[Citation, ...] = ()
    """What contradicts it. These are the judge's finds, and not the sentence's sources."""
    derived: tuple[str, ...] = ()
    """How the encoder's rules got figures that the passages lack."""


class Sentence(Record):
    """A sentence, list item or table cell. A remark asserts nothing; any other is a claim."""

    id: str = ""
    """Of a claim, once its post is accepted: `K7`, unique in the thread."""
    text: str
    """Plain, but for `code spans` and $formulas$."""
    runs: tuple[Run, ...] = ()
    """The same as its author set it, if that is with emphasis or with a handle inside."""
    mark: Mark
    citations: tuple[Citation, ...] = ()
    unknown: tuple[str, ...] = ()
    """Handles that it names, but that its author was not shown."""
    block: int = 0
    """Its place among the post's blocks."""
    cell: int = 0
    """In a table's row: its column."""
    subject: str = ""
    """In a table: the names of its row and column, without which it says nothing."""
    origins: tuple[str, ...] = ()
    """The ids of the claims that it was taken from."""
    check: Check | None = None
    is_undenied: bool = False
    """Of one that cites nothing: a model has judged that no passage speaks against it."""

    @property
    def statement(self) -> str:
        """What it asserts, complete without its table."""
        return f"{self.subject}: {self.text}" if self.subject else self.text

    @property
    def handles(self) -> list[str]:
        return list(dict.fromkeys(citation.passage for citation in self.citations))

    @property
    def verdict(self) -> Ruling | None:
        return self.check.verdict if self.check else None

    @property
    def is_doubted(self) -> bool:
        return self.verdict in ("unsupported", "contradicted")

    @property
    def flagged(self) -> bool:
        """A sentence that has no source is the seat's own in any case, unless one denies it."""
        return self.verdict == "contradicted" or (self.is_doubted and bool(self.citations))


class Prose(Record):
    """A text that a model wrote, read into blocks and sentences."""

    blocks: tuple[Block, ...] = ()
    sentences: tuple[Sentence, ...] = ()

    @classmethod
    def remark(cls, text: str) -> "Prose":
        return cls(blocks=(Block(),), sentences=(Sentence(text=text, mark="remark"),))

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(c for sentence in self.sentences for c in sentence.citations))

    @property
    def claims(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.mark != "remark"]

    @property
    def words(self) -> str:
        return " ".join(sentence.statement for sentence in self.sentences)

    @property
    def has_content(self) -> bool:
        return bool(self.claims) or any(block.kind == "code" for block in self.blocks)

    def in_block(self, index: int) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.block == index]

    def followed_by(self, later: "Prose") -> "Prose":
        moved = (s.but(block=s.block + len(self.blocks)) for s in later.sentences)
        return Prose(blocks=self.blocks + later.blocks, sentences=(*self.sentences, *moved))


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
    """One request that left the machine or was withheld, or one search on the machine."""

    service: str
    query: str
    outcome: Literal["found", "nothing", "failed", "withheld"]
    detail: str = ""
    seat: str | None = None
    step: str | None = None
    """The id of the sub-question that it was for."""
