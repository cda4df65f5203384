"""What can happen to a thread. Every event carries its time, since the core has no clock."""

from moot.deliberation.thread import ClaimRef, Conflict, Filing, Grade, Inspection, Lookup
from moot.evidence.records import Excerpt, LinkCheck, Search, Sentence, Source
from moot.models.request import Usage
from moot.records import Record


class Findings(Record):
    sources: tuple[Source, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    """Best first."""
    searches: tuple[Search, ...] = ()
    links: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()
    context: bool = False


class Draft(Record):
    """What a seat wrote, read but not yet judged."""

    raw: str
    usage: Usage
    sentences: tuple[Sentence, ...] = ()
    saw: tuple[str, ...] = ()
    had_passages: bool = True
    abstains: bool = False
    unchanged: bool = False
    challenges: tuple[ClaimRef, ...] = ()
    recalled: tuple[str, ...] = ()
    lookup: Lookup | None = None
    question: str = ""
    grades: tuple[Grade, ...] = ()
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


class TurnStarted(JobEvent):
    pass


class Drafted(JobEvent):
    draft: Draft


class TurnCrashed(JobEvent):
    reason: str


class LookedUp(JobEvent):
    findings: Findings


class Reviewed(JobEvent):
    sentences: tuple[Sentence, ...]
    links: tuple[LinkCheck, ...]
    notices: tuple[str, ...] = ()


class Compared(JobEvent):
    conflicts: tuple[Conflict, ...]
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
