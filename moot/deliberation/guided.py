"""Tasks for models too small to follow instructions.

Such a model answers one short question well, and rambles or copies its prompt when given more
room. So moot decides the shape of the post, and the model fills it in a sentence at a time.
"""

import re
from collections.abc import Sequence

from moot.deliberation import tasks
from moot.deliberation.tasks import ASK, UNCHANGED, Task
from moot.deliberation.thread import Post, Thread, Turn
from moot.deliberation.turns import NO_ANSWER, may_ask
from moot.evidence.markup import ABSTAIN
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move
from moot.text.words import shorten, similarity

_ANSWER = "Answer from the passages, in full sentences."
_OWN_CASE = re.compile(r"\b(I|[Mm]y|[Ww]e|[Oo]ur)\b")
_ATTACKS = 2
_SAME_CLAIM = 0.7
_TOKENS_A_SENTENCE = 40
# The cue stays out of the post, so that the checker gets the bare claim.
_EVIDENCE = Move(
    cue="The passages say that", tokens=_TOKENS_A_SENTENCE, sentences=1, new_paragraph=False
)


def guided_task(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task | None:
    """None where a turn is better served by its ordinary task."""
    if not thread.bench.guided or turn.purpose == "grade":
        return None
    if turn.purpose == "answer":
        return Task(f"The owner asks you a question. {_ANSWER}", (_question(turn.asked),))
    if turn.purpose == "conclude":
        return None if thread.brief.format == "memo" else _conclude(thread, passages)
    if not _is_english(thread):
        return Task(_ANSWER, tuple(_answers(thread, passages)))
    if thread.bench.seat(turn.seat).role == "critic":
        return _attack(thread, turn, seen)
    if turn.round in thread.round_briefs:
        return _take_brief(thread, turn)
    if _should_ask(thread, turn):
        cue = "Before I advise you, I must know one thing about your situation.\n"
        move = _sentence(cue=cue, lead=ASK, choices=(" How", " What", " Which", " Do you"))
        return Task("Ask the owner one question.", (move,), exits=(ASK,))
    objection = next((post for post in reversed(seen) if post.challenges), None)
    if objection:
        return _reply(thread, turn, objection, passages)
    moves = _answers(thread, passages)
    if NO_ANSWER in turn.learnt:
        moves.insert(0, _sentence(lead="I assume that"))
    if thread.bench.post_tokens >= 2 * _TOKENS_A_SENTENCE:
        moves.append(_sentence(lead=thread.bench.seat(turn.seat).opener, only_if_new=True))
    return Task(_ANSWER, tuple(moves))


def _is_english(thread: Thread) -> bool:
    # The wordings that are put in a model's mouth are English, and would drag it along.
    return thread.brief.language == "en"


def _sentence(**fields: object) -> Move:
    return Move(tokens=_TOKENS_A_SENTENCE, sentences=1).but(**fields)


def _question(text: str) -> Move:
    return _sentence(cue=f"Question: {text}\nAnswer in a full sentence:")


def _answers(thread: Thread, passages: Sequence[Passage]) -> list[Move]:
    """Where the ranker saw no answer, the model is offered the way out in so many words."""
    doubtful = {"choices": (" The passages say that",), "way_out": f" {ABSTAIN}"}
    return [
        _question(requirement).but(**doubtful)
        if passages and not any(index in passage.bears_on for passage in passages)
        else _question(requirement)
        for index, requirement in enumerate(thread.requirements)
    ]


def _should_ask(thread: Thread, turn: Turn) -> bool:
    """One seat asks, when the owner is there and the question is about their own case."""
    askers = [seat.name for seat in thread.bench.researchers if "ask_owner" in seat.tools]
    is_open = thread.brief.hold and turn.round == 1 and not turn.refusal and may_ask(thread, turn)
    return is_open and turn.seat == askers[-1] and bool(_OWN_CASE.search(thread.brief.question))


def _attack(thread: Thread, turn: Turn, seen: Sequence[Post]) -> Task | None:
    claims = tasks.weakest_first(thread, turn, seen)
    targets: dict[str, Sentence] = {}
    for ref, claim in claims.items():
        is_new = all(similarity(claim.text, other.text) < _SAME_CLAIM for other in targets.values())
        # Asked to attack a sound claim, a small model invents a fault, so it attacks at most one.
        if is_new and len(targets) < (_ATTACKS if _is_weak(claim) else 1):
            targets.setdefault(ref.seat, claim)
    if not targets:
        return None
    moves: list[Move] = []
    for seat, claim in targets.items():
        subject = f"{seat} claims “{shorten(claim.text, 200)}”"
        if claim.flagged and claim.support:
            subject += f" The checker doubts it: {claim.support.reason}."
        elif not claim.citations:
            subject += " It cites no passage."
        if _is_weak(claim):
            moves += [Move(lead=f"{subject} What can be said is this:"), _EVIDENCE]
        else:
            moves += [Move(lead=subject), _sentence(lead="That holds only if", new_paragraph=False)]
    text = "Check the weakest claims against the passages."
    if turn.round in thread.round_briefs:
        text = f"{tasks.round_brief(thread, turn)} {text}"
    remarks = tuple(move.lead for move in moves if not move.tokens)
    return Task(text, tuple(moves), remarks=remarks, claims=tuple(claims))


def _reply(thread: Thread, turn: Turn, objection: Post, passages: Sequence[Passage]) -> Task:
    """A seat answers the attack on its own claim, or else takes a side on another's."""
    own = [claim for claim in objection.challenges if claim.seat == turn.seat]
    place = [seat.name for seat in thread.bench.researchers].index(turn.seat)
    claim = own[0] if own else objection.challenges[place % len(objection.challenges)]
    whose = "my" if own else f"{claim.seat}'s"
    subject = f"{objection.seat} attacks {whose} claim “{shorten(claim.text, 200)}”"
    # Left to choose, a small model defends a false claim as readily as a true one.
    attacked = next(s for s in thread.post(claim.post).sentences if s.text == claim.text)
    if not _is_weak(attacked):
        subject += " I stand by it, on this evidence:"
    elif own:
        subject += " I concede that I did not back it. I keep to this:"
    else:
        subject += " The objection stands. I keep to this:"
    answers = (move.but(only_if_new=True) for move in _answers(thread, passages))
    moves = (Move(lead=subject), _EVIDENCE, *answers)
    return Task(f"Reply to {objection.seat}'s objection. {_ANSWER}", moves, (ABSTAIN, subject))


def _is_weak(claim: Sentence) -> bool:
    return claim.flagged or not claim.citations


def _take_brief(thread: Thread, turn: Turn) -> Task:
    move = _question(thread.round_briefs[turn.round]).but(
        choices=(" The", " It", " A", " You", " Yes", " No"), way_out=f" {UNCHANGED}"
    )
    return Task(tasks.round_brief(thread, turn), (move,), (ABSTAIN, UNCHANGED), (UNCHANGED,))


def _conclude(thread: Thread, passages: Sequence[Passage]) -> Task:
    """Only answers: whatever a small editor adds to them tends to take them back."""
    moves = _answers(thread, passages)
    moves += [_question(brief).but(only_if_new=True) for brief in thread.round_briefs.values()]
    text = "\n\n".join([*tasks.editor_notes(thread), f"Write the conclusion. {_ANSWER}"])
    return Task(text, tuple(moves))
