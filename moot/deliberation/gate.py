"""Whether a conclusion may go to the owner for approval."""

from moot.deliberation.requirements import assess_requirements
from moot.deliberation.thread import Gate, Thread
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
    doubts = [
        f"Weakly supported: “{shorten(sentence.text, 200)}” ({sentence.support.reason})."
        for sentence in conclusion.sentences
        if sentence.support and sentence.flagged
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


def dead_sources(thread: Thread) -> set[str]:
    """The ids of sources whose link the gate found missing."""
    links = thread.gate.links if thread.gate else ()
    missing = {link.url for link in links if link.verdict == "missing"}
    return {source.id for source in thread.sources if source.locator in missing}
