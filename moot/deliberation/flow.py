"""How a thread moves on by itself: rounds, the hold, the conclusion and the gate."""

from moot.deliberation import judging, research
from moot.deliberation.change import Change
from moot.deliberation.closing import Closing
from moot.deliberation.discussion import Comparison, Hold, Post
from moot.deliberation.effects import Say, Show
from moot.deliberation.gate import judge_conclusion
from moot.deliberation.jobs import reminder_lead
from moot.deliberation.passages import most_useful, publish
from moot.deliberation.states import IN_REVIEW, WORKING, Trigger
from moot.deliberation.thread import Thread
from moot.deliberation.work import IN_A_ROUND, Task
from moot.evidence.records import Prose
from moot.text.words import counted

NO_SOURCES = (
    "The first searches found no source. A seat that finds none either need not cite, and all "
    "that it writes is marked as a guess."
)
_OF_THE_CONCLUSION: tuple[Task, ...] = ("compare", "conclude", "revise", "grade")


def advance(change: Change) -> None:
    """Make every move that waits for nothing."""
    thread = change.thread
    if thread.state in (*WORKING, *IN_REVIEW) and thread.evidence.is_surveyed:
        research.advance(change)
        judging.advance(change)
    _show_posts(change)
    _publish(change)
    if thread.state == "grounding" and not thread.is_researching:
        _begin_discussion(change)
    if thread.state == "discussing" and not thread.is_researching:
        _advance_discussion(change)
    if thread.state == "concluding" and not thread.is_researching:
        _advance_conclusion(change)
    if thread.state == "gating":
        _advance_gate(change)


def begin_round(change: Change) -> None:
    discussion = change.thread.discussion
    discussion.round += 1
    discussion.critic_called = False
    forget_comparison(change)
    if brief := discussion.briefs.get(discussion.round):
        research.add_step(change, brief)
        research.advance(change)
    for seat in change.thread.bench.researchers:
        change.add_turn(seat.name, "round")


def begin_conclusion(change: Change) -> None:
    change.fire("conclude")
    change.thread.discussion.hold = None


def begin_gate(change: Change, trigger: Trigger) -> None:
    """A text that its author left as it was keeps its grades."""
    thread = change.thread
    change.fire(trigger)
    if trigger == "gate again":
        thread.closing.grades = thread.closing.inspection = None
    if thread.closing.grades is None:
        change.add_turn(thread.bench.critic.name, "grade")


def reopen(change: Change) -> None:
    """Back to the discussion. A conclusion that was written stays a post, but no longer counts."""
    thread = change.thread
    change.fire("reopen")
    drop_turns(change, _OF_THE_CONCLUSION)
    thread.discussion.hold = thread.discussion.comparison = None
    thread.closing = Closing()


def forget_comparison(change: Change) -> None:
    """Posts are to come that it has not seen."""
    drop_turns(change, ("compare",))
    change.thread.discussion.comparison = None


def drop_turns(change: Change, tasks: tuple[Task, ...]) -> None:
    for turn in change.thread.turns:
        if turn.task in tasks:
            change.drop_turn(turn)


def unless_reopened(thread: Thread) -> str:
    """What to add to a reply about something that comes too late for the editor."""
    is_late = not is_editor_to_come(thread)
    return " The conclusion stays as it is unless you ask for `/onemoreround`." * is_late


def is_editor_to_come(thread: Thread) -> bool:
    """Whether the editor has yet to begin writing. Until then it hears of anything new."""
    return thread.conclusion is None and not any(
        turn.task == "conclude" and (turn.sections or not thread.will_hear(turn))
        for turn in thread.turns
    )


def ring_hold_alarm(change: Change) -> None:
    thread, hold = change.thread, change.thread.discussion.hold
    assert hold is not None
    if hold.reminded_at is None:
        thread.discussion.hold = hold.but(reminded_at=change.at)
        soon = duration(reminder_lead(thread))
        said = Say(
            heading="Still holding",
            text=f"The editor will conclude in {soon} unless you write here.",
            mention=True,
            choices=("/conclude",),
        )
        change.effects.append(said)
    else:
        waited = duration(thread.brief.hold_seconds)
        change.note([f"The hold was released after {waited} without a message from you."])
        begin_conclusion(change)


def follow_clock(change: Change, jump: float) -> None:
    """Shift each wait with the clock, so that only time in which moot was awake counts."""
    thread = change.thread
    latest = change.at + thread.brief.answer_seconds
    for turn in thread.turns:
        if turn.status == "waiting":
            change.put(turn.but(waits_until=min(turn.waits_until + jump, latest)))
    if (hold := thread.discussion.hold) and hold.quiet_since is not None:
        thread.discussion.hold = hold.but(
            quiet_since=min(hold.quiet_since + jump, change.at),
            reminded_at=hold.reminded_at and min(hold.reminded_at + jump, change.at),
        )
    way = "ahead" if jump > 0 else "back"
    change.note(
        [f"The clock jumped {duration(abs(jump))} {way}. That does not count as waiting for you."]
    )


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second")


def _is_discussion(post: Post) -> bool:
    return post.kind == "answer" or (post.kind == "turn" and post.role != "editor")


def _round_is_busy(thread: Thread) -> bool:
    return any(turn.task in IN_A_ROUND for turn in thread.turns) or any(
        post.kind == "turn" and not post.checked for post in thread.posts
    )


def _show_posts(change: Change) -> None:
    """A round's posts are shown in roster order. Questions and direct answers go at once.

    A conclusion waits until its author has answered the doubts about it.
    """
    thread = change.thread
    places = {seat.name: place for place, seat in enumerate(thread.bench.seats)}
    owed = [(t.round, places[t.seat]) for t in thread.turns if t.task in IN_A_ROUND]
    for post in thread.in_order:
        if post.shown:
            continue
        place = (post.round, places[post.seat])
        in_roster = post.kind != "question" and not post.asked
        if in_roster and not post.checked:
            owed.append(place)
        is_next = not (in_roster and any(earlier < place for earlier in owed))
        is_next &= post.id != thread.closing.conclusion_id or thread.state in IN_REVIEW
        if post.checked and (is_next or thread.state in ("failed", "cancelled")):
            change.put(post.but(shown=True))
            change.effects.append(Show(what="post", ids=(post.id,)))


def _publish(change: Change) -> None:
    """The transcript grows only while no round turn is open, so all of them see the same one."""
    thread = change.thread
    if not _round_is_busy(thread):
        publish(thread, (p.id for p in thread.in_order if _is_discussion(p) and p.checked))


def _begin_discussion(change: Change) -> None:
    thread = change.thread
    change.note(research.what_gave_nothing(thread), aloud=False)
    if not most_useful(thread, thread.steps, 1):
        change.note([NO_SOURCES], aloud=False)
    change.effects.append(Show(what="grounding"))
    change.fire("plan researched")
    if thread.discussion.rounds:
        begin_round(change)


def _advance_discussion(change: Change) -> None:
    thread, discussion = change.thread, change.thread.discussion
    if _round_is_busy(thread):
        return
    if not (thread.research or thread.bench.is_solo):
        change.fail(_why_no_research(thread))
    elif not (discussion.critic_called or thread.bench.is_solo):
        _call_critic(change)
    elif discussion.round < discussion.rounds:
        begin_round(change)
    elif thread.bench.is_solo or _is_compared(change):
        if not thread.bench.is_solo:
            change.effects.append(Show(what="comparison"))
        if thread.brief.hold and not thread.bench.is_solo:
            _begin_hold(change)
        else:
            begin_conclusion(change)


def _call_critic(change: Change) -> None:
    """With nothing new to test, its model is spared."""
    thread, discussion = change.thread, change.thread.discussion
    discussion.critic_called = True
    turn = change.add_turn(thread.bench.critic.name, "object")
    has_news = any(post.claims for post in thread.research if post.round == discussion.round)
    if not (has_news or discussion.round == 1 or discussion.round in discussion.briefs):
        change.drop_turn(turn)
        change.put(change.new_post(turn, Prose.remark("Nothing new was claimed."), "turn"))
        advance(change)


def _is_compared(change: Change) -> bool:
    """If not, the critic is asked."""
    thread = change.thread
    if thread.discussion.comparison is None and all(t.task != "compare" for t in thread.turns):
        change.add_turn(thread.bench.critic.name, "compare")
    return thread.discussion.comparison is not None


def _why_no_research(thread: Thread) -> str:
    seats_by_cause: dict[str, list[str]] = {}
    for post in thread.in_order:
        if post.failure and not post.asked:
            seats_by_cause.setdefault(post.failure, []).append(post.seat)
    causes = (f" {', '.join(seats)}: {cause}." for cause, seats in seats_by_cause.items())
    return "No researcher produced a post, and moot never concludes from nothing." + "".join(causes)


def _begin_hold(change: Change) -> None:
    thread = change.thread
    change.fire("hold")
    thread.discussion.hold = Hold(number=thread.serial)
    rounds = counted(thread.discussion.round, "round")
    said = Say(
        heading="Holding for you",
        text=f"The panel has stopped after {rounds}. Ask a seat with "
        f"`@{thread.bench.critic.name} your question`, run `/onemoreround your brief`, or "
        f"`/conclude`. After {duration(thread.brief.hold_seconds)} without a message from you, "
        "the editor concludes.",
        mention=True,
        receipt=str(thread.serial),
        choices=("/conclude",),
    )
    change.effects.append(said)


def _advance_conclusion(change: Change) -> None:
    thread = change.thread
    is_busy = any(turn.task in ("conclude", "revise", "answer") for turn in thread.turns)
    if is_busy or not all(post.checked for post in thread.posts):
        return
    if thread.conclusion:
        begin_gate(change, "conclusion written")
    elif thread.bench.is_solo or _is_compared(change):
        change.add_turn(thread.bench.editor.name, "conclude")


def _advance_gate(change: Change) -> None:
    thread, closing = change.thread, change.thread.closing
    # A lone seat has no discussion to compare before it writes, only sources, and that is judging.
    documents = [source for source in thread.sources if source.kind in ("web", "file", "note")]
    if thread.judge.who != "model" or len(documents) < 2:
        thread.discussion.comparison = thread.discussion.comparison or Comparison(is_made=False)
    if not _is_compared(change) or closing.grades is None or closing.inspection is None:
        return
    gate, complaints = judge_conclusion(thread, change.at)
    closing.gate = gate
    if complaints and not closing.sent_back:
        closing.sent_back = complaints
        reasons = dict.fromkeys(complaint.reason for complaint in complaints)
        change.say("Back to the editor", "\n".join(f"- {reason}" for reason in reasons))
        change.fire("send back")
        change.add_turn(thread.bench.editor.name, "revise")
    else:
        change.fire("pass" if gate.passed else "block", " ".join(gate.failures))
        _show_posts(change)
        change.effects.append(Show(what="gate"))
