"""What can happen to a thread. Every event carries its time, since the core has no clock."""

from typing import Literal

from moot.deliberation.closing import Filing, Grading, Inspection
from moot.deliberation.discussion import Comparison
from moot.deliberation.evidence import Action
from moot.deliberation.plan import Concern, Machine, Step
from moot.deliberation.work import Entry
from moot.evidence.records import Block, Excerpt, LinkCheck, Prose, Search, Sentence, Source
from moot.models.request import Usage
from moot.records import Record


class Findings(Record):
    sources: tuple[Source, ...] = ()
    excerpts: tuple[Excerpt, ...] = ()
    """Best first."""
    searches: tuple[Search, ...] = ()
    links: tuple[str, ...] = ()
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


class Surveyed(JobEvent):
    findings: Findings
    """The named sources, and the machine block."""
    overview: str = ""
    reaches_web: bool = False
    unread_notes: int = 0


class SourceRead(JobEvent):
    findings: Findings


class Acted(JobEvent):
    outcome: str
    detail: str = ""
    findings: Findings = Findings()
    is_private: bool = False
    is_withheld: bool = False
    """It needed the web, and had no leave."""
    has_failed: bool = False


class TurnStarted(JobEvent):
    pass


class TurnCrashed(JobEvent):
    reason: str


class Replied(JobEvent):
    """What a task yields. The seat that ran it fills in the key, the time and the cost."""

    at: float = 0
    key: str = ""
    usage: Usage = Usage(model="")
    notices: tuple[str, ...] = ()
    entries: tuple[Entry, ...] = ()
    """The conversation up to and with this reply, if it is to go on."""


class Unreadable(Replied):
    reason: str


class Planned(Replied):
    requirements: tuple[str, ...]
    steps: tuple[Step, ...]
    title: str = ""
    meaning: str = ""
    concerns: Concern = "world"
    machine: Machine = "no"
    is_wide: bool = False


class StepRead(Replied):
    findings: tuple[Sentence, ...]
    is_private: bool = False


class ActionsChosen(Replied):
    actions: tuple[Action, ...]
    """Without ids as yet."""
    is_writing: bool = False


class Drafted(Replied):
    """What a seat wrote, read but not yet checked."""

    raw: str
    prose: Prose
    must_cite: bool = False
    abstains: bool = False
    unchanged: bool = False
    """Whether it only says that it has nothing to add."""
    has_more: bool = False
    """Whether another section follows."""
    is_dispensable: bool = False
    """Whether the text can stand with this section missing."""


class Compared(Replied):
    comparison: Comparison


class Tried(Replied):
    answers: dict[str, bool]


class Judged(Replied):
    sentences: tuple[Sentence, ...]


class Graded(Replied):
    grades: tuple[Grading, ...]


class Edit(Record):
    about: str
    """As in the complaint that it answers."""
    sentences: tuple[Sentence, ...] = ()
    code: str = ""
    """With neither, what was doubted is withdrawn."""
    reason: str = ""


class Revised(Replied):
    edits: tuple[Edit, ...] = ()
    defences: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it)
    """Why the author keeps what it keeps, by the `about` of each complaint."""
    addition: Prose = Prose()
    raw: str = ""


class Appointed(JobEvent):
    who: Literal["on trial", "model", "encoder"]
    cases: int = 0
    """Of the trial."""
    notice: str = ""


class Reviewed(JobEvent):
    sentences: tuple[Sentence, ...]
    blocks: tuple[Block, ...]
    links: tuple[LinkCheck, ...] = ()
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


class LeaveGiven(OwnerEvent):
    """To send withheld queries out, or not."""

    allowed: bool
    ids: tuple[str, ...] = ()
    """Empty for the one that a seat is waiting on."""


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
