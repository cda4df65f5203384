"""Reporting a search: what it found, what it asked, and what came to nothing."""

import re
from collections.abc import Sequence
from typing import Literal

from moot.deliberation.events import Findings
from moot.evidence.records import Excerpt, Search, Source
from moot.grounding.corpus import Corpus

_KEPT_LINKS = 300
_COUNTDOWN = re.compile(r"for \d+ s$")
"""A notice is said once, unless its words change."""
_WORDING = {
    "nothing": "{0} found nothing.",
    "failed": "{0} failed: {1}.",
    "withheld": "Not sent: {1}.",
}


def save_findings(
    corpus: Corpus,
    excerpts: Sequence[Excerpt],
    searches: Sequence[Search] = (),
    notices: Sequence[str] = (),
    keep: Sequence[Source] = (),
) -> Findings:
    """Snapshots are stored of the excerpts' sources, and of those to `keep`."""
    return Findings(
        sources=corpus.save([*(source.id for source in keep), *(e.source for e in excerpts)]),
        excerpts=tuple(excerpts),
        searches=tuple(searches),
        links=tuple(corpus.links[:_KEPT_LINKS]),
        notices=tuple(notices),
    )


def local_searches(
    query: str, excerpts: Sequence[Excerpt], corpus: Corpus, has_notes: bool
) -> list[Search]:
    in_notes = [corpus.sources[excerpt.source].kind == "note" for excerpt in excerpts]
    tried = {"notes": has_notes, "sources": bool(corpus.passages)}
    hit = {"notes": any(in_notes), "sources": not all(in_notes)}
    outcomes: dict[bool, Literal["found", "nothing"]] = {True: "found", False: "nothing"}
    return [Search(service=s, query=query, outcome=outcomes[hit[s]]) for s in tried if tried[s]]


def search_notices(searches: Sequence[Search]) -> list[str]:
    last_of_each = {search.service: search for search in searches}.values()
    return [
        _WORDING[search.outcome].format(
            search.service, _COUNTDOWN.sub("for now", search.detail).rstrip(".")
        )
        for search in last_of_each
        if search.outcome != "found"
    ]
