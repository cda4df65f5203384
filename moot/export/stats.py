"""What each bench and seat has done, from the stored threads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import fmean

from moot.deliberation.bench import Role, Seat
from moot.deliberation.thread import Thread
from moot.records import Record
from moot.store.index import read_summaries
from moot.store.store import Store


class SeatStats(Record):
    """A seat that has changed its model gets one of these for each. None means no post yet."""

    seat: str
    role: Role
    model: str
    threads: int
    posts: int
    """Round posts, direct answers and drafts of the conclusion."""
    words_per_post: float | None
    cited_share: float | None
    """The share of posts with a citation."""
    rejected_attempts: int
    """Drafts that moot refused, those of missing turns included."""
    missing_turns: int
    rejected_claims: int
    """Claims that came from this seat, and that the owner rejected with `/decide`."""
    seconds_per_turn: float | None
    """Of the model's time, refused attempts included."""


class BenchStats(Record):
    bench: str
    threads: int
    states: dict[str, int]
    seconds_per_thread: float
    """Of the models' time, so a hold or an interruption does not count."""
    seats: tuple[SeatStats, ...]


def stored_threads(store: Store, bench: str | None = None) -> Iterator[Thread]:
    """Oldest first."""
    for summary in sorted(store.database.read(read_summaries), key=lambda s: s["created_at"]):
        if bench is None or summary["bench"].lower() == bench.lower():
            yield store.thread(summary["id"])


def bench_stats(threads: Iterable[Thread]) -> list[BenchStats]:
    by_bench = defaultdict(list)
    for thread in threads:
        by_bench[thread.bench.name].append(thread)
    return [_of_bench(name, by_bench[name]) for name in sorted(by_bench)]


def _of_bench(name: str, threads: list[Thread]) -> BenchStats:
    sittings: dict[tuple[str, str], tuple[Seat, list[Thread]]] = {}
    for thread in threads:
        for seat in thread.bench.seats:
            sittings.setdefault((seat.name, seat.model.source), (seat, []))[1].append(thread)
    seats = [_of_seat(seat, its_threads) for seat, its_threads in sittings.values()]
    return BenchStats(
        bench=name,
        threads=len(threads),
        states=dict(Counter(thread.state for thread in threads).most_common()),
        seconds_per_thread=round(fmean(map(_model_seconds, threads)), 2),
        seats=tuple(sorted(seats, key=lambda s: (s.role == "editor", s.role == "critic"))),
    )


def _model_seconds(thread: Thread) -> float:
    return sum(usage.seconds for usage in thread.usages)


def _of_seat(seat: Seat, threads: list[Thread]) -> SeatStats:
    own = [post for thread in threads for post in thread.posts if post.seat == seat.name]
    turns = [post for post in own if post.kind != "question"]
    written = [post for post in turns if post.kind != "missing"]
    verdicts = [verdict for thread in threads for verdict in thread.review.verdicts]
    return SeatStats(
        seat=seat.name,
        role=seat.role,
        model=seat.model.label,
        threads=len(threads),
        posts=len(written),
        words_per_post=_mean([len(post.words.split()) for post in written]),
        cited_share=_mean([bool(post.citations) for post in written]),
        rejected_attempts=sum(len(post.discarded) for post in turns),
        missing_turns=len(turns) - len(written),
        rejected_claims=sum(not v.accepted and seat.name in v.seats for v in verdicts),
        # A turn that was dropped before it began would pull the mean down.
        seconds_per_turn=_mean([post.usage.seconds for post in turns if post.usage.attempts]),
    )


def _mean(values: list[float]) -> float | None:
    return round(fmean(values), 2) if values else None
