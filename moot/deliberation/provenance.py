"""Where claims came from, who relied on what, and what a conclusion must own up to."""

from moot.deliberation.thread import ClaimRef, Thread
from moot.evidence.records import Citation, Prose, Sentence, Source
from moot.text.copies import are_copies
from moot.text.urls import same_page_key
from moot.text.words import counted, shorten, words

_NO_COINCIDENCE = 12
"""Two sources that share a sentence of this many words did not both write it."""


def origins(thread: Thread, sentence: Sentence) -> list[ClaimRef]:
    """The claims of the discussion that a sentence of the conclusion was taken from."""
    return [post.refer_to(claim) for post, claim in map(thread.claim, sentence.origins)]


def traced(thread: Thread, prose: Prose) -> Prose:
    """An editor's text, in which each sentence points to claims of the discussion alone.

    One that names no claim comes from those that first quoted the same stretch of a source.
    """
    said = {claim.id: (post, claim) for post in thread.discussion for claim in post.claims}
    drafts = [post for post in thread.posts if post.role == "editor"]
    drafted = [*drafts, *(section.prose for section in thread.outline if section.prose)]
    own = {claim.id: claim for earlier in drafted for claim in earlier.claims}

    def trace(sentence: Sentence) -> Sentence:
        named = [
            origin
            for name in sentence.origins
            for origin in ((name,) if name in said else own[name].origins if name in own else ())
        ]
        sharing = {
            name: (post.round, post.role == "critic")
            for name, (post, claim) in said.items()
            if any(a.overlaps(b) for a in sentence.citations for b in claim.citations)
        }
        first = [name for name, when in sharing.items() if when == min(sharing.values())]
        return sentence.but(origins=tuple(dict.fromkeys(named or first)))

    return prose.but(sentences=tuple(map(trace, prose.sentences)))


def rejected_origins(thread: Thread) -> set[str]:
    """The ids of the discussion's claims from which a rejected one was taken."""
    rejected = (v.claim_id for v in thread.verdicts if v.claim_id and not v.accepted)
    return {origin for name in rejected for origin in thread.claim(name)[1].origins}


def positions(thread: Thread) -> list[ClaimRef]:
    """What each seat last claimed: the claims among which contradictions are looked for."""
    latest = {post.seat: post for post in thread.in_order if post.kind == "turn" and post.claims}
    return [
        post.refer_to(claim)
        for post in latest.values()
        if post.role != "editor"
        for claim in post.claims
    ]


def same_source(thread: Thread) -> dict[str, Source]:
    """For each source id, the source that stands for it: copies of one text or page are one."""
    groups: list[tuple[set[str], list[Source]]] = []
    for source in thread.sources:
        places = filter(None, (source.locator, source.canonical))
        keys = {source.sha256, *(same_page_key(p) if source.kind == "web" else p for p in places)}
        joined = [g for g in groups if g[0] & keys or any(_repeats(source, s) for s in g[1])]
        groups = [group for group in groups if group not in joined]
        members = [member for _, earlier in joined for member in earlier]
        groups.append((keys.union(*(known for known, _ in joined)), [*members, source]))
    return {member.id: members[0] for _, members in groups for member in members}


def _repeats(first: Source, second: Source) -> bool:
    """The owner's own files are often alike because they come from one template."""
    is_published = "web" in (first.kind, second.kind)
    return is_published and are_copies(first.fingerprint, second.fingerprint)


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
    relied = {s: seats for s, seats in _independent(thread).items() if not s.panel_output_of}
    notes = []
    for source, seats in relied.items():
        elsewhere = {seat for other, names in relied.items() if other != source for seat in names}
        if len(alone := [seat for seat in seats if seat not in elsewhere]) > 1:
            notes.append(
                f"{_listed(alone)} rest on one source ({source.title}), so their agreement "
                "counts as one source, not as consensus."
            )
    return notes


def _independent(thread: Thread) -> dict[Source, list[str]]:
    """As `reliance`, but a sentence that several pages repeat counts for the first one cited."""
    distinct = same_source(thread)
    first_cited: dict[tuple[str, ...], Source] = {}
    seats: dict[Source, dict[str, None]] = {}
    for post in thread.in_order:
        for citation in post.citations if post.role == "researcher" else ():
            source, quoted = distinct[citation.source], tuple(words(citation.quote))
            if source.kind == "web" and len(quoted) >= _NO_COINCIDENCE:
                source = first_cited.setdefault(quoted, source)
            seats.setdefault(source, {})[post.seat] = None
    return {source: list(names) for source, names in seats.items()}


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


def disputes(thread: Thread) -> list[str]:
    """Both sides of each, with its quotation and date."""

    def side(citation: Citation) -> str:
        source = thread.source(citation.source)
        date = source.date or f"undated, read {source.retrieved_at:%Y-%m-%d}"
        return f"“{shorten(citation.quote, 300)}” ({source.title}, {date})"

    return [
        f"The sources disagree, or mean different things: {side(d.first)} against {side(d.second)}."
        for d in thread.disputes
    ]


def caveats(thread: Thread) -> list[str]:
    """What moot adds to every conclusion, since an editor cannot be relied on to say it."""
    notes = [*disputes(thread), *disagreements(thread), *shared_sources(thread)]
    notes += _lost_citations(thread.conclusion or Prose())
    notes += [
        f"{source.title} is earlier panel output from {source.panel_output_of}, and is no "
        "independent support."
        for source in reliance(thread)
        if source.panel_output_of
    ]
    if missing := [f"{post.seat} in round {post.round}" for post in thread.missing]:
        notes.append(f"Missing turns: {', '.join(missing)}.")
    outcomes = (
        {requirement.outcome for requirement in thread.gate.requirements} if thread.gate else set()
    )
    if thread.unread_notes and outcomes != {"answered"}:
        notes.append(
            f"{counted(thread.unread_notes, 'file')} among your notes could not be read, and may "
            "hold what was not found."
        )
    return notes


def _lost_citations(conclusion: Prose) -> list[str]:
    """Each one that its source speaks against is named. The others are counted."""
    lost = [(s, s.support) for s in conclusion.sentences if s.support and s.lost_its_citation]
    notes = [
        "Marked as inference, since its source did not bear it out: "
        f"“{shorten(sentence.statement, 200)}” ({support.reason})."
        for sentence, support in lost
        if support.is_contrary
    ]
    if others := len(lost) - len(notes):
        notes.append(
            f"Marked as inference, for going beyond what was cited: {counted(others, 'sentence')}. "
            "The report gives the checker's reasons."
        )
    return notes


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}"
