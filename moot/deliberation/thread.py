"""Everything that is known about one question. This is the stored format."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from moot.deliberation.bench import Bench, Role
from moot.deliberation.states import State
from moot.evidence.records import Citation, LinkCheck, Passage, Search, Sentence, Source
from moot.models.request import Usage
from moot.records import Record

Format = Literal["answer", "memo"]
Grade = Literal["pass", "partial", "fail", "ungraded"]
Outcome = Literal["answered", "inconclusive", "not researched"]


class Brief(Record):
    """What the owner asked for. Paths are absolute."""

    title: str
    question: str
    language: str = "en"
    rounds: int = 2
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    vault: str = ""
    context: bool | None = None
    web: bool = True
    validate_requirements: bool = False
    format: Format = "answer"
    channel: str = "terminal"
    hold: bool = False
    """Whether an owner is there to steer: to end the hold, and to answer a seat's question."""
    hold_seconds: float = 2 * 24 * 3600
    answer_seconds: float = 3600


class Lookup(Record):
    action: Literal["search", "read"]
    target: str


class Turn(Record):
    """A post that is still owed."""

    id: str
    seat: str
    purpose: Literal["round", "answer", "conclude", "grade"]
    round: int
    asked: str = ""
    """The owner's direct question."""
    status: Literal["queued", "running", "waiting", "looking"] = "queued"
    run: int = 0
    """Counts the times that it was handed out, so that a late result is recognised."""
    crashes: int = 0
    refusal: str = ""
    """Why its first attempt was refused."""
    discarded: tuple[str, ...] = ()
    lookups: tuple[Lookup, ...] = ()
    learnt: tuple[str, ...] = ()
    """What came of its lookups and its question, for its next prompt."""
    has_asked: bool = False
    waits_until: float = 0
    usage: Usage | None = None


class ClaimRef(Record):
    """A sentence of a post."""

    post: str
    seat: str
    text: str


class Post(Record):
    id: str
    seat: str
    role: Role
    round: int
    kind: Literal["turn", "answer", "question", "missing"]
    at: float
    sentences: tuple[Sentence, ...]
    usage: Usage
    saw: tuple[str, ...] = ()
    asked: str = ""
    abstains: bool = False
    challenges: tuple[ClaimRef, ...] = ()
    recalled: tuple[str, ...] = ()
    """URLs that the model wrote by itself, and that nobody read."""
    links: tuple[LinkCheck, ...] = ()
    raw: str = ""
    discarded: tuple[str, ...] = ()
    """The output of refused attempts."""
    checked: bool = False
    shown: bool = False

    @property
    def citations(self) -> list[Citation]:
        return list(dict.fromkeys(c for sentence in self.sentences for c in sentence.citations))

    @property
    def claims(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if sentence.mark != "remark"]

    @property
    def words(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


class Hold(Record):
    number: int
    quiet_since: float | None = None
    """None until the announcement has been delivered."""
    reminded_at: float | None = None


class Conflict(Record):
    first: ClaimRef
    second: ClaimRef
    score: float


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


class Thread(BaseModel):
    """Only `step` changes a thread, and it works on a copy."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    id: str
    created_at: float
    updated_at: float
    brief: Brief
    bench: Bench
    requirements: tuple[str, ...]
    state: State = "grounding"
    reason: str = ""
    """Why it failed, or was cancelled or rejected."""
    failed_in: State | None = None
    history: list[tuple[State, float]] = []
    serial: int = 0
    """Goes up with each change of state, so that jobs of different visits have different keys."""
    notices: list[str] = []

    context: bool = False
    sources: list[Source] = []
    passages: list[Passage] = []
    searches: list[Search] = []
    result_links: list[str] = []
    """URLs from search results and fetched pages, which seats may read."""

    round: int = 0
    rounds: int = 0
    critic_called: bool = False
    round_briefs: dict[int, str] = {}
    remarks: list[str] = []
    turns: list[Turn] = []
    turns_made: int = 0
    posts: list[Post] = []
    posts_made: int = 0
    transcript: list[str] = []
    """Ids of the posts that all seats may see, in the order in which prompts give them."""
    hold: Hold | None = None
    other_usage: list[Usage] = []
    """Of turns that yield no post: the grading."""

    conflicts: list[Conflict] | None = None
    conclusion_id: str | None = None
    sent_back: list[str] = []
    """What the gate asked the editor to mend, if it has used its one revision."""
    grades: list[Grade] | None = None
    inspection: Inspection | None = None
    gate: Gate | None = None

    claims: list[str] = []
    """The text of C1, C2 and so on."""
    verdicts: list[Verdict] = []
    filing: Filing | None = None

    def post(self, post_id: str) -> Post:
        return next(post for post in self.posts if post.id == post_id)

    def source(self, source_id: str) -> Source:
        return next(source for source in self.sources if source.id == source_id)

    def passage(self, handle: str) -> Passage:
        return next(passage for passage in self.passages if passage.handle == handle)

    def verdict_on(self, claim: str) -> Verdict | None:
        return next((verdict for verdict in self.verdicts if verdict.claim == claim), None)

    @property
    def conclusion(self) -> Post | None:
        return self.post(self.conclusion_id) if self.conclusion_id else None

    @property
    def research(self) -> list[Post]:
        """What the researchers wrote in their rounds."""
        return [post for post in self.posts if post.role == "researcher" and post.kind == "turn"]

    @property
    def missing(self) -> list[Post]:
        return [post for post in self.posts if post.kind == "missing"]

    @property
    def in_order(self) -> list[Post]:
        """Posts by round, and each round's turns by the roster, however they were scheduled."""
        places = {seat.name: place for place, seat in enumerate(self.bench.seats)}

        def key(post: Post) -> tuple[int, int]:
            in_roster = post.role != "editor" and not post.asked
            return post.round, places[post.seat] if in_roster else len(places)

        return sorted(self.posts, key=key)
