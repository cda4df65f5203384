"""A researcher's post: its own research in round 1, and its answer to objections after that."""

from functools import partial

from moot.deliberation.events import Replied
from moot.deliberation.plan import Step
from moot.evidence.markup import defuse
from moot.tasks.desk import Desk
from moot.tasks.drafting import UNCHANGED, WAY_OUT, draft
from moot.tasks.layout import owner
from moot.tasks.loop import research
from moot.tasks.memory import Memory

_FIRST_POST = (
    "Write your post for the editor: your answer and the facts that decide it, any warning or "
    f"disagreement in the sources, and what you looked for and did not find. {WAY_OUT}"
)
_SHORT_POST = f"Write your answer to every part of the question. {WAY_OUT}"
_REPLY = (
    "Write your reply. Say of each objection whether you concede it or hold to your claim, and "
    "why. Add what another seat got wrong or missed. Repeat nothing that has been said."
)
_NOTHING_TO_ANSWER = (
    "Reply only if another seat got something wrong, or all missed something that changes the "
    f"answer. Repeat nothing that has been said. Otherwise write only: {UNCHANGED}"
)
_ONLY_A_BRIEF = f"Say what the brief changes. If nothing, write only: {UNCHANGED}"


def perform(desk: Desk) -> Replied:
    return _first_round(desk) if desk.turn.round == 1 else _later_round(desk)


def share_of(desk: Desk) -> list[Step]:
    """The steps of a wide question are dealt round, each with those that it waited for."""
    thread = desk.thread
    waited_for = {name for step in thread.steps for name in step.after}
    ends = [step for step in thread.steps if step.id not in waited_for]
    if not thread.plan.is_wide or len(ends) < 2:
        return thread.steps
    place, seats = thread.bench.researchers.index(desk.seat), len(thread.bench.researchers)
    own = ends[place::seats] or [ends[place % len(ends)]]
    return [step for step in thread.steps if step in own or any(step.id in o.after for o in own)]


def _first_round(desk: Desk) -> Replied:
    steps = share_of(desk)
    goal = f"Research the question by yourself. You look above all for: {desk.seat.digs_for}."
    if steps != desk.thread.steps:
        # As the planner worded them: an answer that was put in may come from a note.
        part = " ".join(defuse(step.question) for step in steps)
        goal = f"Other seats cover the rest of the question. Your part, in depth: {part}"
    words = desk.thread.bench.post_tokens // 3
    instruction = _SHORT_POST if desk.thread.bench.is_terse else _FIRST_POST
    return research(desk, goal, partial(draft, desk, instruction=instruction, words=words), steps)


def _later_round(desk: Desk) -> Replied:
    """A seat with nothing to answer gets one request, and no actions."""
    thread, turn = desk.thread, desk.turn
    last = [post for post in thread.published if post.round == turn.round - 1]
    attacked = [claim.text for post in last for claim in post.challenges if claim.seat == turn.seat]
    points = [f"The critic objects to your claim “{defuse(text)}”" for text in attacked]
    points += [
        f"The judge finds that a source contradicts your claim “{defuse(claim.statement)}”"
        for post in last
        for claim in post.claims
        if post.seat == turn.seat and claim.verdict == "contradicted"
    ]
    instruction = _REPLY if points else _NOTHING_TO_ANSWER
    if brief := thread.discussion.briefs.get(turn.round):
        instruction = f"{_REPLY} Say too what the brief changes." if points else _ONLY_A_BRIEF
        points.append(f"The owner asked for this round, with this brief:\n{owner(brief)}")
    remembered = {entry.name for entry in thread.memory_for(turn)}
    remarks = len(thread.discussion.remarks)
    has_news = remarks > 0 and f"remark {remarks - 1}" not in remembered

    def finish(memory: Memory) -> Replied:
        # A concession has no passage to cite.
        return draft(desk, memory, instruction, thread.bench.post_tokens // 4).but(must_cite=False)

    goal = "\n".join([f"This is round {turn.round}.", *points])
    return research(desk, goal, finish, share_of(desk), may_act=bool(points) or has_news)
