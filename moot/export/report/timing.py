"""Where the time went: by stage on the clock, and by turn inside the models."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from moot.deliberation.discussion import Post
from moot.deliberation.states import State
from moot.deliberation.thread import Thread
from moot.models.request import Usage
from moot.tasks.table import TASKS

_STAGES: dict[State, str] = {
    "grounding": "Gathering sources",
    "discussing": "Discussion",
    "held": "Holding for the owner",
    "concluding": "Concluding",
    "gating": "At the gate",
}


@dataclass(frozen=True)
class Span:
    name: str
    seconds: float
    usage: Usage | None = None


def stage_times(thread: Thread) -> list[Span]:
    """Every visit to a stage counts. Time spent failed, or waiting for review, does not."""
    seconds: defaultdict[State, float] = defaultdict(float)
    for (state, began), (_, ended) in pairwise(
        [*thread.history, (thread.state, thread.updated_at)]
    ):
        # The clock may have been set back.
        seconds[state] += max(0, ended - began)
    if thread.bench.is_solo and not thread.discussion.rounds:
        seconds.pop("discussing", None)
    return [Span(name, seconds[state]) for state, name in _STAGES.items() if state in seconds]


def model_times(thread: Thread) -> list[Span]:
    others: dict[str, Usage] = {}
    for spent in thread.work.spent:
        name = f"{spent.seat}, {TASKS[spent.task][1]}"
        others[name] = (
            others[name].plus(spent.usage).but(attempts=1) if name in others else spent.usage
        )
    named = [(f"{post.seat}, {_occasion(post)}", post.usage) for post in thread.in_order]
    named += others.items()
    return [Span(name, usage.seconds, usage) for name, usage in named]


def clock_time(seconds: float) -> str:
    if seconds < 10:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def _occasion(post: Post) -> str:
    if post.kind != "turn":
        return "missing turn" if post.kind == "missing" else post.kind
    return "conclusion" if post.role == "editor" else f"round {post.round}"
