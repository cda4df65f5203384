"""The critic's turn: testing the claims that decide the answer."""

from functools import partial

from pydantic import BaseModel, Field

from moot.deliberation.discussion import ClaimRef
from moot.deliberation.events import Drafted, Replied
from moot.evidence.prose import Shown, read_prose
from moot.evidence.records import Block, Prose, Sentence
from moot.tasks.desk import Desk
from moot.tasks.layout import owner
from moot.tasks.loop import research
from moot.tasks.memory import Memory
from moot.tasks.names import naming, with_at_most
from moot.text.words import shorten

_GOAL = (
    "Test round {round}. Pick the claims that decide the answer, and look for what would overturn "
    "them: a later version, an exception, a second source, or something that every seat missed."
)
_INSTRUCTION = (
    "Give your objections, in {words} words at most. Object only where it would change the answer "
    "or what the owner should do. If every claim that matters holds, give none."
)
_MOST, _TOKENS_EACH = 4, 100


class Objection(BaseModel):
    claim: str = Field(description="Its id, such as K7.")
    objection: str = Field(description="What is wrong. Cite passages by their handles.")
    sought: str = Field("", description="If you cite no passage: what you looked for in vain.")


class Objections(BaseModel):
    objections: list[Objection]


def perform(desk: Desk) -> Replied:
    goal = _GOAL.format(round=desk.turn.round)
    if brief := desk.thread.discussion.briefs.get(desk.turn.round):
        goal += f" The owner asked for this round, with this brief:\n{owner(brief)}"
    return research(desk, goal, partial(_object, desk))


def _object(desk: Desk, memory: Memory) -> Drafted:
    thread, prose = desk.thread, Prose()
    posts = [post for post in thread.published if post.role == "researcher"]
    claims = {claim.id: post.refer_to(claim) for post in posts for claim in post.claims}
    if claims:
        memory.tell(_INSTRUCTION.format(words=thread.bench.post_tokens // 3))
        most = min(max(thread.bench.post_tokens // _TOKENS_EACH, 1), _MOST)
        bounded = with_at_most(Objections, "objections", most)
        reply_type = naming(bounded, "objections", Objection, claim=claims)
        budget = desk.budget(2 * thread.bench.post_tokens)
        for one in memory.decide(reply_type, budget).objections:
            prose = prose.followed_by(_as_prose(one, claims[one.claim], memory.shown))
    prose = prose if prose.sentences else Prose.remark("No objection.")
    return Drafted(entries=memory.entries, raw=desk.reply, prose=prose, unchanged=True)


def _as_prose(objection: Objection, claim: ClaimRef, shown: Shown) -> Prose:
    opener = f"On {claim.seat}'s “{shorten(claim.text, 200)}”:"
    sentences = (Sentence(text=opener, mark="remark", origins=(claim.id,)),)
    said = read_prose(objection.objection, shown)
    prose = Prose(blocks=(Block(),), sentences=sentences).followed_by(said)
    if said.citations:
        return prose
    sought = " ".join(objection.sought.split())
    basis = f"Looked for in vain: {sought}" if sought else "It brings no quotation."
    return prose.followed_by(Prose.remark(basis))
