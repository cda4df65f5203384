"""Between stored passages and the checker, which knows only texts."""

from collections.abc import Sequence

from moot.checking.pieces import Text
from moot.checking.trial import Finding
from moot.evidence.quoting import citation_at
from moot.evidence.records import Citation, Excerpt, Passage, Source


def cited_text(source: Source, excerpt: Excerpt) -> Text:
    return Text(excerpt.text, excerpt.trail or f"{source.title} > {excerpt.heading}")


def citations_of(finding: Finding, passages: Sequence[Passage]) -> tuple[Citation, ...]:
    """`passages` are those whose texts were examined, in that order."""
    return tuple(citation_at(passages[s.text], s.start, s.end) for s in finding.stretches)
