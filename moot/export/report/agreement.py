"""Where the seats contradict each other, and which sources they lean on."""

from collections import defaultdict
from dataclasses import dataclass

from moot.deliberation.provenance import positions, reliance, same_source
from moot.deliberation.thread import Thread
from moot.evidence.records import LinkCheck, Source


@dataclass(frozen=True)
class Matrix:
    seats: list[str]
    silent: set[str]
    """Seats with no claim to compare: finding no conflict with them means nothing."""
    cells: dict[tuple[str, str], list[int]]
    """For a pair of seats, in either order: the places of their conflicts in the list, from 1."""


@dataclass(frozen=True)
class SourceUse:
    source: Source
    copies: list[Source]
    """The same page, as read under other addresses."""
    researchers: list[str]
    others: list[str]
    """The critic and the editor. They cite after reading the rest, so they add no weight."""
    links: list[LinkCheck]


def contradiction_matrix(thread: Thread) -> Matrix | None:
    """None until contradictions have been looked for."""
    comparison = thread.discussion.comparison
    if comparison is None or not comparison.is_made:
        return None
    seats = [seat.name for seat in thread.bench.seats if seat.role != "editor"]
    cells: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, conflict in enumerate(comparison.conflicts, 1):
        cells[conflict.first.seat, conflict.second.seat].append(number)
        cells[conflict.second.seat, conflict.first.seat].append(number)
    claims = positions(thread)
    return Matrix(
        seats=seats,
        silent=set(seats) - {claim.seat for claim in claims},
        cells=dict(cells),
    )


def source_uses(thread: Thread) -> dict[Source, SourceUse]:
    """For each distinct source, cited or not."""
    distinct, relied = same_source(thread), reliance(thread)
    checks = {check.url: check for post in thread.posts for check in post.links}
    checks |= {check.url: check for check in (thread.gate.links if thread.gate else ())}
    others: defaultdict[Source, dict[str, None]] = defaultdict(dict)
    for post in thread.in_order:
        if post.role != "researcher":
            for citation in post.citations:
                others[distinct[citation.source]][post.seat] = None
    members: defaultdict[Source, list[Source]] = defaultdict(list)
    for source in thread.sources:
        # The machine is measured for every thread, but shown to models only on request.
        if source.kind != "machine" or thread.context or source in relied or source in others:
            members[distinct[source.id]].append(source)
    return {
        source: SourceUse(
            source=source,
            copies=[member for member in group if member != source],
            researchers=relied.get(source, []),
            others=list(others[source]),
            links=[checks[member.locator] for member in group if member.locator in checks],
        )
        for source, group in members.items()
    }
