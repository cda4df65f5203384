"""Holding a very small model to the shape of a post.

Such a model answers one short question well, and rambles or copies its prompt when given more
room. So it is asked for a sentence at a time, or picks among sentences that are known to hold.
The shape is moot's, and every opinion the model's: what moot adds only reports a search or a check.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from moot.deliberation.gate import lost_quotations
from moot.deliberation.outcomes import answers
from moot.deliberation.plan import SubQuestion
from moot.deliberation.preparation import weakest_first
from moot.deliberation.thread import Post, Thread, Turn
from moot.deliberation.turns import may_ask
from moot.evidence.markup import cite, defuse
from moot.evidence.quoting import closest
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move
from moot.prompts.conclusion import editor_notes
from moot.prompts.discussion import round_brief
from moot.prompts.task import ABSTAIN, ASK, NO_OBJECTION, UNCHANGED, UNSURE, Task
from moot.text.sentences import split_sentences
from moot.text.words import coverage, shorten

_ANSWER = "Answer from the passages, in full sentences."
_OWN_CASE = re.compile(r"\b(I|[Mm]y|[Ww]e|[Oo]ur)\b")
_ATTACKS = 2
_TOKENS_A_SENTENCE = 40


def guided_task(
    thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]
) -> Task:
    task = _task(thread, turn, seen, passages)
    return replace(task, remarks=(*task.remarks, *(_unsure(s.text) for s in _asked(thread))))


def _task(thread: Thread, turn: Turn, seen: Sequence[Post], passages: Sequence[Passage]) -> Task:
    seat = thread.bench.seat(turn.seat)
    if turn.purpose == "answer":
        return Task(f"The owner asks you a question. {_ANSWER}", (_question(turn.asked),))
    if turn.purpose == "conclude":
        return _conclude(thread, turn, passages)
    if not _is_english(thread):
        return Task(_ANSWER, tuple(_answers(thread, turn, passages)))
    if seat.role == "critic":
        return _attack(thread, turn, passages)
    if turn.round in thread.round_briefs:
        return _take_brief(thread, turn)
    if _should_ask(thread, turn):
        cue = "Before I advise you, I must know one thing about your situation.\n"
        move = _sentence(cue=cue, lead=ASK, choices=(" How", " What", " Which", " Do you"))
        return Task("Ask the owner one question.", (move,), exits=(ASK,))
    if objection := next((post for post in reversed(seen) if post.challenges), None):
        return _reply(thread, turn, objection, passages)
    moves = _answers(thread, turn, passages)
    if turn.reply == "":
        moves.insert(0, _sentence(lead="I assume that"))
    if thread.bench.post_tokens >= 2 * _TOKENS_A_SENTENCE:
        moves.append(_sentence(lead=seat.opener, only_if_new=True))
    return Task(_ANSWER, tuple(moves))


def _is_english(thread: Thread) -> bool:
    # The cues are English, and would drag a model along.
    return thread.brief.language == "en"


def _sentence(**fields: object) -> Move:
    return Move(tokens=_TOKENS_A_SENTENCE, sentences=1).but(**fields)


def _question(text: str) -> Move:
    return _sentence(cue=f"Question: {text}\nAnswer in a full sentence:")


def _asked(thread: Thread) -> list[SubQuestion]:
    """Each requirement in the owner's words, with all that was found for it."""
    return [
        SubQuestion(
            id=f"R{index + 1}",
            question=text if len(thread.requirements) > 1 else thread.question,
            likely=tuple(h for s in thread.steps if s.requirement == index for h in s.likely),
        )
        for index, text in enumerate(thread.requirements)
        if any(step.requirement == index for step in thread.steps)
    ]


def _answers(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> list[Move]:
    """A small model answers whatever it is asked, so moot says where the passages do not.

    An answer that it could not back the first time, it will not back the second.
    """
    has_failed = bool(turn.refusal or (turn.purpose == "conclude" and thread.sent_back))
    moves: list[Move] = []
    for ask in _asked(thread):
        is_open = not (thread.context or any(p.handle in ask.likely for p in passages))
        if not passages or not (is_open or has_failed):
            moves.append(_question(ask.text))
        elif _is_english(thread) or has_failed:
            moves.append(_quoting(_unsure(ask.text), ask.text, passages))
        else:
            # Here only the ranker has judged, and it misses too many answers to have the last word.
            choices = (" The passages say that",)
            moves.append(_question(ask.text).but(choices=choices, way_out=f" {ABSTAIN}"))
    return moves or [_question(thread.question)]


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


def _attack(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    """Asked to attack a sound claim, a small model invents a fault, so it gets at most one."""
    targets: dict[str, Sentence] = {}
    for _, claim in weakest_first(thread, turn.round):
        if len(targets) < (_ATTACKS if claim.flagged or not claim.citations else 1):
            targets.setdefault(claim.statement, claim)
    moves: list[Move] = []
    for claim in targets.values():
        cue = f"Claim: {defuse(claim.statement)}\n"
        if passages and (claim.flagged or not claim.citations):
            quoting = _quoting(f"[{claim.id}] The passages say:", claim.text, passages)
            moves.append(quoting.but(cue=cue))
        else:
            moves.append(_sentence(cue=f"{cue}When would that not hold?\n", lead=f"[{claim.id}]"))
    text = "Check the weakest claims against the passages."
    if turn.round in thread.round_briefs:
        text = f"{round_brief(thread, turn)} {text}"
    remarks = ("The passages say:", NO_OBJECTION)
    return Task(text, tuple(moves or _answers(thread, turn, passages)), (ABSTAIN, *remarks))


def _reply(thread: Thread, turn: Turn, objection: Post, passages: Sequence[Passage]) -> Task:
    """A seat answers the attack on its own claim, or else on another's."""
    own = [claim for claim in objection.challenges if claim.seat == turn.seat]
    place = [seat.name for seat in thread.bench.researchers].index(turn.seat)
    claim = own[0] if own else objection.challenges[place % len(objection.challenges)]
    whose = "my" if own else f"{claim.seat}'s"
    subject = f"{objection.seat} attacks {whose} claim “{shorten(claim.text, 200)}”"
    cue = "\nDo the passages bear it out? Answer in a full sentence:"
    moves = [Move(lead=subject), _sentence(cue=cue, new_paragraph=False)]
    moves += [move.but(only_if_new=True) for move in _answers(thread, turn, passages)]
    return Task(
        f"Reply to {objection.seat}'s objection. {_ANSWER}", tuple(moves), (ABSTAIN, subject)
    )


def _take_brief(thread: Thread, turn: Turn) -> Task:
    move = _question(thread.round_briefs[turn.round]).but(
        choices=(" The", " It", " A", " You", " Yes", " No"), way_out=f" {UNCHANGED}"
    )
    return Task(round_brief(thread, turn), (move,), (ABSTAIN, UNCHANGED), (UNCHANGED,))


def _conclude(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    """Only answers: whatever a small editor adds to them tends to take them back."""
    moves = _answers(thread, turn, passages)
    for index, ask in enumerate(_asked(thread)):
        if sound := _sound_answers(thread, ask, passages):
            moves[index] = Move(cue=_question(ask.text).cue, choices=sound, only_if_new=True)
    moves += [_question(step.text).but(only_if_new=True) for step in thread.added_steps]
    text = "\n\n".join([*editor_notes(thread), f"Write the conclusion. {_ANSWER}"])
    return Task(text, tuple(moves))


def _sound_answers(
    thread: Thread, ask: SubQuestion, passages: Sequence[Passage]
) -> tuple[str, ...]:
    """Each post's best answer to a requirement, unless the owner or a check overturned it."""
    handles = {passage.handle for passage in passages}
    lost = lost_quotations(thread)
    found: dict[str, str] = {}
    for post in thread.research:
        opener = thread.bench.seat(post.seat).opener
        claims = [
            claim
            for claim in answers(thread, post, [ask])
            if not (opener and claim.text.startswith(opener))
            and all(c.passage in handles and c.quote not in lost for c in claim.citations)
        ]
        if best := max(claims, key=lambda c: coverage(ask.text, c.text), default=None):
            cited = " ".join(cite(c.passage, c.quote) for c in best.citations)
            found.setdefault(best.text, f" {best.text} {cited}")
    return tuple(found.values())
