"""Everything that is known about one question. This is the stored format."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from moot.deliberation.bench import Bench, Role
from moot.deliberation.plan import Section, SubQuestion
from moot.deliberation.scope import Scope
from moot.deliberation.states import State
from moot.evidence.records import Citation, LinkCheck, Passage, Prose, Search, Sentence, Source
from moot.models.request import Usage
from moot.records import Record
from moot.text.words import shorten

Format = Literal["answer", "memo", "report"]
Grade = Literal["pass", "partial", "fail", "ungraded"]
Outcome = Literal["answered", "inconclusive", "not researched"]
Purpose = Literal["plan", "read", "round", "answer", "section", "conclude", "mend", "grade"]

UNTITLED_LENGTH = 80
"""A thread with no title of its own goes by this much of its question."""
_OWN_SERVICES = {"Kiwix": "your Kiwix", "SearXNG": "your SearXNG and the engines that it asks"}


class Parent(Record):
    """The thread that a follow-up builds on, as it stood when that was asked."""

    id: str
    title: str
    asked: str
    """In the owner's words."""
    question: str
    """In words that need no earlier thread."""
    conclusion: tuple[str, ...]
    """Its claims, less those that the owner rejected."""
    rejected: tuple[str, ...] = ()
    """Those, each with the owner's reason."""
    is_private: bool = False
    """Whether it read the owner's notes or files, whose words its conclusion may hold."""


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
    parent: Parent | None = None
    scope: Scope = Scope()
    services: tuple[str, ...] | None = None
    """The search services that the owner is told of. None if nothing was said of them."""

    @property
    def search_notices(self) -> list[str]:
        """Said before the first query."""
        names = [_OWN_SERVICES.get(name, name) for name in self.services or ()]
        seen_by = (
            f"Keywords of the question and of the panel's searches may go to: {', '.join(names)}."
        )
        return [seen_by] * bool(names) + [self.scope.notice] * bool(self.scope.notice)


class Lookup(Record):
    action: Literal["search", "read", "more"]
    target: str
    """A query, a URL, or the handle of the passage to read on around."""
    step: str | None = None
    """The sub-question that it digs into."""
    angle: str = ""
    """What the seat's role looks for in the results."""
    found: tuple[str, ...] | None = None
    """The handles that it brought. None until it is done."""
    notices: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    """Results that were not read."""


class Turn(Record):
    """What a seat still has to write."""

    id: str
    seat: str
    purpose: Purpose
    subject: str = ""
    """The id of the sub-question, section or claim that it is for."""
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
    preparation: tuple[Lookup, ...] = ()
    """What moot looks up for it before it begins."""
    lookups: tuple[Lookup, ...] = ()
    """What it asked for itself."""
    question: str = ""
    """What it asked the owner."""
    reply: str | None = None
    """The owner's answer, or "" once it is clear that none will come."""
    waits_until: float = 0
    usage: Usage | None = None

    @property
    def owed_lookups(self) -> list[Lookup]:
        return [lookup for lookup in (*self.preparation, *self.lookups) if lookup.found is None]


class ClaimRef(Record):
    """A sentence of a post."""

    id: str
    post: str
    seat: str
    text: str


class Post(Prose):
    id: str
    seat: str
    role: Role
    round: int
    kind: Literal["turn", "answer", "question", "missing"]
    at: float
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
    failure: str = ""
    """Why a turn is missing, unless the owner stopped it."""
    checked: bool = False
    shown: bool = False

    def refer_to(self, claim: Sentence) -> ClaimRef:
        return ClaimRef(id=claim.id, post=self.id, seat=self.seat, text=claim.statement)


class Hold(Record):
    number: int
    quiet_since: float | None = None
    """None until the announcement has been delivered."""
    reminded_at: float | None = None


class Conflict(Record):
    first: ClaimRef
    second: ClaimRef
    score: float


class Dispute(Record):
    """Two sources that cannot both be right."""

    first: Citation
    second: Citation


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


class Thread(BaseModel):
    """Only `step` changes a thread, and it works on a copy."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    id: str
    created_at: float
    updated_at: float
    brief: Brief
    bench: Bench
    requirements: tuple[str, ...]
    """The owner's asks, in their words. Until there is a plan, the whole question."""
    subject: str = ""
    """A title by the planner."""
    meaning: str = ""
    """A follow-up's question, as the planner worded it to stand alone."""
    state: State = "grounding"
    reason: str = ""
    """Why it failed, or was cancelled or rejected."""
    failed_in: State | None = None
    history: list[tuple[State, float]] = []
    serial: int = 0
    """Goes up with each change of state, so that jobs of different visits have different keys."""
    notices: list[str] = []

    grounded: bool = False
    """Whether the named sources have been read, and the whole question searched for."""
    plan: list[SubQuestion] = []
    research_seconds: float = 0
    """Of the model's time, so that an interruption does not count."""
    unread_sources: list[str] = []
    """Added with `/source`, and not yet read."""
    unread_notes: int = 0
    """How many files in the notes folders could not be read."""

    context: bool = False
    sources: list[Source] = []
    passages: list[Passage] = []
    leads: list[str] = []
    """Handles of the whole question's own passages, best first."""
    core: list[str] = []
    """Handles of the passages that every seat starts with."""
    finds: dict[str, list[str]] = {}
    """By seat: handles of the passages that it has besides."""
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
    claims_made: int = 0
    transcript: list[str] = []
    """The posts and later passages that all seats may see, in the order of their prompts."""
    hold: Hold | None = None
    other_usage: list[Usage] = []
    """Of mending and grading."""
    research_usage: list[Usage] = []
    """Of planning, and of reading for the plan."""

    conflicts: list[Conflict] | None = None
    disputes: list[Dispute] = []
    outline: list[Section] = []
    """Of a report or memo, in the order in which it is read."""
    outline_usage: Usage | None = None
    conclusion_id: str | None = None
    sent_back: list[str] = []
    """What the gate asked the editor to mend, if it has used its one revision."""
    grades: list[Grade] | None = None
    admitted_gaps: list[int] = []
    """The requirements of which the conclusion says that the answer is not known."""
    inspection: Inspection | None = None
    gate: Gate | None = None

    claims: list[str] = []
    """The ids of the claims numbered C1, C2 and so on."""
    verdicts: list[Verdict] = []
    filing: Filing | None = None

    def post(self, post_id: str) -> Post:
        return next(post for post in self.posts if post.id == post_id)

    def source(self, source_id: str) -> Source:
        return next(source for source in self.sources if source.id == source_id)

    def passage(self, handle: str) -> Passage:
        return next(passage for passage in self.passages if passage.handle == handle)

    def sub_question(self, step_id: str) -> SubQuestion:
        return next(step for step in self.plan if step.id == step_id)

    def section(self, section_id: str) -> Section:
        return next(section for section in self.outline if section.id == section_id)

    def written(self, subject: str) -> Prose:
        """A post or a section, by its id."""
        sections = {section.id: section.prose for section in self.outline}
        return sections.get(subject) or self.post(subject)

    def leading_to(self, step: SubQuestion) -> list[SubQuestion]:
        """The steps whose answers go into it, at any remove, the latest first."""
        wanted = set(step.after)
        for earlier in reversed(self.plan):
            wanted.update(earlier.after if earlier.id in wanted else ())
        return [earlier for earlier in reversed(self.plan) if earlier.id in wanted]

    def claim(self, claim_id: str) -> tuple[Post, Sentence]:
        return next((p, s) for p in self.posts for s in p.sentences if s.id == claim_id)

    def verdict_on(self, claim: Sentence) -> Verdict | None:
        return next((v for v in self.verdicts if v.claim == claim.statement), None)

    @property
    def title(self) -> str:
        """The owner's, or else one that names the subject."""
        brief = self.brief
        is_own = brief.title != shorten(brief.question, UNTITLED_LENGTH)
        return brief.title if is_own else self.subject or brief.title

    @property
    def opening_notices(self) -> list[str]:
        return [*self.bench.notices, *self.brief.search_notices]

    @property
    def question(self) -> str:
        """In words that need no earlier thread."""
        return self.meaning or self.brief.question

    @property
    def steps(self) -> list[SubQuestion]:
        """The plan, less what the owner dropped."""
        return [step for step in self.plan if step.status != "dropped"]

    @property
    def added_steps(self) -> list[SubQuestion]:
        """Those of the steps that the owner wrote."""
        return [step for step in self.steps if step.requirement is None]

    @property
    def machine_handles(self) -> list[str]:
        return [p.handle for p in self.passages if self.source(p.source).kind == "machine"]

    @property
    def numbered_claims(self) -> list[Sentence]:
        """C1, C2 and so on."""
        return [self.claim(claim_id)[1] for claim_id in self.claims]

    @property
    def usages(self) -> list[Usage]:
        """Of the research, the posts and the grading."""
        return [*self.research_usage, *(post.usage for post in self.posts), *self.other_usage]

    @property
    def is_researching(self) -> bool:
        is_unplanned = not (self.grounded and self.plan)
        return is_unplanned or bool(self.unread_sources) or any(s.is_open for s in self.plan)

    @property
    def discussion(self) -> list[Post]:
        """The posts of the transcript."""
        posts = {post.id: post for post in self.posts}
        return [posts[entry] for entry in self.transcript if entry in posts]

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
