"""What a reader should weigh before trusting the conclusion."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from moot.deliberation.closing import Gate
from moot.deliberation.provenance import caveats
from moot.deliberation.thread import Thread


@dataclass(frozen=True)
class Caution:
    kind: Literal["blocks", "doubt", "changed", "link", "caveat", "snapshot"]
    text: str


def cautions(thread: Thread) -> list[Caution]:
    found = list(_of_gate(thread, thread.gate)) if thread.gate else []
    if thread.conclusion and not thread.conclusion.citations:
        found.append(Caution("doubt", "The conclusion cites no source."))
    return found + [Caution("caveat", text) for text in caveats(thread)]


def _of_gate(thread: Thread, gate: Gate) -> Iterator[Caution]:
    yield from (Caution("blocks", failure) for failure in gate.failures)
    yield from (Caution("doubt", doubt) for doubt in gate.doubts)
    for check in gate.sources:
        if check.changed and not check.quotes_gone:
            title = thread.source(check.source).title
            text = f"{title} has changed since it was read, but still holds what is quoted."
            yield Caution("changed", text)
    for link in gate.links:
        # A missing link is among the failures.
        if link.verdict not in ("ok", "missing"):
            yield Caution("link", f"{link.url}: {link.summary}.")
