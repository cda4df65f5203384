"""Seeing turns through: measuring models, leasing memory, watching and stopping seats."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from moot.deliberation import events
from moot.deliberation.effects import Job
from moot.deliberation.thread import Lesson, Thread, Turn
from moot.errors import MootError, explain
from moot.models.engine import EngineSettings, Footprint
from moot.models.spec import ModelSpec
from moot.prompts.briefing import assign
from moot.scheduling.checks import CheckerLease
from moot.scheduling.leases import Leases, Want
from moot.scheduling.workers import LIBRARIAN, Pulse, WorkerLost, Workers

_KILL_AFTER = 3.0
_PULSE_SECONDS, _PULSE_SECONDS_READING = 0.6, 1.5


@dataclass
class Running:
    want: Want
    unloading: list[Future[None]]
    draft: Future[events.Draft] | None = None
    pulse: Pulse = field(default_factory=Pulse)
    alive_at: float = field(default_factory=time.monotonic)
    cancelled_at: float | None = None


class TurnRunner:
    def __init__(
        self,
        workers: Workers,
        settings: EngineSettings,
        apply: Callable[[str, events.JobEvent], Thread],
        lessons_of: Callable[[str], Sequence[Lesson]],
        clock: Callable[[], float],
        checker: str | None = None,
    ) -> None:
        self._workers, self._settings, self._apply = workers, settings, apply
        self._lessons_of, self._clock = lessons_of, clock
        self._leases = Leases(settings)
        self._checker = CheckerLease(checker if settings.max_loaded == 1 else None)
        self._footprints: dict[tuple[str, ModelSpec], Future[Footprint]] = {}
        self._pulsing: dict[str, tuple[float, Future[Pulse]]] = {}
        self._unloading: list[Future[None]] = []
        self.running: dict[str, Running] = {}
        self.preparing: dict[str, str] = {}
        """For each thread that waits on a download: how far it is."""

    def tend(self, jobs: Mapping[str, Job], threads: Mapping[str, Thread]) -> None:
        """Finish, stop or watch each running turn."""
        if self._checker.give_up_if_over(jobs):
            self._leases.release(LIBRARIAN, still_loaded=True)
        for key, running in list(self.running.items()):
            if key not in jobs:
                self._stop(running)
            elif running.draft is None:
                if all(future.done() for future in running.unloading):
                    self._begin(running, jobs[key], threads[running.want.thread])
            elif running.draft.done():
                self._finish(running, running.draft)
            else:
                self._watch(running)

    def start(self, jobs: Mapping[str, Job], threads: Mapping[str, Thread]) -> None:
        """Lease memory to as many waiting turns as may run."""
        self._leases.keep_only(set(threads))
        self.preparing = {}
        wants = self._checker.wants(jobs.values())
        for thread in threads.values():
            waiting = {
                job.subject: job
                for job in jobs.values()
                if job.thread == thread.id and job.kind == "turn" and job.key not in self.running
            }
            turns = [turn for turn in thread.turns if turn.id in waiting]
            measured = [self._want(waiting[turn.id], thread, turn) for turn in turns]
            # Nobody overtakes a seat that is still starting, or posts would come out of order.
            ready = measured.index(None) if None in measured else len(measured)
            wants += [want for want in measured[:ready] if want]
        only_urgent = _is_preparing_an_answer(jobs, threads)
        while grant := self._leases.grant([w for w in wants if w.urgent or not only_urgent]):
            wants.remove(grant.want)
            unloading = [*self._unloading, *map(self._workers.unload, grant.unload)]
            if grant.want.seat == LIBRARIAN:
                self._checker.take(grant.want.key, unloading)
            else:
                self.running[grant.want.key] = Running(grant.want, unloading)
        self._workers.count_queue(sum(want.seat != LIBRARIAN for want in wants))

    def has_room_for(self, errand: Job) -> bool:
        return self._checker.admits(errand)

    def begin_errand(self, job: Job, thread: Thread) -> Future[events.JobEvent]:
        if job.kind == "ground":
            return self._begin_grounding(job, thread)
        errand = self._workers.errand(job, thread)
        self._checker.began(job, errand)
        return errand

    def wake_seats(self, thread: Thread) -> None:
        """A process takes seconds to start, which are better spent beside grounding than after."""
        for seat in thread.bench.seats:
            self._workers.pulse(seat.name)

    def make_room_for_ranking(self) -> None:
        """The last thread's model would otherwise sit idle beside the librarian's."""
        self._unloading = [future for future in self._unloading if not future.done()]
        self._unloading += map(self._workers.unload, self._leases.vacate())

    def forget_models(self) -> None:
        """For when no turn runs and the seats are gone."""
        self._leases = Leases(self._settings)
        self._footprints.clear()
        self._pulsing.clear()

    def _begin_grounding(self, job: Job, thread: Thread) -> Future[events.JobEvent]:
        self.make_room_for_ranking()
        # Everything waits for the librarian, so its process is asked for before the seats'.
        errand = self._workers.errand(job, thread)
        self.wake_seats(thread)
        return errand

    def _want(self, job: Job, thread: Thread, turn: Turn) -> Want | None:
        model = thread.bench.seat(turn.seat).model
        if (turn.seat, model) not in self._footprints:
            self._footprints[turn.seat, model] = self._workers.measure(turn.seat, model)
        future = self._footprints[turn.seat, model]
        if not future.done():
            if (pulse := self._pulse(turn.seat)) and pulse.doing:
                self.preparing[thread.id] = pulse.doing
            return None
        if error := future.exception():
            self._report(job.thread, job.key, error)
            del self._footprints[turn.seat, model]
            return None
        return Want(job.key, thread.id, turn.seat, model, future.result(), turn.purpose == "answer")

    def _begin(self, running: Running, job: Job, thread: Thread) -> None:
        # The prompt is made from the state that marks the turn as begun, so that the count of
        # seats which an owner's remark reaches is true.
        thread = self._apply(thread.id, events.TurnStarted(at=self._clock(), key=job.key))
        turn = next((t for t in thread.turns if t.id == job.subject and t.run == job.serial), None)
        if turn is not None:
            assignment = assign(thread, turn, self._lessons_of(turn.seat))
            running.draft = self._workers.take_turn(
                job.key, assignment, running.want.footprint.width
            )
            running.alive_at = time.monotonic()

    def _finish(self, running: Running, draft: Future[events.Draft]) -> None:
        want, error = running.want, draft.exception()
        # If the commit fails, the turn stays here with its result and is committed later.
        if error is None:
            event = events.Drafted(at=self._clock(), key=want.key, draft=draft.result())
            self._apply(want.thread, event)
        else:
            self._report(want.thread, want.key, error)
            self._footprints.pop((want.seat, want.model), None)
        self._end(running, kill=error is not None and not isinstance(error, MootError))

    def _report(self, thread: str, key: str, error: BaseException) -> None:
        reason = str(error) if isinstance(error, WorkerLost) else explain(error)
        if isinstance(error, MootError):
            self._apply(thread, events.JobFailed(at=self._clock(), key=key, reason=reason))
        else:
            self._apply(
                thread, events.TurnCrashed(at=self._clock(), key=key, reason=reason.rstrip("."))
            )

    def _watch(self, running: Running) -> None:
        want, timeout = running.want, self._settings.stall_seconds
        if (pulse := self._pulse(want.seat)) and pulse.beats != running.pulse.beats:
            running.pulse, running.alive_at = pulse, time.monotonic()
        elif time.monotonic() - running.alive_at > timeout:
            stalled = WorkerLost(f"its model made no progress for {timeout:g} seconds")
            self._report(want.thread, want.key, stalled)
            self._end(running, kill=True)

    def _stop(self, running: Running) -> None:
        if running.draft is None or running.draft.done():
            if all(future.done() for future in running.unloading):
                self._end(running, kill=False)
        elif running.cancelled_at is None:
            running.cancelled_at = time.monotonic()
            self._workers.cancel(running.want.seat, running.want.key)
        elif time.monotonic() - running.cancelled_at > _KILL_AFTER:
            self._end(running, kill=True)

    def _end(self, running: Running, kill: bool) -> None:
        seat = running.want.seat
        if kill:
            self._workers.kill(seat)
        self._leases.release(seat, still_loaded=not kill)
        self._pulsing.pop(seat, None)
        del self.running[running.want.key]

    def _pulse(self, seat: str) -> Pulse | None:
        """The seat's latest answer, if it is in. Asking costs its model time, so it is spaced."""
        if seat not in self._pulsing:
            self._pulsing[seat] = time.monotonic(), self._workers.pulse(seat)
        asked_at, future = self._pulsing[seat]
        if not future.done():
            return None
        pulse = None if future.exception() else future.result()
        spacing = _PULSE_SECONDS_READING if pulse and pulse.doing == "reading" else _PULSE_SECONDS
        # A seat that is asked too seldom would look stalled.
        if time.monotonic() - asked_at >= min(spacing, self._settings.stall_seconds / 4):
            self._pulsing[seat] = time.monotonic(), self._workers.pulse(seat)
        return pulse


def _is_preparing_an_answer(jobs: Mapping[str, Job], threads: Mapping[str, Thread]) -> bool:
    """The search for a direct question takes seconds. A turn that slipped in would take minutes."""
    return any(
        turn.id == job.subject and turn.purpose == "answer"
        for job in jobs.values()
        if job.kind == "lookup"
        for turn in threads[job.thread].turns
    )
