"""The conclusion's way through the gate, and the owner's review of it."""

from typing import Literal

from moot.evidence.records import LinkCheck
from moot.records import Part, Record

Grade = Literal["pass", "partial", "fail", "ungraded"]
Outcome = Literal["answered", "inconclusive", "not researched"]


class Grading(Record):
    """The critic's word on one requirement."""

    grade: Grade
    claims: tuple[str, ...] = ()
    """The ids of the sentences that answer it."""
    admits_gap: bool = False
    """Whether the conclusion says that the answer is not known."""


class Complaint(Record):
    """Something that the editor must answer."""

    about: str = ""
    """The id of a claim, or `B3` for the code that is block 3. Empty for what is left out."""
    reason: str
    defence: str = ""
    """The editor's reason, if it kept what was doubted."""


class SourceCheck(Record):
    """A cited source, as the gate found it."""

    source: str
    changed: bool = False
    quotes_gone: tuple[str, ...] = ()
    """No longer in the live page or file."""
    quotes_not_in_snapshot: tuple[str, ...] = ()


class Requirement(Record):
    text: str
    outcome: Outcome
    grade: Grade
    follow_up: str | None = None


class Inspection(Record):
    links: tuple[LinkCheck, ...] = ()
    sources: tuple[SourceCheck, ...] = ()


class Gate(Record):
    passed: bool
    at: float
    links: tuple[LinkCheck, ...]
    sources: tuple[SourceCheck, ...]
    requirements: tuple[Requirement, ...]
    failures: tuple[str, ...]
    """What blocks."""
    doubts: tuple[str, ...]
    """What goes back to the editor once, and then to the owner, without blocking."""


class Verdict(Record):
    claim: str
    claim_id: str = ""
    """Of the sentence that was judged. The verdict also holds for any that says just the same."""
    accepted: bool
    reason: str
    seats: tuple[str, ...]


class Lesson(Record):
    id: str
    seat: str
    claim: str
    reason: str
    thread: str
    question: str


class Filing(Record):
    """An approval. It is stored before the vault is touched, so that it can be finished."""

    path: str
    text: str
    revision: str
    override: str | None = None
    commit: str | None = None


class Closing(Part):
    """Of one conclusion. Reopening the thread starts it anew."""

    conclusion_id: str | None = None
    grades: tuple[Grading, ...] | None = None
    inspection: Inspection | None = None
    gate: Gate | None = None
    sent_back: tuple[Complaint, ...] = ()
    """What the editor was asked to answer, if it has had its one revision."""


class Review(Part):
    claims: tuple[str, ...] = ()
    """The ids of the claims numbered C1, C2 and so on."""
    verdicts: tuple[Verdict, ...] = ()
    filing: Filing | None = None
