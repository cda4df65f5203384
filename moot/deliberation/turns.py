"""What becomes of a turn: a post, a second attempt, a lookup, a question, or a missing turn."""

from collections import Counter

from moot.deliberation.change import Change
from moot.deliberation.events import Draft, Findings
from moot.deliberation.flow import duration
from moot.deliberation.thread import Thread, Turn
from moot.evidence.records import Passage, Sentence
from moot.text.words import words

MAX_CRASHES = 3
NO_ANSWER = "The owner cannot answer your question. Begin by stating what you assume, and carry on."
_LOOP_WORDS, _LOOP_REPEATS = 8, 3


def may_look_up(thread: Thread, turn: Turn) -> bool:
    return (
        "web" in thread.bench.seat(turn.seat).tools
        and turn.purpose in ("round", "answer")
        and len(turn.lookups) < thread.bench.lookups
    )


def may_ask(thread: Thread, turn: Turn) -> bool:
    tools = thread.bench.seat(turn.seat).tools
    return "ask_owner" in tools and turn.purpose == "round" and not turn.has_asked


def take_draft(change: Change, turn: Turn, draft: Draft) -> None:
    thread = change.thread
    change.note(draft.notices)
    usage = turn.usage.plus(draft.usage) if turn.usage else draft.usage
    if draft.lookup or draft.question:
        # Pausing for a lookup or a question is not a failed attempt.
        usage = usage.but(attempts=usage.attempts - 1)
    turn = change.update_turn(turn, usage=usage)
    if turn.purpose == "grade":
        change.drop_turn(turn)
        thread.other_usage.append(usage)
        thread.grades = list(draft.grades)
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
    if _loops(draft.sentences):
        return "it repeated itself"
    if draft.usage.stop_reason == "length":
        return "it was cut off before its end"
    has_claims = any(sentence.mark != "remark" for sentence in draft.sentences)
    unchanged = draft.unchanged and turn.purpose == "round" and turn.round in thread.round_briefs
    if unchanged or draft.abstains:
        return ""
    if not has_claims:
        return "it was empty"
    if turn.purpose == "conclude":
        must_cite = any(post.citations for post in thread.research)
    else:
        must_cite = turn.purpose == "round" and thread.bench.seat(turn.seat).role == "researcher"
    if must_cite and draft.had_passages and not any(s.citations for s in draft.sentences):
        return "it cited no passage"
    return ""


def take_crash(change: Change, turn: Turn, reason: str) -> None:
    if turn.crashes + 1 >= MAX_CRASHES:
        give_up(change, turn, f"{reason}, {MAX_CRASHES} times over")
    else:
        change.note([f"{turn.seat}'s turn is being redone: {reason}."])
        change.requeue(turn, crashes=turn.crashes + 1)


def give_up(change: Change, turn: Turn, reason: str) -> None:
    thread = change.thread
    if turn.purpose == "grade":
        change.drop_turn(turn)
        change.note([f"The requirements are ungraded: {reason}."])
        thread.grades = []
    elif turn.purpose != "conclude":
        change.report_missing(turn, reason)
    elif thread.conclusion is None:
        change.drop_turn(turn)
        change.fail(f"The editor wrote no conclusion: {reason}.")
    else:
        change.drop_turn(turn)
        change.note([f"The editor's revision failed, so its first draft stands: {reason}."])


def take_findings(change: Change, findings: Findings, finder: str | None) -> list[Passage]:
    """Give each new excerpt a handle."""
    thread = change.thread
    known = {source.id for source in thread.sources}
    thread.sources += [source for source in findings.sources if source.id not in known]
    thread.searches += [search.but(seat=finder) for search in findings.searches]
    thread.result_links = list(dict.fromkeys([*thread.result_links, *findings.links]))
    held = {(p.source, p.start) for p in thread.passages if p.finder in (None, finder)}
    fresh = [
        excerpt for excerpt in findings.excerpts if (excerpt.source, excerpt.start) not in held
    ]
    passages = [
        Passage(handle=f"S{number}", finder=finder, **dict(excerpt))
        for number, excerpt in enumerate(fresh, len(thread.passages) + 1)
    ]
    thread.passages += passages
    return passages


def take_lookup(change: Change, turn: Turn, findings: Findings) -> None:
    passages = take_findings(change, findings, turn.seat)
    lookup = turn.lookups[-1]
    result = ", ".join(passage.handle for passage in passages) or "no new passage"
    report = [f"You asked to {lookup.action} {lookup.target}, which gave {result}."]
    report += findings.notices
    if findings.links and lookup.action == "search":
        report.append(f"Results that you may read: {' '.join(findings.links[:5])}")
    change.note(f"{turn.seat}'s {lookup.action}: {notice}" for notice in findings.notices)
    change.requeue(turn, " ".join(report))


def _ask_owner(change: Change, turn: Turn, draft: Draft) -> None:
    brief = change.thread.brief
    question = (Sentence(text=draft.question, mark="remark"),)
    change.add_post(
        turn, kind="question", sentences=question, saw=draft.saw, raw=draft.raw, checked=True
    )
    asked = f"You asked the owner: {draft.question}"
    turn = change.update_turn(turn, has_asked=True, usage=None, learnt=(*turn.learnt, asked))
    if brief.hold:
        change.update_turn(turn, status="waiting", waits_until=change.at + brief.answer_seconds)
    else:
        change.requeue(turn, NO_ANSWER)


def stop_waiting(change: Change, turn: Turn) -> None:
    waited = duration(change.thread.brief.answer_seconds)
    change.note([f"{turn.seat} had no answer in {waited}, and goes on with a stated assumption."])
    change.requeue(turn, NO_ANSWER)


def _accept(change: Change, turn: Turn, draft: Draft) -> None:
    change.drop_turn(turn)
    post = change.add_post(
        turn,
        kind="answer" if turn.purpose == "answer" else "turn",
        sentences=draft.sentences,
        saw=draft.saw,
        abstains=draft.abstains,
        challenges=draft.challenges,
        recalled=draft.recalled,
        raw=draft.raw,
        discarded=turn.discarded,
    )
    if turn.purpose == "conclude":
        change.thread.conclusion_id = post.id


def _loops(sentences: tuple[Sentence, ...]) -> bool:
    said = words(" ".join(sentence.text for sentence in sentences if sentence.mark != "remark"))
    runs = Counter(zip(*(said[i:] for i in range(_LOOP_WORDS)), strict=False))
    repeated = sum(count for count in runs.values() if count >= _LOOP_REPEATS)
    return repeated > runs.total() / 3
