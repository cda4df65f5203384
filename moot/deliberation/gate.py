"""Whether a conclusion may go to the owner for approval, and what its author must answer first."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from moot.deliberation.closing import Complaint, Gate, Inspection
from moot.deliberation.discussion import Post
from moot.deliberation.outcomes import assess_requirements, grading_of
from moot.deliberation.provenance import is_rejected
from moot.deliberation.revising import code_id
from moot.deliberation.thread import Thread
from moot.evidence.records import Sentence
from moot.text.words import shorten


class _Finding(NamedTuple):
    weight: Literal["blocks", "doubt", "shown in place"]
    text: str
    about: tuple[str, ...] = ("",)


def judge_conclusion(thread: Thread, at: float) -> tuple[Gate, tuple[Complaint, ...]]:
    conclusion, inspection = thread.conclusion, thread.closing.inspection
    assert conclusion is not None and inspection is not None
    found = [
        *(finding for claim in conclusion.claims for finding in _of_claim(thread, claim)),
        *_of_code(conclusion),
        *_of_withdrawals(conclusion),
        *_of_sources(thread, conclusion, inspection),
        *_of_requirements(thread, conclusion),
    ]
    failures = tuple(dict.fromkeys(f.text for f in found if f.weight == "blocks"))
    gate = Gate(
        passed=not failures,
        at=at,
        links=inspection.links,
        sources=inspection.sources,
        requirements=assess_requirements(thread),
        failures=failures,
        doubts=tuple(dict.fromkeys(f.text for f in found if f.weight == "doubt")),
    )
    reasons: dict[str, list[str]] = {}
    for finding in found:
        for name in finding.about:
            reasons.setdefault(name, []).append(finding.text)
    return gate, tuple(Complaint(about=a, reason=" ".join(texts)) for a, texts in reasons.items())


def _of_claim(thread: Thread, claim: Sentence) -> Iterator[_Finding]:
    said, about, check = f"“{shorten(claim.statement, 200)}”", (claim.id,), claim.check
    why = check.reason.rstrip(".") if check else ""
    if check and check.verdict == "contradicted":
        quoted = " ".join(
            f"{thread.source(c.source).title} says “{shorten(c.quote, 300)}”" for c in check.against
        )
        yield _Finding("blocks", f"A source contradicts {said} ({why}). {quoted}".strip(), about)
    elif claim.is_doubted:
        yield _Finding("doubt", f"Doubted: {said} ({why}).", about)
    if is_rejected(thread, claim):
        text = f"The owner rejected this claim, or one that it rests on: {said}"
        yield _Finding("doubt", text, about)


def _of_withdrawals(conclusion: Post) -> Iterator[_Finding]:
    if conclusion.changes and not (conclusion.has_content or conclusion.abstains):
        yield _Finding("blocks", "The editor withdrew all that it had written.")


def _of_code(conclusion: Post) -> Iterator[_Finding]:
    for index, block in enumerate(conclusion.blocks):
        if names := ", ".join(f"`{name}`" for name in block.unsourced):
            yield _Finding("shown in place", f"No source has {names}.", (code_id(index),))


def _of_sources(thread: Thread, conclusion: Post, inspection: Inspection) -> Iterator[_Finding]:
    def quoting(quote: str) -> tuple[str, ...]:
        return tuple(s.id for s in conclusion.claims if any(c.quote == quote for c in s.citations))

    for link in inspection.links:
        if link.verdict == "missing":
            about = tuple(
                claim.id
                for claim in conclusion.claims
                if link.url in claim.text
                or any(thread.source(c.source).locator == link.url for c in claim.citations)
            )
            yield _Finding("blocks", f"The link {link.url} is missing ({link.detail}).", about)
    for check in inspection.sources:
        title = thread.source(check.source).title
        for quote in check.quotes_not_in_snapshot:
            text = f"The snapshot of {title} does not hold the quotation “{shorten(quote, 120)}”."
            yield _Finding("blocks", text, quoting(quote))
        for quote in check.quotes_gone:
            text = f"{title} has changed, and no longer says “{shorten(quote, 120)}”."
            yield _Finding("doubt", text, quoting(quote))


def _of_requirements(thread: Thread, conclusion: Post) -> Iterator[_Finding]:
    for index, text in enumerate(thread.plan.requirements):
        asked, grading = f"“{shorten(text, 120)}”", grading_of(thread, index)
        steps = [step for step in thread.plan.steps if step.requirement == index]
        is_dropped = bool(steps) and all(step.status == "dropped" for step in steps)
        is_owned_up = conclusion.abstains or grading.admits_gap or is_dropped
        if grading.grade in ("fail", "partial") and not is_owned_up:
            part = "all of " * (grading.grade == "partial")
            gap = f"The conclusion neither answers {part}{asked} nor says that it is unknown."
            yield _Finding("doubt", gap)
        if thread.brief.validate_requirements and grading.grade != "pass":
            how = "ungraded" if grading.grade == "ungraded" else f"graded {grading.grade}"
            yield _Finding("blocks", f"The requirement {asked} is {how}.")
