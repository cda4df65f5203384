"""Taking what an action found into a thread, where each passage has one handle."""

from collections.abc import Iterable, Sequence

from moot.deliberation.change import Change
from moot.deliberation.events import Findings
from moot.deliberation.plan import Step
from moot.deliberation.thread import Thread
from moot.evidence.records import Passage
from moot.sequences import in_turn


def take_findings(
    change: Change, findings: Findings, seat: str | None = None, step: str | None = None
) -> tuple[str, ...]:
    """The handles of its excerpts, best first."""
    evidence, number = change.thread.evidence, change.thread.discussion.round
    known = {source.id for source in evidence.sources}
    evidence.sources += tuple(source for source in findings.sources if source.id not in known)
    evidence.searches += tuple(search.but(seat=seat, step=step) for search in findings.searches)
    evidence.links = tuple(dict.fromkeys([*evidence.links, *findings.links]))
    held = {(passage.source, passage.start): passage for passage in evidence.passages}
    for excerpt in findings.excerpts:
        passage = Passage(handle=f"S{len(held) + 1}", finder=seat, round=number, **dict(excerpt))
        held.setdefault((excerpt.source, excerpt.start), passage)
    evidence.passages = tuple(held.values())
    return tuple(dict.fromkeys(held[e.source, e.start].handle for e in findings.excerpts))


def publish(thread: Thread, handles: Iterable[str]) -> None:
    """For every seat's next request. They go after the discussion so far, as prompts only grow."""
    discussion = thread.discussion
    discussion.transcript = tuple(dict.fromkeys([*discussion.transcript, *handles]))


def within(thread: Thread, handles: Iterable[str], characters: int) -> list[str]:
    """As many of them as fit, in order. The first always does."""
    chosen: list[str] = []
    for handle in dict.fromkeys(handles):
        length = len(thread.passage(handle).text)
        if length <= characters or not chosen:
            chosen.append(handle)
            characters -= length
    return chosen


def most_useful(thread: Thread, steps: Sequence[Step], room: int) -> list[str]:
    """Passages that answered a step, then each first search's best, then each one's second."""
    quoted = in_turn(step.cited for step in steps)
    ranks = in_turn([*(step.passages for step in steps), thread.evidence.leads])
    return within(thread, [*quoted, *ranks], room)


def machine_handles(thread: Thread) -> list[str]:
    """The machine block, if it is on. Its second passage has the figures that keep changing."""
    handles = [p.handle for p in thread.passages if thread.source(p.source).kind == "machine"]
    return handles[: 2 if thread.plan.machine == "current state" else 1] if thread.context else []
