"""Everything that is known about one question. This is the stored format."""

from datetime import date

from pydantic import Field

from moot.deliberation.bench import Bench
from moot.deliberation.brief import UNTITLED_LENGTH, Brief
from moot.deliberation.closing import Closing, Gate, Review, Verdict
from moot.deliberation.discussion import Discussion, Post
from moot.deliberation.evidence import Action, Evidence
from moot.deliberation.plan import Plan, Step
from moot.deliberation.states import State
from moot.deliberation.work import Entry, Judge, Turn, Work
from moot.evidence.records import Passage, Sentence, Source
from moot.models.request import Usage
from moot.records import Part
from moot.text.words import shorten


class Thread(Part):
    """Only `step` changes a thread, and it works on a copy. Each part changes by itself."""

    id: str
    created_at: float
    updated_at: float
    brief: Brief
    bench: Bench
    state: State = "grounding"
    reason: str = ""
    """Why it failed, or was cancelled or rejected."""
    history: tuple[tuple[State, float], ...] = ()
    notices: tuple[str, ...] = ()

    plan: Plan
    evidence: Evidence = Field(default_factory=Evidence)
    discussion: Discussion = Field(default_factory=Discussion)
    work: Work = Field(default_factory=Work)
    judge: Judge = Field(default_factory=Judge)
    closing: Closing = Field(default_factory=Closing)
    review: Review = Field(default_factory=Review)

    def post(self, post_id: str) -> Post:
        return next(post for post in self.posts if post.id == post_id)

    def source(self, source_id: str) -> Source:
        return next(source for source in self.sources if source.id == source_id)

    def passage(self, handle: str) -> Passage:
        return next(passage for passage in self.passages if passage.handle == handle)

    def source_of(self, handle: str) -> Source:
        return self.source(self.passage(handle).source)

    def step(self, step_id: str) -> Step:
        return next(step for step in self.plan.steps if step.id == step_id)

    def turn(self, turn_id: str) -> Turn | None:
        return next((turn for turn in self.turns if turn.id == turn_id), None)

    def action(self, action_id: str) -> Action:
        return next(action for action in self.evidence.actions if action.id == action_id)

    def actions_of(self, turn: Turn) -> list[Action]:
        """Choosing to write is recorded too, but asks for nothing."""
        return [a for a in self.evidence.actions if a.turn == turn.id and a.name != "write"]

    def actions_left(self, turn: Turn) -> int:
        return self.bench.actions - len(self.actions_of(turn))

    def will_hear(self, turn: Turn) -> bool:
        """Whether it has a request still to begin, in which it is told what is new."""
        return turn.status != "running" or (not turn.is_writing and self.actions_left(turn) > 0)

    def published_for(self, turn: Turn) -> list[Post]:
        """A researcher sees only earlier rounds, even in a turn that is redone later."""
        return [p for p in self.published if turn.task != "round" or p.round < turn.round]

    def memory_for(self, turn: Turn) -> tuple[Entry, ...]:
        """The conversation that it goes on from, unless that has a post which it may not see."""
        entries = self.work.memories.get(turn.seat, ())
        later = {p.id for p in self.posts if turn.task == "round" and p.round >= turn.round}
        return () if any(entry.name in later for entry in entries) else entries

    def claim(self, claim_id: str) -> tuple[Post, Sentence]:
        return next((p, s) for p in self.posts for s in p.sentences if s.id == claim_id)

    def verdict_on(self, claim: Sentence) -> Verdict | None:
        return next((v for v in self.review.verdicts if v.claim == claim.statement), None)

    @property
    def posts(self) -> tuple[Post, ...]:
        return self.discussion.posts

    @property
    def sources(self) -> tuple[Source, ...]:
        return self.evidence.sources

    @property
    def passages(self) -> tuple[Passage, ...]:
        return self.evidence.passages

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.work.turns

    @property
    def gate(self) -> Gate | None:
        return self.closing.gate

    @property
    def conclusion(self) -> Post | None:
        return self.post(self.closing.conclusion_id) if self.closing.conclusion_id else None

    @property
    def serial(self) -> int:
        """Goes up with each change of state, so that jobs of different visits have their keys."""
        return len(self.history)

    @property
    def today(self) -> date:
        """The day on which it was asked, so that midnight changes no prompt."""
        return date.fromtimestamp(self.created_at)

    @property
    def title(self) -> str:
        """The owner's, or else one that names the subject."""
        brief = self.brief
        is_own = brief.title != shorten(brief.question, UNTITLED_LENGTH)
        return brief.title if is_own else self.plan.title or brief.title

    @property
    def opening_notices(self) -> list[str]:
        return [*self.bench.notices, *self.brief.search_notices]

    @property
    def question(self) -> str:
        """In words that need no earlier thread."""
        return self.plan.meaning or self.brief.question

    @property
    def owner_words(self) -> list[str]:
        """All that the owner has typed."""
        asked = filter(None, [*(p.asked for p in self.posts), *(t.asked for t in self.turns)])
        return [self.brief.question, *self.steering, *asked]

    @property
    def steering(self) -> list[str]:
        """What the owner has told the whole panel since the question."""
        said = (*self.discussion.remarks, *self.discussion.briefs.values())
        return list(dict.fromkeys([*said, *(step.question for step in self.added_steps)]))

    @property
    def context(self) -> bool:
        """Whether seats are shown the machine block."""
        return self.plan.machine != "no" if self.brief.context is None else self.brief.context

    @property
    def steps(self) -> list[Step]:
        """The plan, less what the owner dropped."""
        return [step for step in self.plan.steps if step.status != "dropped"]

    @property
    def added_steps(self) -> list[Step]:
        """Those of the steps that the owner wrote."""
        return [step for step in self.steps if step.requirement is None]

    @property
    def numbered_claims(self) -> list[Sentence]:
        """C1, C2 and so on."""
        return [self.claim(claim_id)[1] for claim_id in self.review.claims]

    @property
    def usages(self) -> list[Usage]:
        return [*(spent.usage for spent in self.work.spent), *(post.usage for post in self.posts)]

    @property
    def is_researching(self) -> bool:
        """Whether code's own searches are under way, whose passages every seat should see."""
        is_due = any(a.status == "due" and not self.turn(a.turn) for a in self.evidence.actions)
        is_open = any(step.is_open for step in self.plan.steps) or not self.plan.steps
        return is_due or is_open or bool(self.evidence.unread_sources)

    @property
    def published(self) -> list[Post]:
        """The posts of the transcript."""
        posts = {post.id: post for post in self.posts}
        return [posts[entry] for entry in self.discussion.transcript if entry in posts]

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
