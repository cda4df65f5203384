"""The supervisor: take an event, step, commit, hand out the effects.

It never waits on a model or the network. All that it must not forget is in the store, so
recovery is ordinary start-up: read the jobs, and hand them out.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

from moot.config.panel import Panel
from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.thread import Thread
from moot.dispatch.dispatcher import Dispatcher
from moot.errors import MootError, explain
from moot.export.runs import write_stale_runs
from moot.render import status
from moot.scheduling.turn_runner import TurnRunner
from moot.scheduling.workers import WorkerLost, Workers
from moot.store.database import StoreError
from moot.store.deletion import remove_remains
from moot.store.messages import Incoming, Progress
from moot.store.presence import publish_progress, watched_threads
from moot.store.pruning import prune_feed
from moot.store.store import NoSuchThreadError

_log = logging.getLogger(__name__)
_TICK_SECONDS = 0.04
_QUIET_SECONDS = 0.3
"""A model's threads wait for each other, so each tick on a busy core stops them all."""
_SLOW_SECONDS = 1.0
_TIDYING_SECONDS = 60
_ERRAND_TRIES = 4
_ERRANDS_OF_A_KIND = 2
_CLOCK_JUMP = 120
_REPORTING = ("survey", "act")
"""The errands that say how far they are."""


class Supervisor:
    def __init__(
        self, panel: Panel, workers: Workers, serving: bool, clock: Callable[[], float] = time.time
    ) -> None:
        """The service runs every open thread. Any other supervisor runs those that are watched."""
        self._places, self._workers, self._serving, self._clock = (
            panel.places,
            workers,
            serving,
            clock,
        )
        self._dispatcher = Dispatcher(panel, clock)
        self._store = store = self._dispatcher.store
        checker = panel.settings.checker.model if panel.settings.checker.languages else None
        self._turns = TurnRunner(
            workers, panel.settings.engine, self._dispatcher.apply, store.lessons, clock, checker
        )
        self._version = -1
        self._jobs: dict[str, Job] = {}
        self._threads: dict[str, Thread] = {}
        self._errands: dict[str, tuple[Job, Future[events.JobEvent]]] = {}
        self._errand_failures: Counter[str] = Counter()
        self._errand_lines: dict[str, str] = {}
        self._asking: Future[dict[str, str]] | None = None
        self._heard_until: dict[str, float] = {}
        self._progress: list[Progress] = []
        self._trouble = ""
        self._idle_seconds = panel.settings.engine.idle_minutes * 60
        self._worked_at: float | None = None
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="runs")
        self._writing: Future[None] | None = None
        self._tidy_at = 0.0
        self._slow_at = time.monotonic()
        self._clock_offset = clock() - self._slow_at
        publish_progress(self._places, [])

    def receive(self, message: Incoming) -> None:
        self._dispatcher.receive(message)

    def delivered(self, seq: int) -> None:
        self._dispatcher.delivered(seq)

    def caught_up(self, channel: str, until: float) -> None:
        self._heard_until[channel] = until

    def progress(self) -> list[Progress]:
        return self._progress

    def trouble(self) -> str:
        """Why nothing can be committed at the moment, if that is so."""
        return self._trouble

    def run(self) -> None:
        """Until the process is killed, which is safe at any moment."""
        while True:
            try:
                self.tick()
                self._trouble = ""
                self._await_news()
            except StoreError as error:
                self._trouble = str(error)
                time.sleep(_SLOW_SECONDS)

    def _await_news(self) -> None:
        """Work that ends wakes it at once. What other processes commit has to be looked for."""
        if self._store.database.version() != self._version:
            return
        turns = self._turns.running.values()
        pending: list[Future[Any]] = [future for _, future in self._errands.values()]
        pending += (running.awaited for running in turns)
        is_quiet = bool(turns) and all(running.draft for running in turns)
        if pending:
            wait(pending, _QUIET_SECONDS if is_quiet else _TICK_SECONDS, FIRST_COMPLETED)
        else:
            time.sleep(_TICK_SECONDS)

    def tick(self) -> None:
        if time.monotonic() - self._slow_at >= _SLOW_SECONDS:
            self._do_chores()
        # A thread may be deleted at any moment. The next tick finds its jobs gone.
        with suppress(NoSuchThreadError):
            self._reload()
            self._turns.tend(self._jobs, self._threads)
            self._reload()
            self._turns.start(self._jobs, self._threads)
            self._run_errands()
            self._fire_timers()
            self._rest_if_idle()
            self._report()

    def _reload(self) -> None:
        if (version := self._store.database.version()) == self._version:
            return
        self._version = version
        jobs = self._store.read(lambda transaction: transaction.jobs())
        if not self._serving:
            watched = watched_threads(self._store)
            jobs = [job for job in jobs if job.thread in watched]
        keys = {job.key: job for job in jobs}
        changed = {
            job.thread
            for job in (keys | self._jobs).values()
            if (job.key in keys) != (job.key in self._jobs)
        }
        self._threads = {
            thread: self._store.thread(thread) if thread in changed else self._threads[thread]
            for thread in {job.thread for job in jobs}
        }
        self._jobs = keys

    def _run_errands(self) -> None:
        for key, (job, future) in list(self._errands.items()):
            if future.done():
                try:
                    self._finish_errand(job, future)
                except NoSuchThreadError:
                    self._tidy_at = 0  # it may have stored snapshots
                del self._errands[key]
                return  # the jobs have changed
        for key, job in self._jobs.items():
            # A long first indexing must leave workers free for the checks of other threads.
            busy = sum(other.kind == job.kind for other, _ in self._errands.values())
            is_new = job.kind not in ("turn", "timer") and key not in self._errands
            if is_new and busy < _ERRANDS_OF_A_KIND and self._turns.has_room_for(job):
                thread = self._store.thread(job.thread)
                self._errands[key] = job, self._turns.begin_errand(job, thread)

    def _finish_errand(self, job: Job, future: Future[events.JobEvent]) -> None:
        error = future.exception()
        if error is None:
            self._dispatcher.apply(job.thread, future.result().but(at=self._clock()))
        elif isinstance(error, MootError) or self._errand_failures[job.key] + 1 >= _ERRAND_TRIES:
            cause = f"{error}." if isinstance(error, WorkerLost) else explain(error)
            reason = f"{status.ERRANDS[job.kind].capitalize()} failed: {cause}"
            self._dispatcher.apply(
                job.thread, events.JobFailed(at=self._clock(), key=job.key, reason=reason)
            )
        else:
            _log.warning("Trying %s again", job.key, exc_info=error)
            self._errand_failures[job.key] += 1
            return
        del self._errand_failures[job.key]

    def _fire_timers(self) -> None:
        now = self._follow_clock()
        for job in self._jobs.values():
            if job.kind == "timer" and job.due <= now:
                # A message that waits unread on the server may be the one that stops this timer.
                channel = self._threads[job.thread].brief.channel
                if channel != "zulip" or self._heard_until.get(channel, 0) >= job.due:
                    self._dispatcher.apply(job.thread, events.TimerFired(at=now, key=job.key))

    def _rest_if_idle(self) -> None:
        """A hold can last days, and the owner has other uses for the memory."""
        has_work = any(job.kind != "timer" for job in self._jobs.values())
        if has_work or self._errands or self._turns.running:
            self._worked_at = self._clock()
        elif self._worked_at is not None and self._clock() - self._worked_at > self._idle_seconds:
            self._worked_at = None
            self._workers.dismiss()
            self._turns.forget_models()

    def _follow_clock(self) -> float:
        """The time, once every wait has been moved along with any jump in it."""
        now, ticks = self._clock(), time.monotonic()
        jump, self._clock_offset = now - ticks - self._clock_offset, now - ticks
        if abs(jump) > _CLOCK_JUMP:
            for thread in {job.thread for job in self._jobs.values() if job.kind == "timer"}:
                self._dispatcher.apply(thread, events.ClockJumped(at=now, seconds=jump))
            self._reload()
        return now

    def _do_chores(self) -> None:
        self._slow_at = time.monotonic()
        if not self._serving:
            self._version = -1  # a watcher may have died without a word
        if self._writing is None or self._writing.done():
            if self._writing and (error := self._writing.exception()):
                _log.warning(
                    "The files or the store could not be kept in order: %s", explain(error)
                )
            self._writing = self._writer.submit(self._keep_in_order)
        if self._asking and self._asking.done():
            self._errand_lines = {} if self._asking.exception() else self._asking.result()
            self._asking = None
        if not any(job.kind in _REPORTING for job, _ in self._errands.values()):
            self._errand_lines = {}
        elif self._asking is None:
            self._asking = self._workers.errand_progress()

    def _keep_in_order(self) -> None:
        try:
            write_stale_runs(self._places, self._store)
        finally:
            if time.monotonic() >= self._tidy_at:
                self._tidy_at = time.monotonic() + _TIDYING_SECONDS
                prune_feed(self._store)
                remove_remains(self._places, self._store)

    def _report(self) -> None:
        progress = []
        for thread in self._threads.values():
            kinds = [job.kind for job in self._jobs.values() if job.thread == thread.id]
            running = [
                r
                for key, r in self._turns.running.items()
                if r.want.thread == thread.id and key in self._jobs
            ]
            if running:
                seat, pulse = running[0].seat, running[0].pulse
                doing = status.at_work((r.seat, r.doing) for r in running)
                line = status.progress_line(thread, doing)
                turns = tuple(r.progress for r in running)
                progress.append(
                    Progress(thread=thread.id, line=line, seat=seat, text=pulse.text, turns=turns)
                )
            elif work := [kind for kind in kinds if kind != "timer"]:
                detail = self._errand_lines.get(thread.id) if work[0] in _REPORTING else None
                doing = self._turns.preparing.get(thread.id) or detail or status.ERRANDS[work[0]]
                progress.append(
                    Progress(thread=thread.id, line=status.progress_line(thread, doing))
                )
        if progress != self._progress:
            self._progress = progress
            publish_progress(self._places, progress)
