"""The actor that touches the web, the notes and the checking models, so that seats never do."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from moot.config.settings import Settings
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.thread import Post, Thread
from moot.errors import MootError, explain
from moot.models.capacity import cores
from moot.paths import Places
from moot.text.language import preload_language_model


class Librarian:
    def __init__(self, places: Places, settings: Settings) -> None:
        preload_language_model()
        # The processes that only start a librarian would each carry 30 MB of its libraries.
        from moot.checking.examiner import Examiner
        from moot.grounding.gatherer import KINDS, Gatherer
        from moot.grounding.web.fetch import Fetcher

        fetcher, threads = Fetcher(settings.web), settings.engine.threads or cores()
        self._gatherer = Gatherer(places, settings, fetcher, threads)
        self._examiner = Examiner(places, settings, fetcher, threads)
        self._doing: dict[Job, str] = {}
        """One thread may have several jobs that gather."""
        self._gathers = KINDS
        self._is_memory_short = settings.engine.max_loaded is not None

    def progress(self) -> dict[str, str]:
        return {job.thread: doing for job, doing in self._doing.copy().items() if doing}

    def unload(self) -> None:
        self._examiner.unload()

    def errand(self, job: Job, thread: Thread) -> events.JobEvent:
        try:
            return self._do(job, thread)
        except OSError as error:
            raise MootError(explain(error)) from error

    @contextmanager
    def _gathering(self, job: Job) -> Iterator[Callable[[str], None]]:
        """Where memory is short, the checker and the ranking models take turns in it."""
        if self._is_memory_short:
            self._examiner.unload()
        self._doing[job] = ""
        try:
            yield partial(self._doing.__setitem__, job)
        finally:
            self._doing.pop(job, None)
            if self._is_memory_short and not self._doing:
                self._gatherer.unload()

    def _do(self, job: Job, thread: Thread) -> events.JobEvent:
        at, key, examiner = time.time(), job.key, self._examiner
        if job.kind in self._gathers:
            with self._gathering(job) as report:
                return self._gatherer.do(job, thread, report)
        if job.kind == "review":
            post = thread.written(job.subject)
            sentences = examiner.support(thread, post)
            unchecked = {s.support.reason for s in sentences if s.support and not s.support.checked}
            return events.Reviewed(
                at=at,
                key=key,
                sentences=sentences,
                links=examiner.links(thread, post) if isinstance(post, Post) else (),
                notices=tuple(f"Support was not checked: {why.rstrip('.')}." for why in unchecked),
            )
        if job.kind == "compare":
            try:
                conflicts, disputes = examiner.conflicts(thread), examiner.disputes(thread)
                return events.Compared(at=at, key=key, conflicts=conflicts, disputes=disputes)
            except MootError as error:
                notice = f"Contradictions were not looked for. {error}"
                return events.Compared(at=at, key=key, conflicts=(), notices=(notice,))
        return events.Inspected(at=at, key=key, inspection=examiner.inspect(thread))
