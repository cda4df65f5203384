"""A thread that builds on an earlier one."""

from collections.abc import Collection, Iterator

from moot.deliberation.brief import Brief, Parent
from moot.deliberation.thread import Thread
from moot.errors import UsageError
from moot.evidence.records import Prose

_CONCLUDED = ("ready", "blocked", "filed", "rejected")


def build_on(earlier: Thread, brief: Brief) -> Brief:
    """With what `earlier` asked, concluded and read. What was kept off the web stays off."""
    conclusion = earlier.conclusion
    if conclusion is None or earlier.state not in _CONCLUDED:
        raise UsageError(
            f"Thread {earlier.id} is {earlier.state}, with no finished conclusion to follow up."
        )
    rejected = [verdict for verdict in earlier.review.verdicts if not verdict.accepted]
    struck = {verdict.claim for verdict in rejected}
    objections = [f"{v.claim} ({v.reason})" if v.reason else v.claim for v in rejected]
    if earlier.state == "rejected":
        objections.append(f"the conclusion as a whole ({earlier.reason})")
    inherited = earlier.brief.parent
    parent = Parent(
        id=earlier.id,
        title=earlier.title,
        asked=earlier.brief.question,
        question=earlier.question,
        conclusion=tuple(_said(conclusion, struck)),
        rejected=tuple(objections),
        is_private=conclusion.is_private
        or earlier.plan.concerns == "owner"
        or bool(inherited and inherited.is_private),
    )
    # "and on Windows?" is too short to tell a language by.
    is_terse = len(brief.question.split()) < 6 and brief.question.isascii()
    return brief.but(
        parent=parent,
        language=earlier.brief.language if is_terse else brief.language,
        sources=tuple(dict.fromkeys([*earlier.brief.sources, *brief.sources])),
        notes=tuple(dict.fromkeys([*brief.notes, *earlier.brief.notes])),
        web=brief.web and earlier.brief.web,
    )


def _said(conclusion: Prose, struck: Collection[str]) -> Iterator[str]:
    """Its claims and its code, in order. One that was doubted says so."""
    for index, block in enumerate(conclusion.blocks):
        if block.kind == "code":
            yield f"\n```\n{block.text}\n```\n"
        for claim in conclusion.in_block(index):
            if claim.mark != "remark" and claim.statement not in struck:
                yield claim.statement + " (doubted)" * claim.flagged
