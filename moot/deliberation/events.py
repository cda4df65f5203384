"""What can happen to a thread. Every event carries its time, since the core has no clock."""

from moot.deliberation.plan import Proposal
from moot.deliberation.thread import Conflict, Dispute, Filing, Grade, Inspection, Lookup
from moot.evidence.records import Excerpt, LinkCheck, Prose, Search, Sentence, Source
from moot.models.request import Usage
from moot.records import Record


class Findings(Record):
    sources: tuple[Source, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    """Best first."""
    likely: tuple[Excerpt, ...] = ()
    """Those of them that the ranking models take to hold the answer."""
    answering: tuple[Excerpt, ...] = ()
    silent: tuple[Excerpt, ...] = ()
    """Of those that `notes.reader` judged: the ones that answer the question, and the rest."""
    searches: tuple[Search, ...] = ()
    links: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


class Draft(Record):
    """What a seat wrote, read but not yet judged."""

    raw: str
    usage: Usage
    prose: Prose = Prose()
    saw: tuple[str, ...] = ()
    had_passages: bool = True
    abstains: bool = False
    unchanged: bool = False
    """Whether it is only the line that says so: the brief changes nothing, or nothing is amiss."""
    recalled: tuple[str, ...] = ()
    lookup: Lookup | None = None
    question: str = ""
    proposal: Proposal | None = None
    grades: tuple[Grade, ...] = ()
    admitted_gaps: tuple[int, ...] = ()
    notices: tuple[str, ...] = ()


class Event(Record):
    at: float


class Opened(Event):
    pass


class Delivered(Event):
    receipt: str


class JobEvent(Event):
    """Ignored unless the thread still wants the job with this key."""

    key: str


class Grounded(JobEvent):
    findings: Findings
    context: bool = False
    """Whether the question seems to need the machine block."""
    unread_notes: int = 0


class Searched(JobEvent):
    """For a sub-question."""

    findings: Findings


class SourceRead(JobEvent):
    findings: Findings
    by_step: tuple[tuple[str, tuple[Excerpt, ...]], ...] = ()
    """For each sub-question, those of the excerpts that bear on it."""


class TurnStarted(JobEvent):
    pass


class Drafted(JobEvent):
    draft: Draft


class TurnCrashed(JobEvent):
    reason: str


class LookedUp(JobEvent):
    findings: tuple[Findings, ...]
    """For each lookup that the turn was owed."""


class Reviewed(JobEvent):
    sentences: tuple[Sentence, ...]
    links: tuple[LinkCheck, ...]
    notices: tuple[str, ...] = ()


class Compared(JobEvent):
    conflicts: tuple[Conflict, ...]
    disputes: tuple[Dispute, ...] = ()
    notices: tuple[str, ...] = ()


class Inspected(JobEvent):
    inspection: Inspection


class TimerFired(JobEvent):
    pass


class JobFailed(JobEvent):
    """Trying again will not help until the owner mends something."""

    reason: str


class OwnerEvent(Event):
    """Any message from the owner, which restarts the clock of a hold."""


class Remarked(OwnerEvent):
    text: str


class SeatsAsked(OwnerEvent):
    seats: tuple[str, ...]
    question: str


class RoundRequested(OwnerEvent):
    brief: str


class SourceAdded(OwnerEvent):
    source: str
    """A URL, or an absolute path."""


class StepAdded(OwnerEvent):
    question: str


class StepsDropped(OwnerEvent):
    ids: tuple[str, ...]


class ContextSwitched(OwnerEvent):
    on: bool


class ConcludeRequested(OwnerEvent):
    pass


class ClaimsRequested(OwnerEvent):
    rebuild: bool = False


class Decided(OwnerEvent):
    verdicts: tuple[tuple[int, bool], ...]
    reason: str = ""


class CancelRequested(OwnerEvent):
    seat: str | None = None


class RetryRequested(OwnerEvent):
    pass


class ResumeRequested(OwnerEvent):
    """Unlike a retry, it sets nothing aside that is written, and leaves stopped turns stopped."""


class ApprovalBegan(Event):
    filing: Filing


class ApprovalAbandoned(Event):
    pass


class Filed(Event):
    commit: str | None


class Rejected(Event):
    reason: str


class ClockJumped(Event):
    """The machine's clock was set, or the machine slept."""

    seconds: float
