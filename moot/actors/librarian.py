"""The actor that touches the web, the notes and the checking models, so that seats never do."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from moot.config.settings import Settings
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.thread import Thread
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
        if job.kind in self._gathers:
            with self._gathering(job) as report:
                return self._gatherer.do(job, thread, report)
        if job.kind == "appoint":
            return self._examiner.appoint(thread).but(key=job.key)
        if job.kind == "review":
            return self._examiner.review(thread, thread.post(job.subject)).but(key=job.key)
        inspection = self._examiner.inspect(thread)
        return events.Inspected(at=time.time(), key=job.key, inspection=inspection)
