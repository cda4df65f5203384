"""Taking what a search found into a thread, where each passage has one handle."""

from collections.abc import Iterable

from moot.deliberation.change import Change
from moot.deliberation.events import Findings
from moot.deliberation.thread import Thread
from moot.evidence.records import Excerpt, Passage


def take_findings(
    change: Change, findings: Findings, seat: str | None = None, step: str | None = None
) -> list[str]:
    """The handles of its excerpts, best first."""
    thread = change.thread
    known = {source.id for source in thread.sources}
    thread.sources += [source for source in findings.sources if source.id not in known]
    thread.searches += [search.but(seat=seat, step=step) for search in findings.searches]
    thread.result_links = list(dict.fromkeys([*thread.result_links, *findings.links]))
    for excerpt in findings.excerpts:
        if not handles_of(thread, [excerpt]):
            handle = f"S{len(thread.passages) + 1}"
            thread.passages.append(
                Passage(handle=handle, finder=seat, round=thread.round, **dict(excerpt))
            )
    return handles_of(thread, findings.excerpts)


def handles_of(thread: Thread, excerpts: Iterable[Excerpt]) -> list[str]:
    held = {(passage.source, passage.start): passage.handle for passage in thread.passages}
    places = dict.fromkeys((excerpt.source, excerpt.start) for excerpt in excerpts)
    return [held[place] for place in places if place in held]


def shared(thread: Thread) -> set[str]:
    """The handles of what every seat is shown, or will be once it may see the discussion."""
    cited = (citation.passage for post in thread.discussion for citation in post.citations)
    handles = {passage.handle for passage in thread.passages}
    return {*thread.core, *handles.intersection(thread.transcript), *cited}


def within(thread: Thread, handles: Iterable[str], characters: int) -> list[str]:
    """As many of them as fit, in order. The first always does."""
    chosen: list[str] = []
    for handle in dict.fromkeys(handles):
        length = len(thread.passage(handle).text)
        if length <= characters or not chosen:
            chosen.append(handle)
            characters -= length
    return chosen
