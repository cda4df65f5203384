"""A thread that builds on an earlier one."""

from moot.deliberation.thread import Brief, Parent, Thread
from moot.errors import UsageError

_CONCLUDED = ("ready", "blocked", "filed", "rejected")


def build_on(earlier: Thread, brief: Brief) -> Brief:
    """With what `earlier` asked, concluded and read. What was kept off the web stays off."""
    conclusion = earlier.conclusion
    if conclusion is None or earlier.state not in _CONCLUDED:
        raise UsageError(
            f"Thread {earlier.id} is {earlier.state}, with no finished conclusion to follow up."
        )
    rejected = [verdict for verdict in earlier.verdicts if not verdict.accepted]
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
        conclusion=tuple(c.statement for c in conclusion.claims if c.statement not in struck),
        rejected=tuple(objections),
        is_private=any(source.kind in ("note", "file") for source in earlier.sources)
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
