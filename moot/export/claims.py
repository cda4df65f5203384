"""`claims.json`: every claim of a thread, with the evidence for it."""

from datetime import datetime

from pydantic import BaseModel

from moot.deliberation.provenance import origins
from moot.deliberation.thread import Post, Thread, Verdict
from moot.evidence.records import Citation, Mark, Sentence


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
    """The checker's score; None where nothing is cited or nothing was checked."""
    flag: str | None
    """Why it is flagged, or why it lost its citation."""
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
    support = sentence.support
    is_numbered = post.role == "editor" and sentence.statement in numbered
    return Claim(
        id=sentence.id,
        post=post.id,
        seat=post.seat,
        in_conclusion=post.id == thread.conclusion_id,
        number=f"C{numbered.index(sentence.statement) + 1}" if is_numbered else None,
        text=sentence.statement,
        mark=sentence.mark,
        evidence=[_evidence(thread, citation) for citation in sentence.citations],
        confidence=support.score if support and support.checked else None,
        flag=support.reason if support and support.checked and not support.supported else None,
        derived=list(sentence.derived),
        first_wording=sentence.first_wording or None,
        origin_seats=list(dict.fromkeys(ref.seat for ref in sources)) or [post.seat],
        origin_posts=list(dict.fromkeys(ref.post for ref in sources)) or [post.id],
        origin_claims=[ref.id for ref in sources],
        verdict=thread.verdict_on(sentence),
    )


def _evidence(thread: Thread, citation: Citation) -> Evidence:
    return Evidence(**dict(thread.source(citation.source)), **dict(citation))
