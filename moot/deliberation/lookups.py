"""What comes of the lookups that a turn was owed."""

from collections.abc import Sequence

from moot.deliberation.change import Change
from moot.deliberation.events import Findings
from moot.deliberation.passages import shared, take_findings
from moot.deliberation.thread import Lookup, Turn

_OFFERED_LINKS = 5


def take_lookups(change: Change, turn: Turn, results: Sequence[Findings]) -> None:
    findings = iter(results)

    def done(lookup: Lookup) -> Lookup:
        is_owed = lookup.found is None
        return _take(change, turn.seat, lookup, next(findings, Findings())) if is_owed else lookup

    preparation = tuple(map(done, turn.preparation))
    change.requeue(turn, preparation=preparation, lookups=tuple(map(done, turn.lookups)))


def _take(change: Change, seat: str, lookup: Lookup, findings: Findings) -> Lookup:
    thread = change.thread
    handles = take_findings(change, findings, seat, lookup.step)
    known = {*thread.core, *thread.finds.get(seat, ())}
    # What the others cited is not shown in the first round, so it counts as this seat's find.
    known |= shared(thread) if thread.round > 1 else set()
    fresh = [handle for handle in handles if handle not in known]
    thread.finds[seat] = [*thread.finds.get(seat, ()), *fresh]
    if lookup.step:
        step = thread.sub_question(lookup.step)
        change.update_step(step, passages=tuple(dict.fromkeys([*step.passages, *handles])))
    change.note(f"{seat}'s {lookup.action}: {notice}" for notice in findings.notices)
    links = findings.links[:_OFFERED_LINKS] if lookup.action == "search" else ()
    return lookup.but(found=tuple(handles), notices=findings.notices, links=links)
