"""What moot looks up for a seat before its turn, so that seats know different things."""

from moot.deliberation.bench import Seat
from moot.deliberation.plan import SubQuestion
from moot.deliberation.thread import Lookup, Post, Thread
from moot.evidence.records import Sentence

_MOST_LOOKUPS = 2


def share_of(thread: Thread, seat: Seat) -> list[SubQuestion]:
    """The sub-questions are dealt round. Where there are too few, seats share one."""
    steps = [step for step in thread.steps if step.status == "done"]
    researchers = thread.bench.researchers
    if not steps or seat not in researchers:
        return []
    place = researchers.index(seat)
    return steps[place :: len(researchers)] or [steps[place % len(steps)]]


def for_researcher(thread: Thread, seat: Seat, round_number: int) -> tuple[Lookup, ...]:
    """First its share of the plan. Later, what the critic said that it had not proved."""
    if thread.bench.guided:
        return ()
    if round_number == 1:
        return tuple(
            Lookup(action="search", target=step.text, step=step.id, angle=seat.digs_for)
            for step in share_of(thread, seat)
        )
    doubted = [
        _objection(post, claim.id) or claim.text
        for post in thread.discussion
        if post.round == round_number - 1
        for claim in post.challenges
        if claim.seat == seat.name
    ]
    return tuple(Lookup(action="search", target=text) for text in doubted[:_MOST_LOOKUPS])


def for_critic(thread: Thread) -> tuple[Lookup, ...]:
    if thread.bench.guided:
        return ()
    claims = dict.fromkeys(claim.statement for _, claim in weakest_first(thread, thread.round))
    angle = thread.bench.critic.digs_for
    return tuple(Lookup(action="search", target=c, angle=angle) for c in claims)[:_MOST_LOOKUPS]


def for_answer(question: str) -> tuple[Lookup, ...]:
    return (Lookup(action="search", target=question),)


def weakest_first(thread: Thread, round_number: int) -> list[tuple[Post, Sentence]]:
    """The claims that a critic may attack: flagged ones, then guesses, then the rest."""
    earlier = [post for post in thread.discussion if post.round <= round_number]
    posts = [post for post in earlier if post.role == "researcher" and post.kind == "turn"]
    latest = [post for post in posts if post.round == round_number and post.claims] or posts
    attacked = {claim.text for post in earlier for claim in post.challenges}

    def strength(claim: Sentence) -> tuple[bool, int, float]:
        rank = 0 if claim.flagged else 2 if claim.citations else 1
        return claim.statement in attacked, rank, claim.support.score if claim.support else 1

    claims = [(post, claim) for post in latest for claim in post.claims]
    return sorted(claims, key=lambda pair: strength(pair[1]))


def _objection(post: Post, claim_id: str) -> str:
    """The attacked claim together with the critic's first sentence about it."""
    place = next((i for i, s in enumerate(post.sentences) if claim_id in s.origins), None)
    if place is None:
        return ""
    claim = next(ref.text for ref in post.challenges if ref.id == claim_id)
    said = next((s.statement for s in post.sentences[place:] if s.mark != "remark"), "")
    return f"{claim} {said}".strip()
