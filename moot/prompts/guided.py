"""Tasks for models too small to follow instructions.

Such a model answers one short question well, and rambles or copies its prompt when given more
room. So moot decides the shape of the post, and the model fills it in a sentence at a time.
It also repeats the last claim that it read, true or not. So where a post must give evidence or
sum up, the model does not write, but picks among sentences that are known to hold.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from moot.deliberation.requirements import answers, put_forward
from moot.deliberation.thread import Post, Thread, Turn
from moot.deliberation.turns import NO_ANSWER, may_ask
from moot.evidence.markup import ABSTAIN, UNSURE, cite, closest, defuse
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move
from moot.prompts import tasks
from moot.prompts.tasks import ASK, UNCHANGED, Task
from moot.text.sentences import split_sentences
from moot.text.words import coverage, shorten, similarity

_ANSWER = "Answer from the passages, in full sentences."
_OWN_CASE = re.compile(r"\b(I|[Mm]y|[Ww]e|[Oo]ur)\b")
_ATTACKS = 2
_SAME_CLAIM = 0.7
_TOKENS_A_SENTENCE = 40


def guided_task(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task | None:
    """None where a turn is better served by its ordinary task."""
    task = _task(thread, turn, seen, passages)
    return task and replace(task, remarks=(*task.remarks, *map(_unsure, thread.requirements)))


def _task(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task | None:
    if not thread.bench.guided or turn.purpose == "grade":
        return None
    if turn.purpose == "answer":
        return Task(f"The owner asks you a question. {_ANSWER}", (_question(turn.asked),))
    if turn.purpose == "conclude":
        return None if thread.brief.format == "memo" else _conclude(thread, turn, passages)
    if not _is_english(thread):
        return Task(_ANSWER, tuple(_answers(thread, turn, passages)))
    if thread.bench.seat(turn.seat).role == "critic":
        return _attack(thread, turn, seen, passages)
    if turn.round in thread.round_briefs:
        return _take_brief(thread, turn)
    if _should_ask(thread, turn):
        cue = "Before I advise you, I must know one thing about your situation.\n"
        move = _sentence(cue=cue, lead=ASK, choices=(" How", " What", " Which", " Do you"))
        return Task("Ask the owner one question.", (move,), exits=(ASK,))
    objection = next((post for post in reversed(seen) if post.challenges), None)
    if objection:
        return _reply(thread, turn, objection, passages)
    moves = _answers(thread, turn, passages)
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


def _answers(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> list[Move]:
    """A small model answers whatever it is asked, so moot says where the passages do not.

    An answer that it could not back the first time, it will not back the second.
    """
    has_failed = bool(turn.refusal or (turn.purpose == "conclude" and thread.sent_back))
    moves: list[Move] = []
    for index, requirement in enumerate(thread.requirements):
        is_open = not any(index in passage.bears_on for passage in passages)
        if not passages or not (is_open or has_failed):
            moves.append(_question(requirement))
        elif _is_english(thread) or has_failed:
            moves.append(_quoting(_unsure(requirement), requirement, passages))
        else:
            # Here only the ranker has judged, and it misses too many answers to have the last word.
            choices = (" The passages say that",)
            moves.append(_question(requirement).but(choices=choices, way_out=f" {ABSTAIN}"))
    return moves


def _unsure(requirement: str) -> str:
    return f"{UNSURE} “{shorten(requirement, 200)}” The nearest that they come is this:"


def _quoting(lead: str, subject: str, passages: Sequence[Passage]) -> Move:
    """After `lead`, one of the passages' own sentences that are nearest to `subject`."""
    found = [(text, p.handle) for p in passages for text in split_sentences(p.text)]
    texts = [text for text, _ in found]
    best = max(range(len(texts)), key=lambda i: coverage(subject, texts[i]), default=0)
    nearest = [found[i] for i in closest(subject, texts)] or found[best : best + 1]
    return Move(lead=lead, choices=tuple(f" {defuse(text)} [{handle}]" for text, handle in nearest))


def _should_ask(thread: Thread, turn: Turn) -> bool:
    """One seat asks, when the owner is there and the question is about their own case."""
    askers = [seat.name for seat in thread.bench.researchers if "ask_owner" in seat.tools]
    is_open = thread.brief.hold and turn.round == 1 and not turn.refusal and may_ask(thread, turn)
    return is_open and turn.seat == askers[-1] and bool(_OWN_CASE.search(thread.brief.question))


def _attack(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task | None:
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
        if _is_weak(claim) and passages:
            moves.append(_quoting(f"{subject} The passages say:", claim.text, passages))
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
    again = (move.but(only_if_new=True) for move in _answers(thread, turn, passages))
    evidence = _quoting(subject, claim.text, passages) if passages else _sentence(lead=subject)
    moves = (evidence, *again)
    return Task(f"Reply to {objection.seat}'s objection. {_ANSWER}", moves, (ABSTAIN, subject))


def _is_weak(claim: Sentence) -> bool:
    return claim.flagged or not claim.citations


def _take_brief(thread: Thread, turn: Turn) -> Task:
    move = _question(thread.round_briefs[turn.round]).but(
        choices=(" The", " It", " A", " You", " Yes", " No"), way_out=f" {UNCHANGED}"
    )
    return Task(tasks.round_brief(thread, turn), (move,), (ABSTAIN, UNCHANGED), (UNCHANGED,))


def _conclude(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    """Only answers: whatever a small editor adds to them tends to take them back."""
    moves = _answers(thread, turn, passages)
    for index, requirement in enumerate(thread.requirements):
        if sound := _sound_answers(thread, index, passages):
            moves[index] = Move(cue=_question(requirement).cue, choices=sound, only_if_new=True)
    moves += [_question(brief).but(only_if_new=True) for brief in thread.round_briefs.values()]
    text = "\n\n".join([*tasks.editor_notes(thread), f"Write the conclusion. {_ANSWER}"])
    return Task(text, tuple(moves))


def _sound_answers(thread: Thread, index: int, passages: Sequence[Passage]) -> tuple[str, ...]:
    """Each post's first answer to a requirement, unless the owner or a check overturned it."""
    handles = {passage.handle for passage in passages}
    checks = thread.gate.sources if thread.gate else ()
    lost = {quote for c in checks for quote in (*c.quotes_gone, *c.quotes_not_in_snapshot)}
    rejected = {verdict.claim for verdict in thread.verdicts if not verdict.accepted}
    found: dict[str, str] = {}
    for post in thread.research:
        opener = thread.bench.seat(post.seat).opener
        for claim in put_forward(thread, post):
            is_view = bool(opener) and claim.text.startswith(opener)
            holds = all(c.passage in handles and c.quote not in lost for c in claim.citations)
            if holds and not (is_view or claim.text in rejected) and answers(thread, claim, index):
                cited = " ".join(cite(c.passage, c.quote) for c in claim.citations)
                found.setdefault(post.id, f" {claim.text} {cited}")
    return tuple(dict.fromkeys(found.values()))
