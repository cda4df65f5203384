"""Whether a conclusion may go to the owner for approval."""

from collections.abc import Iterator, Sequence

from moot.deliberation.outcomes import assess_requirements, panel_answer
from moot.deliberation.provenance import rejected_origins
from moot.deliberation.thread import Gate, Requirement, Thread
from moot.evidence.records import Prose, Sentence
from moot.text.urls import find_urls
from moot.text.words import shorten


def judge_conclusion(thread: Thread, at: float) -> Gate:
    conclusion, inspection = thread.conclusion, thread.inspection
    assert conclusion is not None and inspection is not None
    requirements = assess_requirements(thread, conclusion)
    failures = [
        f"The link {link.url} is missing ({link.detail})."
        for link in inspection.links
        if link.verdict == "missing"
    ]
    # A guided editor mends no sentence. Sent back, it falls back on a quotation.
    may_retry = thread.bench.guided and not thread.sent_back
    doubts = [
        f"Weakly supported: “{shorten(sentence.statement, 200)}” ({sentence.support.reason})."
        for sentence in conclusion.sentences
        if sentence.support and (sentence.flagged or (may_retry and sentence.lost_its_citation))
    ]
    doubts += _omissions(thread, requirements)
    doubts += [
        f"The owner rejected this claim, or one that it rests on: “{shorten(s.statement, 200)}”"
        for s in resting_on_rejected(thread, conclusion)
    ]
    for check in inspection.sources:
        title = thread.source(check.source).title
        failures += [
            f"The snapshot of {title} does not hold the quotation “{shorten(quote, 120)}”."
            for quote in check.quotes_not_in_snapshot
        ]
        doubts += [
            f"{title} has changed, and no longer says “{shorten(quote, 120)}”."
            for quote in check.quotes_gone
        ]
    if thread.brief.validate_requirements:
        failures += [
            f"The requirement “{shorten(requirement.text, 120)}” is "
            + ("ungraded." if requirement.grade == "ungraded" else f"graded {requirement.grade}.")
            for requirement in requirements
            if requirement.grade != "pass"
        ]
    return Gate(
        passed=not failures,
        at=at,
        links=inspection.links,
        sources=inspection.sources,
        requirements=requirements,
        failures=tuple(failures),
        doubts=tuple(doubts),
    )


def _omissions(thread: Thread, requirements: Sequence[Requirement]) -> Iterator[str]:
    abstains = thread.conclusion is not None and thread.conclusion.abstains
    for index, requirement in enumerate(requirements):
        asked = f"“{shorten(requirement.text, 120)}”"
        is_dropped = all(step.requirement != index for step in thread.steps)
        if requirement.outcome == "answered" or is_dropped:
            continue
        if claim := panel_answer(thread, index):
            found = shorten(claim.statement, 200)
            yield f"The conclusion cites no answer to {asked}, though one was found: “{found}”"
        elif requirement.grade == "fail" and not (abstains or index in thread.admitted_gaps):
            yield f"The conclusion neither answers {asked} nor says that the answer is unknown."


def has_omissions(thread: Thread) -> bool:
    return thread.gate is not None and any(_omissions(thread, thread.gate.requirements))


def resting_on_rejected(thread: Thread, prose: Prose) -> list[Sentence]:
    """A claim's own verdict outranks what it was taken from."""
    roots = rejected_origins(thread)

    def is_rejected(claim: Sentence) -> bool:
        verdict = thread.verdict_on(claim)
        return not verdict.accepted if verdict else not roots.isdisjoint(claim.origins)

    return list(filter(is_rejected, prose.claims))


def is_at_fault(thread: Thread, prose: Prose) -> bool:
    """Whether this part of a conclusion holds something that the gate or the owner refused."""
    dead, lost = dead_sources(thread), lost_quotations(thread)
    return bool(
        resting_on_rejected(thread, prose)
        or _missing_links(thread).intersection(find_urls(prose.words))
        or any(citation.source in dead or citation.quote in lost for citation in prose.citations)
    )


def lost_quotations(thread: Thread) -> set[str]:
    """Those that the gate no longer found in their sources."""
    checks = thread.gate.sources if thread.gate else ()
    return {quote for c in checks for quote in (*c.quotes_gone, *c.quotes_not_in_snapshot)}


def dead_sources(thread: Thread) -> set[str]:
    """The ids of sources whose link the gate found missing."""
    missing = _missing_links(thread)
    return {source.id for source in thread.sources if source.locator in missing}


def _missing_links(thread: Thread) -> set[str]:
    links = thread.gate.links if thread.gate else ()
    return {link.url for link in links if link.verdict == "missing"}
