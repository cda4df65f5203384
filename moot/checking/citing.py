"""Between stored passages and the encoder, which knows only texts."""

from collections.abc import Sequence

from moot.checking.comparison import Finding
from moot.checking.pieces import Text
from moot.evidence.records import Check, Citation, Excerpt, Passage, Source


def cited_text(source: Source, excerpt: Excerpt) -> Text:
    return Text(excerpt.text, excerpt.trail or f"{source.title} > {excerpt.heading}")


def citations_of(finding: Finding, passages: Sequence[Passage]) -> tuple[Citation, ...]:
    """`passages` are those whose texts were examined, in that order."""
    return tuple(passages[s.text].quoted(s.start, s.end) for s in finding.stretches)


def check_of(finding: Finding, passages: Sequence[Passage]) -> Check:
    support = finding.support
    check = Check(verdict=None, by="encoder", reason=support.reason, derived=support.derived)
    if not support.checked:
        return check
    check = check.but(score=support.score, verdict="stated" if support.supported else "unsupported")
    if support.is_contrary:
        return check.but(verdict="contradicted", against=citations_of(finding, passages))
    return check
