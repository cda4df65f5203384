"""A thread as scripts see it. Fields may be added here, but never renamed or removed."""

from collections.abc import Iterable
from datetime import datetime
from functools import reduce
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from moot.deliberation.closing import Gate, Outcome
from moot.deliberation.discussion import Post
from moot.deliberation.outcomes import outcome_of
from moot.deliberation.passages import most_useful
from moot.deliberation.provenance import caveats
from moot.deliberation.review import revision
from moot.deliberation.states import State
from moot.deliberation.thread import Thread
from moot.evidence.records import Block, Citation, Mark, Ruling, Search, Sentence, SourceKind
from moot.models.request import Usage
from moot.paths import Places
from moot.render.markdown import with_legend
from moot.render.marks import label
from moot.store.snapshots import Snapshots, run_directory


class SourceResult(BaseModel):
    id: str
    kind: SourceKind
    locator: str
    title: str
    retrieved_at: datetime
    sha256: str
    snapshot: str
    panel_output_of: str | None
    date: str | None = None
    """The date that the document gives itself."""


class StepResult(BaseModel):
    id: str
    question: str
    """With the answers of the steps in `after` put in, once they are known."""
    after: list[str]
    outcome: Outcome
    answer: str | None


class PassageResult(BaseModel):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    source: str
    text: str
    for_: list[str] = Field(alias="for")
    """The ids of the sub-questions that it was found for. Empty for the whole question's own."""
    heading: str


class GatherResult(BaseModel):
    plan: list[StepResult]
    sources: list[SourceResult]
    searches: list[Search]
    passages: list[PassageResult]
    """The most useful first."""
    notices: list[str]


class SentenceResult(BaseModel):
    text: str
    label: str
    """Empty for a sentence that is cited and supported, and for moot's own wording."""
    citations: list[Citation]
    support: float | None
    id: str = ""
    """Of a claim, such as `K7`. Empty for a remark."""
    mark: Mark = "remark"
    verdict: Ruling | None = None
    reason: str = ""
    """The judge's."""
    against: list[Citation] = []
    """What contradicts it."""
    derived: list[str] = []
    """How code worked its figures out from the quoted ones."""
    origins: list[str] = []
    """The ids of the claims that it was taken from."""
    block: int = 0
    """Its place in `blocks`."""
    cell: int = 0
    subject: str = ""
    """In a table: the names of its row and column."""


class ChangeResult(BaseModel):
    was: str
    """Empty for what was added."""
    now: str
    """Empty for what was withdrawn."""
    reason: str


class ActionResult(BaseModel):
    id: str
    seat: str | None
    """None for the first searches, which moot makes."""
    action: str
    input: dict[str, Any]
    reason: str
    outcome: str


class TextResult(BaseModel):
    text: str
    """Markdown, in which `[1]` stands for the first of `citations`."""
    citations: list[Citation]
    sentences: list[SentenceResult]
    blocks: list[Block] = []
    changes: list[ChangeResult] = []
    """What its author changed after the checks."""


class PostResult(TextResult):
    id: str
    seat: str
    role: str
    round: int
    kind: str
    saw: list[str]
    abstains: bool
    usage: Usage


class ThreadResult(BaseModel):
    id: str
    title: str
    question: str
    state: State
    reason: str
    rounds: int
    bench: str
    run_dir: str
    context: bool
    notices: list[str]
    requirements: list[str]
    searches: list[Search]
    sources: list[SourceResult]
    posts: list[PostResult]
    conclusion: TextResult | None
    gate: Gate | None
    revision: str
    note: str | None
    """The path of the filed note."""
    plan: list[StepResult] = []
    follows: str | None = None
    """The id of the thread that it follows up."""
    actions: list[ActionResult] = []
    usage: Usage | None = None
    """Of every request, planning and judging included."""


def thread_result(places: Places, thread: Thread) -> ThreadResult:
    snapshots = Snapshots(places, thread)
    cited = {citation.source for post in thread.posts for citation in post.citations}
    conclusion = _text(thread, thread.conclusion, caveats(thread)) if thread.conclusion else None
    return ThreadResult(
        id=thread.id,
        title=thread.brief.title,
        question=thread.brief.question,
        state=thread.state,
        reason=thread.reason,
        rounds=thread.discussion.rounds,
        bench=thread.bench.name,
        run_dir=str(run_directory(places, thread)),
        context=thread.context,
        notices=list(thread.notices),
        requirements=list(thread.plan.requirements),
        searches=list(thread.evidence.searches),
        sources=[
            SourceResult(**dict(source), snapshot=str(snapshots.path(source)))
            for source in thread.sources
            if source.kind != "machine" or thread.context or source.id in cited
        ],
        posts=[PostResult(**dict(post) | dict(_text(thread, post))) for post in thread.in_order],
        conclusion=conclusion,
        gate=thread.gate,
        revision=revision(thread),
        note=thread.review.filing.path
        if thread.review.filing and thread.state == "filed"
        else None,
        plan=_plan(thread),
        follows=thread.brief.parent.id if thread.brief.parent else None,
        actions=[
            ActionResult(**dict(action), action=action.name, input=action.input)
            for action in thread.evidence.actions
        ],
        usage=reduce(Usage.plus, thread.usages, Usage(model="")).but(model="", stop_reason=""),
    )


def gather_result(places: Places, thread: Thread) -> GatherResult:
    handles = most_useful(thread, thread.steps, thread.bench.evidence_characters)
    snapshots, passages = Snapshots(places, thread), list(map(thread.passage, handles))
    return GatherResult(
        plan=_plan(thread),
        sources=[
            SourceResult(**dict(source), snapshot=str(snapshots.path(source)))
            for source in dict.fromkeys(thread.source(passage.source) for passage in passages)
        ],
        searches=list(thread.evidence.searches),
        passages=[
            PassageResult.model_validate(
                dict(passage)
                | {"for": [s.id for s in thread.steps if passage.handle in s.passages]}
            )
            for passage in passages
        ],
        notices=[notice for notice in thread.notices if notice not in thread.bench.notices],
    )


def _plan(thread: Thread) -> list[StepResult]:
    outcomes = [(step, *outcome_of(thread, step)) for step in thread.steps]
    return [
        StepResult(id=s.id, question=s.text, after=list(s.after), outcome=outcome, answer=answer)
        for s, outcome, answer in outcomes
    ]


def _text(thread: Thread, post: Post, notes: Iterable[str] = ()) -> TextResult:
    return TextResult(
        text=with_legend(thread, post, notes),
        blocks=list(post.blocks),
        citations=post.citations,
        changes=[ChangeResult(**dict(change)) for change in post.changes],
        sentences=[_sentence(thread, sentence) for sentence in post.sentences],
    )


def _sentence(thread: Thread, sentence: Sentence) -> SentenceResult:
    check = sentence.check
    return SentenceResult(
        **sentence.model_dump(
            include={"text", "id", "mark", "origins", "block", "cell", "subject"}
        ),
        label=label(thread, sentence),
        verdict=sentence.verdict,
        reason=check.reason if check else "",
        against=list(check.against) if check else [],
        derived=list(check.derived) if check else [],
        citations=list(sentence.citations),
        support=check.score if check else None,
    )
