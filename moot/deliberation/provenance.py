"""Where claims came from, who relied on what, and what a conclusion must own up to."""

from itertools import permutations

from moot.deliberation.discussion import ClaimRef, Comparison, Dispute, Post
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, Sentence, Source
from moot.text.copies import are_copies
from moot.text.urls import same_page_key
from moot.text.words import counted, shorten, words

_NO_COINCIDENCE = 12
"""Two sources that share a sentence of this many words did not both write it."""


def origins(thread: Thread, sentence: Sentence) -> list[ClaimRef]:
    """The claims of the discussion that a sentence of the conclusion was taken from."""
    return [post.refer_to(claim) for post, claim in map(thread.claim, sentence.origins)]


def traced(thread: Thread, sentence: Sentence) -> Sentence:
    """An editor's sentence comes from the claims that first quoted the same stretch of a source."""
    sharing = {
        claim.id: (post.round, post.role == "critic")
        for post in thread.published
        for claim in post.claims
        if any(a.overlaps(b) for a in sentence.citations for b in claim.citations)
    }
    first = min(sharing.values(), default=None)
    return sentence.but(origins=tuple(name for name, when in sharing.items() if when == first))


def is_rejected(thread: Thread, claim: Sentence) -> bool:
    """By the owner: itself, or else a claim that was taken from the same ones."""
    if verdict := thread.verdict_on(claim):
        return not verdict.accepted
    rejected = (v.claim_id for v in thread.review.verdicts if v.claim_id and not v.accepted)
    return any(set(thread.claim(name)[1].origins) & set(claim.origins) for name in rejected)


def positions(thread: Thread) -> list[ClaimRef]:
    """What the seats claimed in their rounds: the claims among which contradictions are sought."""
    posts = (post for post in thread.in_order if post.kind == "turn" and post.role != "editor")
    return [post.refer_to(claim) for post in posts for claim in post.claims]


def same_source(thread: Thread) -> dict[str, Source]:
    """For each source id, the source that stands for it: copies of one text or page are one."""
    groups: list[tuple[set[str], list[Source]]] = []
    for source in thread.sources:
        places = filter(None, (source.locator * (source.kind != "computed"), source.canonical))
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
    relied = {s: seats for s, seats in _independent(thread).items() if _is_a_document(s)}
    notes = []
    for source, seats in relied.items():
        elsewhere = {seat for other, names in relied.items() if other != source for seat in names}
        if len(alone := [seat for seat in seats if seat not in elsewhere]) > 1:
            notes.append(
                f"{_listed(alone)} rest on one source ({source.title}), so their agreement "
                "counts as one source, not as consensus."
            )
    return notes


def _is_a_document(source: Source) -> bool:
    return source.kind != "computed" and not source.panel_output_of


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
    for conflict in (thread.discussion.comparison or Comparison()).conflicts:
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
    """Both sides of each, with its quotation and date, and which is the later."""

    def side(citation: Citation) -> str:
        source = thread.source(citation.source)
        date = source.date or f"undated, read {source.retrieved_at:%Y-%m-%d}"
        return (
            f"“{shorten(citation.quote, 300)}” ({', '.join(dict.fromkeys((source.title, date)))})"
        )

    def line(dispute: Dispute) -> str:
        first, second = (thread.source(c.source) for c in (dispute.first, dispute.second))
        about = f" ({dispute.about.rstrip('.')})" if dispute.about else ""
        text = f"Sources differ{about}: {side(dispute.first)} against {side(dispute.second)}."
        if first.date and second.date and first.date != second.date:
            text += f" The {'first' if first.date > second.date else 'second'} is the later."
        return text

    return list(map(line, (thread.discussion.comparison or Comparison()).disputes))


def open_objections(thread: Thread) -> list[str]:
    """Those that came after their seat's last turn, as the critic's last ones do.

    One that stands among the `disagreements` is not given again.
    """
    conflicts = (thread.discussion.comparison or Comparison()).conflicts
    listed = {(a.post, b.id) for c in conflicts for a, b in permutations((c.first, c.second))}
    spoke_in = {post.seat: post.round for post in thread.research}
    objections: list[tuple[Post, ClaimRef, list[str]]] = []
    for post in (post for post in thread.in_order if post.role == "critic" and post.challenges):
        for sentence in post.sentences:
            if sentence.origins:
                objections.append((post, origins(thread, sentence)[0], []))
            elif objections and objections[-1][0] is post:
                objections[-1][2].append(sentence.statement)
    return [
        f"{post.seat} objects to {claim.seat}'s “{shorten(claim.text, 200)}”, and "
        f"{claim.seat} has not answered: {' '.join(said)}"
        for post, claim, said in objections
        if said and spoke_in.get(claim.seat, 0) <= post.round and (post.id, claim.id) not in listed
    ]


def defences(thread: Thread) -> list[str]:
    """Why the editor kept what was doubted."""

    def name(about: str) -> str:
        is_code = about.startswith("B")
        return "its code" if is_code else f"“{shorten(thread.claim(about)[1].statement, 60)}”"

    kept = (complaint for complaint in thread.closing.sent_back if complaint.defence)
    return [f"The editor keeps {name(one.about)}: {one.defence}" for one in kept if one.about]


def caveats(thread: Thread) -> list[str]:
    """What moot adds to every conclusion, since an editor cannot be relied on to say it."""
    notes = [*defences(thread), *disputes(thread), *disagreements(thread)]
    notes += [*open_objections(thread), *shared_sources(thread)]
    notes += [
        f"{source.title} is earlier panel output from {source.panel_output_of}, and is no "
        "independent support."
        for source in reliance(thread)
        if source.panel_output_of
    ]
    if missing := [f"{post.seat} in round {post.round}" for post in thread.missing]:
        notes.append(f"Missing turns: {', '.join(missing)}.")
    gate = thread.gate
    is_answered = gate and all(asked.outcome == "answered" for asked in gate.requirements)
    # That the question itself stayed at home matters only if it went unanswered.
    withheld = [a for a in thread.evidence.actions if a.status == "withheld"]
    if withheld := [action for action in withheld if action.seat or not is_answered]:
        listed = "; ".join(f"{action.id}, {shorten(action.summary, 120)}" for action in withheld)
        notes.append(f"Not sent to the web, to keep your affairs private: {listed}.")
    if thread.evidence.unread_notes and not is_answered:
        files = counted(thread.evidence.unread_notes, "file")
        notes.append(f"{files} in your notes could not be read, and may hold what was not found.")
    return notes


def _listed(names: list[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
