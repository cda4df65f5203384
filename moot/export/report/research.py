"""The plan, with what each of its steps searched, read and quoted."""

from dataclasses import dataclass

from moot.deliberation.outcomes import outcome_of
from moot.deliberation.plan import Step
from moot.deliberation.thread import Thread
from moot.evidence.records import Search, Source


@dataclass(frozen=True)
class StepRecord:
    step: Step
    outcome: str
    """Or its status, if it is still open or was dropped."""
    answer: str | None
    searches: list[Search]
    read: dict[Source, int]
    """How many passages each source gave it."""


def step_records(thread: Thread) -> list[StepRecord]:
    return [_record(thread, step) for step in thread.plan.steps]


def _record(thread: Thread, step: Step) -> StepRecord:
    has_outcome = not step.is_open and step.status != "dropped"
    outcome, answer = outcome_of(thread, step) if has_outcome else (step.status, None)
    # The whole question is searched for before there is a plan.
    names = (step.id, None) if step.text == thread.brief.question else (step.id,)
    sources = [thread.passage(handle).source for handle in step.passages]
    return StepRecord(
        step=step,
        outcome=outcome,
        answer=answer,
        searches=[search for search in thread.evidence.searches if search.step in names],
        read={thread.source(name): sources.count(name) for name in dict.fromkeys(sources)},
    )
