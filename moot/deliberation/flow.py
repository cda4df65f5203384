"""How a thread moves on by itself: rounds, the hold, the conclusion and the gate."""

from moot.deliberation import mending, outline, preparation, research
from moot.deliberation.change import Change
from moot.deliberation.effects import Show
from moot.deliberation.gate import judge_conclusion
from moot.deliberation.jobs import reminder_lead
from moot.deliberation.states import IN_REVIEW, WORKING, Trigger
from moot.deliberation.thread import Hold, Post, Thread
from moot.text.words import counted

NO_SOURCES = (
    "No source could be had. The citation rule is waived, and all that the panel writes "
    "without one is marked as hypothesis."
)


def advance(change: Change) -> None:
    """Make every move that waits for nothing."""
    _show_posts(change)
    _publish(change)
    thread = change.thread
    if thread.state in (*WORKING, *IN_REVIEW) and thread.grounded:
        research.advance(change)
    if thread.state == "grounding" and not thread.is_researching:
        _begin_discussion(change)
    if thread.state == "discussing" and not thread.is_researching:
        _advance_discussion(change)
    if thread.state == "concluding" and not thread.is_researching:
        _advance_conclusion(change)
    elif thread.state == "gating":
        _advance_gate(change)


def begin_round(change: Change) -> None:
    thread = change.thread
    thread.round += 1
    thread.critic_called = False
    if brief := thread.round_briefs.get(thread.round):
        research.add_step(change, brief)
        research.advance(change)
    for seat in thread.bench.researchers:
        lookups = preparation.for_researcher(thread, seat, thread.round)
        change.add_turn(seat.name, "round", preparation=lookups)


def begin_conclusion(change: Change) -> None:
    change.fire("conclude")
    change.thread.hold = None


def begin_gate(change: Change, trigger: Trigger) -> None:
    thread = change.thread
    change.fire(trigger)
    thread.grades = thread.inspection = None
    change.add_turn(thread.bench.critic.name, "grade")


def reopen(change: Change) -> None:
    """Back to the discussion. A conclusion that was written stays a post, but no longer counts."""
    thread = change.thread
    change.fire("reopen")
    thread.turns = [turn for turn in thread.turns if turn.purpose in ("read", "round", "answer")]
    thread.hold = thread.conflicts = thread.conclusion_id = thread.gate = None
    thread.sent_back, thread.outline, thread.disputes = [], [], []
    thread.outline_usage = None


def unless_reopened(thread: Thread) -> str:
    """What to add to a reply about something that comes too late for the editor."""
    is_begun = thread.conclusion or thread.outline or _editor_is_busy(thread)
    return " The conclusion stays as it is unless you ask for `/onemoreround`." * bool(is_begun)


def ring_hold_alarm(change: Change) -> None:
    thread = change.thread
    assert thread.hold is not None
    if thread.hold.reminded_at is None:
        thread.hold = thread.hold.but(reminded_at=change.at)
        change.say(
            "Still holding",
            f"The editor will conclude in {duration(reminder_lead(thread))} unless you write here.",
            mention=True,
            choices=("/conclude",),
        )
    else:
        waited = duration(thread.brief.hold_seconds)
        change.note([f"The hold was released after {waited} without a message from you."])
        begin_conclusion(change)


def follow_clock(change: Change, jump: float) -> None:
    """Shift each wait with the clock, so that only time in which moot was awake counts."""
    thread = change.thread
    for turn in thread.turns:
        if turn.status == "waiting":
            change.update_turn(
                turn,
                waits_until=min(turn.waits_until + jump, change.at + thread.brief.answer_seconds),
            )
    if (hold := thread.hold) and hold.quiet_since is not None:
        thread.hold = hold.but(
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
    return any(turn.purpose == "round" for turn in thread.turns) or any(
        post.kind == "turn" and not post.checked for post in thread.posts
    )


def _show_posts(change: Change) -> None:
    """A round's posts are shown in roster order. Questions and direct answers go at once."""
    thread = change.thread
    places = {seat.name: place for place, seat in enumerate(thread.bench.seats)}
    owed = [(t.round, places[t.seat]) for t in thread.turns if t.purpose == "round"]
    for post in thread.in_order:
        if post.shown:
            continue
        place = (post.round, places[post.seat])
        in_roster = post.kind != "question" and not post.asked
        if in_roster and not post.checked:
            owed.append(place)
        is_next = not (in_roster and any(earlier < place for earlier in owed))
        is_next &= post.id != thread.conclusion_id or not mending.is_mending(thread)
        if post.checked and (is_next or thread.state in ("failed", "cancelled")):
            change.update_post(post, shown=True)
            change.effects.append(Show(what="post", post=post.id))


def _publish(change: Change) -> None:
    """The transcript grows only while no round turn is open, so all of them see the same one."""
    thread = change.thread
    if not _round_is_busy(thread):
        thread.transcript += [
            post.id
            for post in thread.in_order
            if _is_discussion(post) and post.checked and post.id not in thread.transcript
        ]


def _begin_discussion(change: Change) -> None:
    thread = change.thread
    thread.core = research.choose_core(thread)
    change.note(research.what_gave_nothing(thread), aloud=False)
    if not thread.core:
        change.note([NO_SOURCES], aloud=False)
    change.effects.append(Show(what="grounding"))
    change.fire("plan researched")
    if thread.rounds:
        begin_round(change)


def _advance_discussion(change: Change) -> None:
    thread = change.thread
    if _round_is_busy(thread):
        return
    if not (thread.research or thread.bench.is_solo):
        change.fail(_why_no_research(thread))
        return
    if not (thread.critic_called or thread.bench.is_solo):
        thread.critic_called = True
        critic = thread.bench.critic.name
        change.add_turn(critic, "round", preparation=preparation.for_critic(thread))
        return
    if _brought_nothing(thread):
        change.note([f"Round {thread.round} brought no new passage and no dispute."])
    if thread.round < thread.rounds:
        begin_round(change)
    elif thread.brief.hold and not thread.bench.is_solo:
        _begin_hold(change)
    else:
        begin_conclusion(change)


def _why_no_research(thread: Thread) -> str:
    seats_by_cause: dict[str, list[str]] = {}
    for post in thread.in_order:
        if post.failure and not post.asked:
            seats_by_cause.setdefault(post.failure, []).append(post.seat)
    causes = (f" {', '.join(seats)}: {cause}." for cause, seats in seats_by_cause.items())
    return "No researcher produced a post, and moot never concludes from nothing." + "".join(causes)


def _brought_nothing(thread: Thread) -> bool:
    number = thread.round
    return (
        number > 1
        and not any(passage.round == number for passage in thread.passages)
        and not any(post.challenges for post in thread.posts if post.round == number)
    )


def _begin_hold(change: Change) -> None:
    thread = change.thread
    change.fire("hold")
    thread.hold = Hold(number=thread.serial)
    rounds = counted(thread.round, "round")
    change.say(
        "Holding for you",
        f"The panel has stopped after {rounds}. Ask a seat with "
        f"`@{thread.bench.critic.name} your question`, run `/onemoreround your brief`, or "
        f"`/conclude`. After {duration(thread.brief.hold_seconds)} without a message from you, "
        "the editor concludes.",
        mention=True,
        receipt=str(thread.hold.number),
        choices=("/conclude",),
    )


def _advance_conclusion(change: Change) -> None:
    thread = change.thread
    if thread.conflicts is None or _editor_is_busy(thread):
        return
    if thread.conclusion is None and thread.brief.format == "answer":
        change.add_turn(thread.bench.editor.name, "conclude")
    elif thread.conclusion is None or outline.is_unfinished(thread):
        outline.advance(change)
    elif thread.conclusion.checked:
        begin_gate(change, "conclusion written")


def _editor_is_busy(thread: Thread) -> bool:
    return any(turn.purpose in ("conclude", "section", "mend") for turn in thread.turns)


def _advance_gate(change: Change) -> None:
    thread = change.thread
    if thread.grades is None or thread.inspection is None:
        return
    gate = thread.gate = judge_conclusion(thread, change.at)
    complaints = [*gate.failures, *gate.doubts]
    is_long = thread.brief.format != "answer"
    if complaints and not thread.sent_back and (not is_long or outline.needs_revision(thread)):
        thread.sent_back = complaints
        change.say("Back to the editor", "\n".join(f"- {text}" for text in complaints))
        change.fire("send back")
        if is_long:
            outline.revise(change)
        else:
            change.add_turn(thread.bench.editor.name, "conclude")
    else:
        change.fire("pass" if gate.passed else "block", " ".join(gate.failures))
        change.effects.append(Show(what="gate"))
