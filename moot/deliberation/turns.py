"""What becomes of a turn: a post, a second attempt, a lookup, a question, or a missing turn."""

from collections import Counter

from moot.deliberation import mending, outline, research
from moot.deliberation.change import Change
from moot.deliberation.events import Draft
from moot.deliberation.flow import duration
from moot.deliberation.provenance import origins, traced
from moot.deliberation.thread import ClaimRef, Thread, Turn
from moot.evidence.records import Prose, Sentence
from moot.text.words import words

MAX_CRASHES = 3
UNCITED = "it cited no passage"
_LOOP_WORDS, _LOOP_REPEATS = 8, 3


def may_look_up(thread: Thread, turn: Turn) -> bool:
    return (
        "web" in thread.bench.seat(turn.seat).tools
        and turn.purpose in ("round", "answer")
        and len(turn.lookups) < thread.bench.lookups
    )


def may_ask(thread: Thread, turn: Turn) -> bool:
    tools = thread.bench.seat(turn.seat).tools
    return "ask_owner" in tools and turn.purpose == "round" and not turn.question


def take_draft(change: Change, turn: Turn, draft: Draft) -> None:
    thread = change.thread
    change.note(draft.notices)
    usage = turn.usage.plus(draft.usage) if turn.usage else draft.usage
    if draft.lookup or draft.question:
        # Pausing for a lookup or a question is not a failed attempt.
        usage = usage.but(attempts=usage.attempts - 1)
    turn = change.update_turn(turn, usage=usage)
    if turn.purpose in ("plan", "read"):
        research.take_reply(change, turn, draft)
    elif turn.purpose == "mend":
        mending.take_reply(change, turn, draft.prose)
    elif turn.purpose == "grade":
        change.drop_turn(turn)
        thread.other_usage.append(usage)
        thread.grades, thread.admitted_gaps = list(draft.grades), list(draft.admitted_gaps)
    elif draft.lookup and may_look_up(thread, turn):
        change.update_turn(turn, status="looking", lookups=(*turn.lookups, draft.lookup))
    elif draft.question and may_ask(thread, turn):
        _ask_owner(change, turn, draft)
    elif fault := find_fault(thread, turn, draft):
        turn = change.update_turn(turn, discarded=(*turn.discarded, draft.raw))
        if turn.refusal:
            give_up(change, turn, f"it was refused twice, because {fault}")
        else:
            change.requeue(turn, refusal=fault)
    else:
        _accept(change, turn, draft)


def find_fault(thread: Thread, turn: Turn, draft: Draft) -> str:
    """Why a draft cannot be a post, in words for both the model and the owner."""
    if draft.lookup or draft.question:
        return "it asked for a search or an answer that it may not have"
    if draft.usage.stop_reason == "reasoning":
        return "it held only reasoning"
    if _loops(draft.prose.sentences):
        return "it repeated itself"
    if draft.usage.stop_reason == "length":
        return "it was cut off before its end"
    # On a guided bench that wording is moot's own, and another attempt would be given it again.
    may_mend = not (turn.refusal or thread.bench.guided)
    if draft.abstains and may_mend and _quotes_a_finding(thread, draft.prose):
        return "it said that the sources do not answer, and then answered from them"
    if draft.unchanged or draft.abstains:
        return ""
    if not draft.prose.claims:
        return "it was empty"
    if _is_attack(thread, turn) and not turn.refusal and _only_copies(thread, draft):
        return "it only copied the claims that it was to attack"
    if _must_cite(thread, turn) and draft.had_passages and not draft.prose.citations:
        return UNCITED
    return ""


def _must_cite(thread: Thread, turn: Turn) -> bool:
    if turn.purpose == "conclude":
        # A lone seat is asked once. The check may still find its sources.
        found = any(step.findings for step in thread.steps) and thread.bench.is_solo
        return (found and not turn.refusal) or any(post.citations for post in thread.research)
    if turn.purpose == "section":
        # It is asked once: a section marked as inference is worth more than a hole.
        return thread.section(turn.subject).kind in outline.FROM_PASSAGES and not turn.refusal
    return turn.purpose == "round" and thread.bench.seat(turn.seat).role == "researcher"


def _quotes_a_finding(thread: Thread, prose: Prose) -> bool:
    found = [citation for step in thread.steps for citation in step.citations]
    is_all_found = all(step.findings for step in thread.steps)
    return is_all_found and any(a.overlaps(b) for a in prose.citations for b in found)


def _is_attack(thread: Thread, turn: Turn) -> bool:
    return turn.purpose == "round" and thread.bench.seat(turn.seat).role == "critic"


def _only_copies(thread: Thread, draft: Draft) -> bool:
    """A very small model is held to such sentences, so a guided bench lets them pass."""
    said = {claim.text for post in thread.research for claim in post.claims}
    return not thread.bench.guided and all(claim.text in said for claim in draft.prose.claims)


def take_crash(change: Change, turn: Turn, reason: str) -> None:
    if turn.crashes + 1 >= MAX_CRASHES:
        give_up(change, turn, f"{reason}, {MAX_CRASHES} times over")
    else:
        change.note([f"{turn.seat}'s turn is being redone: {reason}."])
        change.requeue(turn, crashes=turn.crashes + 1)


def give_up(change: Change, turn: Turn, reason: str, by_owner: bool = False) -> None:
    thread = change.thread
    if turn.purpose in ("plan", "read"):
        research.go_on_without(change, turn, reason)
    elif turn.purpose == "section" and thread.section(turn.subject).kind != "answer":
        outline.go_on_without(change, turn, reason)
    elif turn.purpose == "mend":
        change.note([f"A flagged sentence could not be mended: {reason}."])
        mending.take_reply(change, turn, Prose())
    elif turn.purpose == "grade":
        change.drop_turn(turn)
        change.note([f"The requirements are ungraded: {reason}."])
        thread.grades = []
    elif turn.purpose in ("round", "answer"):
        change.report_missing(turn, reason, by_owner)
    elif thread.conclusion is None:
        change.drop_turn(turn)
        change.fail(f"The editor wrote no conclusion: {reason}.")
    else:
        change.drop_turn(turn)
        thread.outline, thread.outline_usage = [], None
        change.note([f"The editor's revision failed, so its first draft stands: {reason}."])


def _ask_owner(change: Change, turn: Turn, draft: Draft) -> None:
    brief, question = change.thread.brief, Prose.remark(draft.question)
    change.add_post(turn, question, kind="question", saw=draft.saw, raw=draft.raw, checked=True)
    turn = change.update_turn(turn, question=draft.question, usage=None)
    if brief.hold:
        change.update_turn(turn, status="waiting", waits_until=change.at + brief.answer_seconds)
    else:
        change.requeue(turn, reply="")


def stop_waiting(change: Change, turn: Turn) -> None:
    waited = duration(change.thread.brief.answer_seconds)
    change.note([f"{turn.seat} had no answer in {waited}, and goes on with a stated assumption."])
    change.requeue(turn, reply="")


def _accept(change: Change, turn: Turn, draft: Draft) -> None:
    thread, prose = change.thread, draft.prose
    change.drop_turn(turn)
    if turn.purpose == "section":
        outline.take_section(change, turn, prose, draft.raw)
        return
    challenges: list[ClaimRef] = []
    if thread.bench.seat(turn.seat).role == "critic":
        challenges = [ref for sentence in prose.sentences for ref in origins(thread, sentence)]
    elif turn.purpose == "conclude":
        prose = traced(thread, prose)
    post = change.add_post(
        turn,
        change.identify(prose),
        kind="answer" if turn.purpose == "answer" else "turn",
        saw=draft.saw,
        abstains=draft.abstains,
        challenges=tuple(dict.fromkeys(challenges)),
        recalled=draft.recalled,
        raw=draft.raw,
        discarded=turn.discarded,
    )
    if turn.purpose == "conclude":
        thread.conclusion_id = post.id


def _loops(sentences: tuple[Sentence, ...]) -> bool:
    said = words(" ".join(sentence.text for sentence in sentences if sentence.mark != "remark"))
    runs = Counter(zip(*(said[i:] for i in range(_LOOP_WORDS)), strict=False))
    repeated = sum(count for count in runs.values() if count >= _LOOP_REPEATS)
    return repeated > runs.total() / 3
