"""A post's way from written to checked. No word of it changes on the way."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from moot.deliberation.change import Change
from moot.deliberation.discussion import Post
from moot.deliberation.events import Appointed, Reviewed
from moot.deliberation.provenance import traced
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.evidence.records import Sentence

_AT_ONCE = 10
"""Sentences. Short paragraphs share a request, since each repeats the judge's instructions."""


def advance(change: Change) -> None:
    thread = change.thread
    for post in thread.posts:
        batches = list(_batches(thread, post)) if post.stage == "written" else []
        is_heard = post.stage == "judging" and all(t.subject != post.id for t in thread.turns)
        needs_no_model = post.stage == "written" and (not batches or thread.judge.who == "encoder")
        if batches and thread.judge.who == "model":
            for batch in batches:
                turn = change.add_turn(thread.bench.critic.name, "judge", post.id)
                change.put(turn.but(claims=tuple(sentence.id for sentence in batch)))
            change.put(post.but(stage="judging"))
        elif is_heard or needs_no_model:
            change.put(post.but(stage="judged"))


def take_appointment(change: Change, event: Appointed) -> None:
    thread = change.thread
    thread.judge.who = event.who
    change.note(filter(None, [event.notice]))
    for case in range(event.cases):
        change.add_turn(thread.bench.critic.name, "trial", str(case))


def take_rulings(change: Change, turn: Turn, ruled: Sequence[Sentence]) -> None:
    change.drop_turn(turn)
    post, by_id = change.thread.post(turn.subject), {sentence.id: sentence for sentence in ruled}
    if by_id.keys() != set(turn.claims):
        note_the_encoder(change, turn, "it gave them no verdict")
    change.put(post.but(sentences=tuple(by_id.get(s.id, s) for s in post.sentences)))


def note_the_encoder(change: Change, turn: Turn, reason: str) -> None:
    change.note([f"The encoder judged some sentences in place of {turn.seat}: {reason}."])


def take_review(change: Change, post: Post, review: Reviewed) -> None:
    thread, sentences = change.thread, review.sentences
    change.note(review.notices)
    if post.role == "editor":
        sentences = tuple(traced(thread, sentence) for sentence in sentences)
    post = post.but(sentences=sentences, blocks=review.blocks, links=review.links)
    change.put(post.but(stage="checked"))


def _batches(thread: Thread, post: Post) -> Iterator[list[Sentence]]:
    """In a conclusion the seat's own sentences are judged too, since a source may deny them."""
    is_conclusion = post.id == thread.closing.conclusion_id and bool(thread.passages)
    changed = {name for revision in post.changes for name in revision.claims}
    open_claims = (
        claim
        for claim in post.claims
        if not claim.check
        and (claim.citations or is_conclusion)
        and (not post.changes or claim.id in changed)
    )
    batch: list[Sentence] = []
    for _, claims in groupby(open_claims, lambda claim: claim.block):
        paragraph = list(claims)
        if batch and len(batch) + len(paragraph) > _AT_ONCE:
            yield batch
            batch = []
        batch += paragraph
    if batch:
        yield batch
