"""Answers to the commands that only ask."""

from collections.abc import Iterable, Sequence

from moot.deliberation.flow import duration
from moot.deliberation.thread import Thread
from moot.render.inert import inert
from moot.render.markdown import bullets
from moot.store.index import Summary
from moot.text.words import counted, shorten

ERRANDS = {
    "survey": "gathering sources",
    "source": "reading a new source",
    "act": "looking something up",
    "appoint": "choosing the judge",
    "review": "checking citations",
    "inspect": "checking links and quotations",
    "turn": "waiting for a model",
}
_TURN_STATUS = {
    "running": "Speaking",
    "queued": "Queued",
    "acting": "Looking something up",
    "waiting": "Waiting for your answer",
}
_LISTED = 20


def stage(thread: Thread) -> str:
    if thread.state == "discussing" and thread.discussion.rounds:
        return f"Round {thread.discussion.round} of {thread.discussion.rounds}"
    return thread.state.capitalize()


def progress_line(thread: Thread, doing: str) -> str:
    return f"{stage(thread)}: {doing}"


def at_work(turns: Iterable[tuple[str, str]]) -> str:
    """From each running turn's seat, and what it is doing."""
    seats: dict[str, dict[str, None]] = {}
    for seat, doing in turns:
        seats.setdefault(doing, {})[seat] = None
    return "; ".join(
        f"{', '.join(others)} and {last} are {doing.replace(' its ', ' their ')}"
        if others
        else f"{last} is {doing}"
        for doing, (*others, last) in seats.items()
    )


def of_thread(thread: Thread, other_threads: int) -> str:
    lines = [
        f"{words}: {', '.join(seats)}."
        for status, words in _TURN_STATUS.items()
        if (seats := dict.fromkeys(turn.seat for turn in thread.turns if turn.status == status))
    ]
    if thread.missing:
        lines.append(f"{counted(len(thread.missing), 'turn')} missing. `/retry` reruns them.")
    if thread.state == "held":
        wait = duration(thread.brief.hold_seconds)
        lines.append(f"`/conclude` ends the hold, as {wait} without a message from you would.")
    if thread.state in ("ready", "blocked"):
        lines.append(how_to_approve(thread))
    elif thread.reason:
        lines.append(inert(thread.reason))
    if other_threads:
        lines.append(f"{counted(other_threads, 'other thread')} in the queue.")
    posts = counted(sum(post.kind != "missing" for post in thread.posts), "post")
    return f"**{stage(thread)}** · thread {thread.id} · {posts}\n{bullets(lines)}".strip()


def overview(open_threads: Sequence[Thread], in_review: Sequence[Summary]) -> str:
    lines = [
        f"{thread.id} {inert(shorten(thread.brief.title, 60))}: {stage(thread).lower()}, "
        f"{counted(len(thread.turns), 'turn')} queued"
        for thread in open_threads
    ]
    lines += [f"{s['id']} {inert(shorten(s['title'], 60))}: {s['state']}" for s in in_review]
    if len(lines) > _LISTED:
        lines[_LISTED:] = [f"and {len(lines) - _LISTED} more, which `moot list` shows"]
    return bullets(lines) or "No thread is open or waiting for review."


def of_context(thread: Thread) -> str:
    if not thread.plan.steps and thread.brief.context is None:
        return "The machine block is not decided yet. `/context on` or `/context off` decides it."
    return f"The machine block is {'on' if thread.context else 'off'}."


def how_to_approve(thread: Thread) -> str:
    if thread.state == "ready":
        return f"To file it, run this in a terminal: `moot approve {thread.id}`"
    if thread.state == "blocked":
        return (
            "Type `/retry` to run the gate again, or `/onemoreround` with a brief. To file it "
            f'anyway, run this in a terminal: `moot approve {thread.id} --override "your reason"`'
        )
    if thread.state in ("filed", "rejected", "cancelled"):
        return f"This thread is {thread.state} already."
    return (
        f"There is no draft yet. Once there is, run this in a terminal: `moot approve {thread.id}`"
    )
