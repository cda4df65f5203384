"""`claims.json`: every claim of a thread, with the evidence for it."""

from datetime import datetime

from pydantic import BaseModel

from moot.deliberation.closing import Verdict
from moot.deliberation.discussion import Post
from moot.deliberation.provenance import origins
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, Mark, Ruling, Sentence


class Evidence(BaseModel):
    source: str
    locator: str
    quote: str
    start: int
    """In characters of the snapshot."""
    end: int
    page: int | None
    place: str
    sha256: str
    retrieved_at: datetime


class Claim(BaseModel):
    id: str
    post: str
    seat: str
    in_conclusion: bool
    number: str | None
    """Such as `C2`, once `/claims` has numbered it."""
    text: str
    mark: Mark
    evidence: list[Evidence]
    confidence: float | None
    """The encoder's score; None where it did not judge."""
    ruling: Ruling | None
    """The judge's. `verdict` is the owner's."""
    flag: str | None
    """Why it is doubted."""
    derived: list[str]
    first_wording: str | None
    origin_seats: list[str]
    origin_posts: list[str]
    origin_claims: list[str]
    verdict: Verdict | None


def claim_records(thread: Thread) -> list[Claim]:
    numbered = [claim.statement for claim in thread.numbered_claims]
    return [
        _claim(thread, post, sentence, numbered)
        for post in thread.in_order
        for sentence in post.claims
    ]


def _claim(thread: Thread, post: Post, sentence: Sentence, numbered: list[str]) -> Claim:
    sources = origins(thread, sentence) if post.role == "editor" else []
    check = sentence.check
    rewritten = (change.was for change in post.changes if sentence.id in change.claims)
    is_numbered = post.role == "editor" and sentence.statement in numbered
    return Claim(
        id=sentence.id,
        post=post.id,
        seat=post.seat,
        in_conclusion=post.id == thread.closing.conclusion_id,
        number=f"C{numbered.index(sentence.statement) + 1}" if is_numbered else None,
        text=sentence.statement,
        mark=sentence.mark,
        evidence=[_evidence(thread, citation) for citation in sentence.citations],
        confidence=check.score if check else None,
        ruling=sentence.verdict,
        flag=check.reason if check and sentence.is_doubted else None,
        derived=list(check.derived) if check else [],
        first_wording=next(rewritten, None) or None,
        origin_seats=list(dict.fromkeys(ref.seat for ref in sources)) or [post.seat],
        origin_posts=list(dict.fromkeys(ref.post for ref in sources)) or [post.id],
        origin_claims=[ref.id for ref in sources],
        verdict=thread.verdict_on(sentence),
    )


def _evidence(thread: Thread, citation: Citation) -> Evidence:
    return Evidence(**dict(thread.source(citation.source)), **dict(citation))
