"""Where claims came from, who relied on what, and what a conclusion must own up to."""

from moot.deliberation.thread import ClaimRef, Post, Thread
from moot.evidence.records import Sentence, Source
from moot.text.urls import same_page_key
from moot.text.words import coverage, shorten

_SAME_CLAIM = 0.5
_NEARLY_AS_CLOSE = 0.85


def origins(thread: Thread, sentence: Sentence) -> list[ClaimRef]:
    """The sentences of the discussion that a sentence of the conclusion was taken from.

    Seats that said it first are its origin; one that repeated it a round later is not.
    """
    quotes = {citation.quote for citation in sentence.citations}
    scored: list[tuple[float, Post, Sentence]] = []
    for post in map(thread.post, thread.transcript):
        for claim in post.claims:
            same_quote = any(citation.quote in quotes for citation in claim.citations)
            scored.append((coverage(sentence.text, claim.text) + 0.25 * same_quote, post, claim))
    best = max((score for score, _, _ in scored), default=0)
    close = [row for row in scored if row[0] >= max(_SAME_CLAIM, _NEARLY_AS_CLOSE * best)]
    first = min(((post.round, post.role == "critic") for _, post, _ in close), default=None)
    return [
        ClaimRef(post=post.id, seat=post.seat, text=claim.text)
        for _, post, claim in close
        if (post.round, post.role == "critic") == first
    ]


def positions(thread: Thread) -> list[ClaimRef]:
    """What each seat last claimed: the claims among which contradictions are looked for."""
    latest = {post.seat: post for post in thread.in_order if post.kind == "turn" and post.claims}
    return [
        ClaimRef(post=post.id, seat=post.seat, text=claim.text)
        for post in latest.values()
        if post.role != "editor"
        for claim in post.claims
    ]


def same_source(thread: Thread) -> dict[str, Source]:
    """For each source id, the source that stands for it: one page under two URLs is one."""
    groups: list[tuple[set[str], list[Source]]] = []
    for source in thread.sources:
        places = filter(None, (source.locator, source.canonical))
        keys = {source.sha256, *(same_page_key(p) if source.kind == "web" else p for p in places)}
        joined = [group for group in groups if group[0] & keys]
        groups = [group for group in groups if not group[0] & keys]
        members = [member for _, earlier in joined for member in earlier]
        groups.append((keys.union(*(known for known, _ in joined)), [*members, source]))
    return {member.id: members[0] for _, members in groups for member in members}


def reliance(thread: Thread) -> dict[Source, list[str]]:
    """The researchers who cited each distinct source."""
    distinct = same_source(thread)
    seats: dict[Source, dict[str, None]] = {}
    for post in thread.in_order:
        if post.role == "researcher":
            for citation in post.citations:
                seats.setdefault(distinct[citation.source], {})[post.seat] = None
    return {source: list(names) for source, names in seats.items()}


def shared_sources(thread: Thread) -> list[str]:
    """Agreement that is really one source, heard several times."""
    relied = {s: seats for s, seats in reliance(thread).items() if not s.panel_output_of}
    notes = []
    for source, seats in relied.items():
        elsewhere = {seat for other, names in relied.items() if other != source for seat in names}
        if len(alone := [seat for seat in seats if seat not in elsewhere]) > 1:
            notes.append(
                f"{_listed(alone)} rest on one source ({source.title}), so their agreement "
                "counts as one source, not as consensus."
            )
    return notes


def disagreements(thread: Thread) -> list[str]:
    """One line for each pair of claims, however many seats made them."""
    sides: dict[tuple[str, str], tuple[dict[str, None], dict[str, None]]] = {}
    for conflict in thread.conflicts or ():
        first, second = conflict.first, conflict.second
        if (second.text, first.text) in sides:
            first, second = second, first
        seats, opponents = sides.setdefault((first.text, second.text), ({}, {}))
        seats[first.seat] = opponents[second.seat] = None
    return [
        f"{_listed([*seats, *opponents])} disagree: “{shorten(claim, 200)}” ({', '.join(seats)}) "
        f"against “{shorten(denial, 200)}” ({', '.join(opponents)})."
        for (claim, denial), (seats, opponents) in sides.items()
    ]


def caveats(thread: Thread) -> list[str]:
    """What moot adds to every conclusion, since an editor cannot be relied on to say it."""
    notes = [*disagreements(thread), *shared_sources(thread)]
    notes += [
        f"{source.title} is earlier panel output from {source.panel_output_of}, and is no "
        "independent support."
        for source in reliance(thread)
        if source.panel_output_of
    ]
    if missing := [f"{post.seat} in round {post.round}" for post in thread.missing]:
        notes.append(f"Missing turns: {', '.join(missing)}.")
    return notes


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"
