"""The jobs that find passages: the survey of what there is, a new source, and each action."""

import re
import time
from collections.abc import Callable, Sequence

from moot.actions import ACTIONS
from moot.actions.base import Result, WithheldError
from moot.config.settings import Settings
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.evidence import Action
from moot.deliberation.thread import Thread
from moot.errors import MootError
from moot.evidence.records import Excerpt, Search
from moot.grounding.corpus import Corpus
from moot.grounding.library import ThreadLibrary
from moot.grounding.machine.facts import describe_machine, describe_state
from moot.grounding.named_sources import NamedSources
from moot.grounding.overview import overview
from moot.grounding.ranking.ranker import Ranker
from moot.grounding.retriever import Retriever, note_folders
from moot.grounding.web.fetch import Fetcher
from moot.models.devices import backend_name
from moot.models.files.cache import ModelFiles
from moot.paths import Places
from moot.store.snapshots import Snapshots, new_source
from moot.store.store import Store

KINDS = ("survey", "source", "act")
_COUNTDOWN = re.compile(r"for \d+ s$")
"""A notice is said once, unless its words change."""

Report = Callable[[str], None]


class Gatherer:
    """Threads may share it."""

    def __init__(self, places: Places, settings: Settings, fetcher: Fetcher, threads: int) -> None:
        self._places, store = places, Store(places)
        self._ranker = Ranker(settings.notes, threads)
        self._retriever = Retriever(places, settings, fetcher, self._ranker, store)
        self._named = NamedSources(places, store, self._retriever, self._ranker)

    def do(self, job: Job, thread: Thread, report: Report) -> events.JobEvent:
        """A job of one of `KINDS`. The thread may have moved on, and then ignores the result."""
        corpus = Corpus(thread, Snapshots(self._places, thread))
        event: events.JobEvent
        if job.kind == "survey":
            event = self._survey(thread, corpus, report)
        elif job.kind == "source":
            event = self._named.add(thread, thread.brief.sources[job.serial], corpus)
        else:
            event = self._act(thread, thread.action(job.subject), corpus, report)
        return event.but(key=job.key)

    def unload(self) -> None:
        self._ranker.unload()

    def _survey(self, thread: Thread, corpus: Corpus, report: Report) -> events.Surveyed:
        retriever, folders = self._retriever, note_folders(thread)
        report("reading sources")
        inherited = self._named.inherit(thread, corpus)
        documents, notices = self._named.read_new(thread, corpus)
        fresh = [corpus.add_document(document) for document in documents]
        notices += retriever.refresh(thread, report)
        findings = corpus.findings(self._machine_block(corpus), keep=[*inherited, *fresh])
        return events.Surveyed(
            at=time.time(),
            key="",
            findings=findings.but(notices=(*notices, *self._ranker.warnings)),
            overview=overview(thread, corpus, retriever),
            reaches_web=retriever.reaches_a_service(thread),
            unread_notes=len(retriever.notes.unread(folders)) if folders else 0,
        )

    def _act(self, thread: Thread, action: Action, corpus: Corpus, report: Report) -> events.Acted:
        report(f"{action.seat or 'moot'}: {action.summary}")
        turn = thread.turn(action.turn)
        is_late = turn.asked if turn else thread.state != "grounding"
        if is_late:
            # The owner may have written the very note in the meantime.
            self._retriever.refresh(thread, report)
        library = ThreadLibrary(thread, action, corpus, self._retriever, report)
        is_withheld = has_failed = False
        try:
            result = ACTIONS[action.name].model_validate_json(action.arguments).run(library)
        except WithheldError as refusal:
            result, is_withheld = Result(str(refusal)), True
        except MootError as error:
            result, has_failed = Result(f"Failed. {error}"), True
        searches = tuple(library.searches)
        notices = (*failure_notices(searches), *self._ranker.warnings)
        return events.Acted(
            at=time.time(),
            key="",
            outcome=result.outcome,
            detail=result.detail,
            has_failed=has_failed,
            findings=corpus.findings(result.excerpts).but(searches=searches, notices=notices),
            is_private=library.is_private,
            is_withheld=is_withheld,
        )

    def _machine_block(self, corpus: Corpus) -> list[Excerpt]:
        """Measured for every thread, so that `/context on` has something to switch on."""
        models = ModelFiles(self._places.models).sources()
        facts, state = describe_machine(models, backend_name()), describe_state(self._places.state)
        text = f"{facts}\n{state}"
        source = corpus.add(new_source("machine", "machine", "This machine", text), text)
        return [Excerpt(source=source.id, start=text.index(t), text=t) for t in (facts, state)]


def failure_notices(searches: Sequence[Search]) -> list[str]:
    last_of_each = {search.service: search for search in searches}.values()
    return [
        f"{search.service} failed: {_COUNTDOWN.sub('for now', search.detail).rstrip('.')}."
        for search in last_of_each
        if search.outcome == "failed"
    ]
