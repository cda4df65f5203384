"""Numbering the conclusion's claims, the owner's verdicts on them, and the lessons that follow."""

import hashlib
from collections.abc import Sequence

from moot.deliberation.change import Change
from moot.deliberation.closing import Lesson, Verdict
from moot.deliberation.discussion import Post
from moot.deliberation.effects import Learn, Show, Unlearn
from moot.deliberation.events import Decided
from moot.deliberation.outcomes import assess_requirements
from moot.deliberation.provenance import origins
from moot.text.words import terms

MAX_LESSONS = 3


def number_claims(change: Change, rebuild: bool) -> None:
    thread = change.thread
    if thread.conclusion and (rebuild or not thread.review.claims):
        thread.review.claims = _distinct_ids(thread.conclusion)
    if thread.review.claims:
        change.effects.append(Show(what="claims"))
    elif thread.conclusion:
        change.reply("The conclusion makes no claims.")
    else:
        change.reply("There is no conclusion yet. `/conclude` asks for one.")


def _distinct_ids(conclusion: Post) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for claim in conclusion.claims:
        first.setdefault(claim.statement, claim.id)
    return tuple(first.values())


def decide(change: Change, event: Decided) -> None:
    thread = change.thread
    if not thread.review.claims:
        change.reply("The claims have no numbers yet. Type `/claims` first.")
        return
    if unknown := [n for n, _ in event.verdicts if not 1 <= n <= len(thread.review.claims)]:
        change.reply(
            f"There is no claim C{unknown[0]}: they run from C1 to C{len(thread.review.claims)}. "
            "Nothing was recorded."
        )
        return
    lines = [_record(change, number, accepted, event.reason) for number, accepted in event.verdicts]
    if thread.state == "filed":
        lines.append("The filed note is yours now, and moot does not change it.")
    elif thread.gate and thread.conclusion:
        # A requirement whose only answer was rejected is answered no longer.
        thread.closing.gate = thread.gate.but(requirements=assess_requirements(thread))
    change.reply("\n".join(lines))


def _record(change: Change, number: int, accepted: bool, reason: str) -> str:
    thread = change.thread
    post, sentence = thread.claim(thread.review.claims[number - 1])
    claim, earlier = sentence.statement, thread.verdict_on(sentence)
    authors = tuple(dict.fromkeys(ref.seat for ref in origins(thread, sentence))) or (post.seat,)
    seats = earlier.seats if earlier else authors
    thread.review.verdicts = (
        *(verdict for verdict in thread.review.verdicts if verdict is not earlier),
        Verdict(claim=claim, claim_id=sentence.id, accepted=accepted, reason=reason, seats=seats),
    )
    for seat in seats:
        lesson = Lesson(
            id=hashlib.sha256(f"{thread.id}\n{seat}\n{claim}".encode()).hexdigest()[:8],
            seat=seat,
            claim=claim,
            reason=reason,
            thread=thread.id,
            question=thread.question,
        )
        change.effects.append(Unlearn(lesson_id=lesson.id) if accepted else Learn(lesson=lesson))
    if not accepted:
        return f"C{number} rejected. It is now a lesson for {', '.join(seats)}."
    withdrawn = earlier is not None and not earlier.accepted
    return f"C{number} accepted." + " Its lesson is withdrawn." * withdrawn


def relevant_lessons(lessons: Sequence[Lesson], question: str) -> list[Lesson]:
    """Those that share the most words with a question; one that shares none stays out."""

    def overlap(lesson: Lesson) -> int:
        return len(terms(question) & terms(f"{lesson.question} {lesson.claim} {lesson.reason}"))

    return sorted(filter(overlap, lessons), key=overlap, reverse=True)[:MAX_LESSONS]
