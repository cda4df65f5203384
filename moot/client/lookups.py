"""A seat's actions for any other caller: on the panel's notes, with no model and no web.

Passages keep their handles from call to call, in a thread that lives in memory alone.
"""

import time
from collections.abc import Callable, Sequence
from functools import cached_property

from pydantic import BaseModel, Field

from moot.actions.base import Action
from moot.actions.listing import List
from moot.config.panel import Panel
from moot.deliberation import evidence
from moot.deliberation.bench import Bench
from moot.deliberation.brief import Brief
from moot.deliberation.change import Change
from moot.deliberation.passages import take_findings
from moot.deliberation.step import new_thread
from moot.deliberation.thread import Thread
from moot.evidence.records import Excerpt, Source
from moot.grounding.corpus import Corpus
from moot.grounding.library import ThreadLibrary
from moot.grounding.overview import overview
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.retriever import Retriever
from moot.grounding.web.fetch import Fetcher
from moot.models.capacity import cores
from moot.paths import Places
from moot.store.snapshots import Snapshots
from moot.store.store import Store

_EVIDENCE_CHARACTERS = 48_000
"""No result is more than half of this."""


class FoundPassage(BaseModel):
    handle: str = Field(description="For `open` and `calculate`.")
    source: str = Field(description="The path of its note, or the kind of a computed result.")
    title: str
    date: str | None
    heading: str
    page: int | None
    text: str
    unread: list[str] = Field(description="What was missed in its source, or may be misread.")
    panel_output_of: str | None = Field(
        description="For a note that moot filed, which is no independent support: its date."
    )


class LookupResult(BaseModel):
    outcome: str = Field(description="It says how much a partial result left out.")
    passages: list[FoundPassage]
    detail: str
    notices: list[str]


class Lookups:
    """For one caller at a time."""

    def __init__(self, panel: Panel) -> None:
        notes = tuple(dict.fromkeys(map(str, (panel.vault, *panel.notes))))
        brief = Brief(title="", question="", notes=notes, vault=str(panel.vault), web=False)
        bench = Bench(name="", seats=(), evidence_characters=_EVIDENCE_CHARACTERS)
        self._thread = new_thread("", brief, bench, time.time())
        self._snapshots = _KeptInMemory(panel.places, self._thread)
        self._ranker = Ranker(panel.settings.notes, panel.settings.engine.threads or cores())
        self._panel = panel

    def do(self, action: Action, report: Callable[[str], None]) -> LookupResult:
        """A mistake in the arguments raises MootError."""
        change, retriever = Change(self._thread, time.time()), self._retriever
        thread = change.thread
        thread.created_at = change.at
        notices = retriever.refresh(thread, report)
        corpus = Corpus(thread, self._snapshots)
        asked = evidence.Action(id="", name=action.action, arguments="", summary=action.summary)
        result = action.run(ThreadLibrary(thread, asked, corpus, retriever, report))
        handles = take_findings(change, corpus.findings(result.excerpts))
        self._thread = thread
        return LookupResult(
            outcome=result.outcome,
            passages=list(map(self._found, handles)),
            detail=overview(thread, corpus, retriever) if action == List() else result.detail,
            notices=[*notices, *self._ranker.warnings],
        )

    @cached_property
    def _retriever(self) -> Retriever:
        places, settings = self._panel.places, self._panel.settings
        return Retriever(places, settings, Fetcher(settings.web), self._ranker, Store(places))

    def _found(self, handle: str) -> FoundPassage:
        passage, source = self._thread.passage(handle), self._thread.source_of(handle)
        facts = dict(passage) | dict(source) | {"source": source.locator}
        return FoundPassage.model_validate(facts)


class _KeptInMemory(Snapshots):
    """No thread would own the files, so no copy of a note is written."""

    def __init__(self, places: Places, thread: Thread) -> None:
        super().__init__(places, thread)
        self._texts: dict[str, str] = {}

    def save(
        self, source: Source, text: str, passages: Sequence[Excerpt] = (), tables: str = ""
    ) -> None:
        self._texts[source.id] = text

    def text(self, source: Source) -> str | None:
        return self._texts.get(source.id)
