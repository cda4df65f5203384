"""How long there is to wait, from what was measured on this machine. With no measure, no figure."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from moot.deliberation.thread import Thread
from moot.store.index import read_summaries
from moot.store.messages import RunningTurn
from moot.store.store import Store

_COMPARED, _LOOKED_AT = 5, 20
_CONCLUSION = math.inf
"""Stages go by their round's number, and this one comes after all."""
_CHECKING_SECONDS = 300
"""A thread that took this much more than twice its models' time was stopped or kept waiting."""
_WATCHED_SECONDS, _WATCHED_TOKENS = 3, 8


def like_threads(store: Store, thread: Thread) -> list[Thread]:
    """The latest that the same panel saw through in one go, to the same kind of result."""
    rows = sorted(store.database.read(read_summaries), key=lambda row: -row["created_at"])
    ids = [r["id"] for r in rows if r["bench"] == thread.bench.name and r["id"] != thread.id]
    like = (
        other
        for other in map(store.thread, ids[:_LOOKED_AT])
        if (other.bench, other.brief.format) == (thread.bench, thread.brief.format)
        and _ran_through(other)
    )
    return list(islice(like, _COMPARED))


def seconds_left(thread: Thread, earlier: Sequence[Thread], now: float) -> list[float]:
    """By each earlier thread that took longer than this one has so far, over the present stage.

    Research takes as long as its question needs, so these count from its end. They count to the
    draft, or to the hold if one comes first.
    """
    begun = _stages(thread)
    is_concluding = thread.state in ("concluding", "gating")
    if not (is_concluding or thread.state in ("grounding", "discussing")):
        return []
    to_come: list[float] = (
        []
        if is_concluding
        else [*range(thread.discussion.round or 1, thread.discussion.rounds + 1)]
    )
    to_come += [_CONCLUSION] * (is_concluding or not thread.brief.hold)
    if not to_come or _was_reopened(thread):
        return []
    spent = now - begun[to_come[0]][0] if to_come[0] in begun else 0
    lengths = [{stage: end - start for stage, (start, end) in _stages(t).items()} for t in earlier]
    return [
        sum(took[stage] for stage in to_come) - spent
        for took in lengths
        if took.keys() >= set(to_come) and took[to_come[0]] > spent
    ]


def _stages(thread: Thread) -> dict[float, tuple[float, float]]:
    """When each stage that has begun did so, and when it last moved on."""
    entered = dict(reversed(thread.history))
    stages: dict[float, tuple[float, float]] = {}
    start = entered.get("discussing", 0)
    for number in range(1, thread.discussion.round + 1):
        posts = [
            p for p in thread.posts if p.round == number and p.role != "editor" and not p.asked
        ]
        stages[number] = start, (start := max((post.at for post in posts), default=start))
    if "concluding" in entered:
        start = entered["concluding"]
        stages[_CONCLUSION] = start, entered.get("ready") or entered.get("blocked") or start
    return stages


def _was_reopened(thread: Thread) -> bool:
    return sum(state == "discussing" for state, _ in thread.history) > 1


def _ran_through(thread: Thread) -> bool:
    took = sum(end - start for start, end in _stages(thread).values())
    working = sum(usage.seconds for usage in thread.usages)
    is_whole = thread.gate is not None and not (thread.missing or _was_reopened(thread))
    return is_whole and took <= 2 * working + _CHECKING_SECONDS


@dataclass
class _Pace:
    since: float
    first: int
    until: float
    last: int


class Paces:
    """Times the drafts as they grow, and so knows when each would reach its limit."""

    def __init__(self) -> None:
        self._paces: dict[str, _Pace] = {}

    def watch(self, turns: Iterable[RunningTurn], now: float) -> None:
        paces = {}
        for turn in (turn for turn in turns if turn.tokens):
            pace = self._paces.get(turn.key) or _Pace(now, turn.tokens, now, turn.tokens)
            if turn.tokens != pace.last:
                pace.until, pace.last = now, turn.tokens
            paces[turn.key] = pace
        self._paces = paces

    def most_seconds_left(self, turn: RunningTurn, now: float) -> float | None:
        """None until it has been watched for long enough, and while it stands still."""
        if (pace := self._paces.get(turn.key)) is None or now - pace.until > _WATCHED_SECONDS:
            return None
        seconds, tokens = pace.until - pace.since, pace.last - pace.first
        if seconds < _WATCHED_SECONDS or tokens < _WATCHED_TOKENS or pace.last >= turn.most_tokens:
            return None
        return (turn.most_tokens - pace.last) * seconds / tokens
