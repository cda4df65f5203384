"""Seeing turns through: measuring models, leasing memory, watching and stopping seats."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from moot.deliberation import events
from moot.deliberation.closing import Lesson
from moot.deliberation.effects import Job
from moot.deliberation.thread import Thread
from moot.deliberation.turns import MAX_CRASHES
from moot.deliberation.work import Turn
from moot.errors import MootError, explain
from moot.models.engine import EngineSettings
from moot.scheduling.checks import CheckerLease
from moot.scheduling.hosts import Hosts
from moot.scheduling.leases import Leases, Want
from moot.scheduling.workers import LIBRARIAN, MEASURING, Pulse, WorkerLost, Workers
from moot.store.messages import RunningTurn
from moot.tasks.table import TASKS

_KILL_AFTER = 3.0


@dataclass
class Running:
    seat: str
    task: str
    """What the seat is doing, in the owner's words."""
    want: Want
    unloading: list[Future[None]]
    """And whatever else must be done before it begins."""
    draft: Future[events.Replied] | None = None
    pulse: Pulse = field(default_factory=Pulse)
    most_tokens: int = 0
    alive_at: float = field(default_factory=time.monotonic)
    cancelled_at: float | None = None
    is_stuck: bool = False
    """Whether only the end of its host's process will end it."""

    @property
    def doing(self) -> str:
        """A model that is deciding shows no text, and then its task says more than its pulse."""
        is_deciding = self.pulse.doing in ("", "writing") and not self.pulse.text
        return self.task if is_deciding else self.pulse.doing

    @property
    def awaited(self) -> Future[Any]:
        """Once this is done, there is something to do for the turn."""
        pending = (future for future in self.unloading if not future.done())
        return self.draft or next(pending, self.unloading[-1])

    @property
    def progress(self) -> RunningTurn:
        told = self.pulse.model_dump(exclude={"beats"}) | {"doing": self.doing}
        return RunningTurn(key=self.want.key, seat=self.seat, most_tokens=self.most_tokens, **told)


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
        self._hosts = Hosts(workers, settings.stall_seconds)
        self._checker = CheckerLease(checker if settings.max_loaded == 1 else None)
        self._faulty: set[str] = set()
        """Hosts that get no new turn, and are killed once their sound turns have ended."""
        self._unloading: list[Future[None]] = []
        self._taught: dict[str, tuple[Sequence[Lesson], Future[None]]] = {}
        self._acting: list[tuple[Turn, str]] = []
        """The turns that are looking something up, each with its host."""
        self.running: dict[str, Running] = {}
        self.preparing: dict[str, str] = {}
        """For each thread that waits on a download: how far it is."""

    def tend(self, jobs: Mapping[str, Job], threads: Mapping[str, Thread]) -> None:
        """Finish, stop or watch each running turn."""
        if checked := self._checker.give_up_if_over(jobs):
            self._leases.release(checked)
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
        self._kill_faulty_hosts()

    def start(self, jobs: Mapping[str, Job], threads: Mapping[str, Thread]) -> None:
        """Lease memory to as many waiting turns as may run."""
        self._leases.keep_only(set(threads))
        self.preparing = {}
        wants = self._checker.wants(jobs.values())
        waiting_turns: dict[str, Turn] = {}
        for thread in threads.values():
            waiting = {
                job.subject: job
                for job in jobs.values()
                if job.thread == thread.id and job.kind == "turn" and job.key not in self.running
            }
            turns = [turn for turn in thread.turns if turn.id in waiting]
            waiting_turns |= {waiting[turn.id].key: turn for turn in turns}
            measured = [self._want(waiting[turn.id], thread, turn) for turn in turns]
            # Nobody overtakes a seat that is still starting, or posts would come out of order.
            ready = measured.index(None) if None in measured else len(measured)
            wants += [want for want in measured[:ready] if want]
        self._acting = [
            (turn, self._workers.host_of(thread.bench.seat(turn.seat)))
            for thread in threads.values()
            for turn in thread.turns
            if turn.status == "acting"
        ]
        while grant := self._leases.grant(list(filter(self._may_run, wants))):
            wants.remove(want := grant.want)
            unloading = self._unload(grant.unload)
            if want.host == LIBRARIAN:
                self._checker.take(want.key, unloading)
            else:
                turn = waiting_turns[want.key]
                before = [*unloading, self._teach(turn.seat)]
                self.running[want.key] = Running(turn.seat, TASKS[turn.task][1], want, before)
        self._workers.count_queue(sum(want.host != LIBRARIAN for want in wants))

    def has_room_for(self, errand: Job) -> bool:
        return self._checker.admits(errand)

    def begin_errand(self, job: Job, thread: Thread) -> Future[events.JobEvent]:
        if job.kind == "survey":
            return self._begin_grounding(job, thread)
        errand = self._workers.errand(job, thread)
        self._checker.began(job, errand)
        return errand

    def forget_models(self) -> None:
        """For when no turn runs and the seats are gone."""
        self._leases = Leases(self._settings)
        self._hosts = Hosts(self._workers, self._settings.stall_seconds)
        self._taught = {}

    def _teach(self, seat: str) -> Future[None]:
        lessons = self._lessons_of(seat)
        if seat not in self._taught or self._taught[seat][0] != lessons:
            self._taught[seat] = lessons, self._workers.teach(seat, lessons)
        return self._taught[seat][1]

    def _may_run(self, want: Want) -> bool:
        """An action takes seconds. A turn that slipped in could take minutes, or its memory."""
        lane = want.footprint.lane
        rivals = [turn for turn, host in self._acting if self._leases.lane_of(host) == lane]
        if want.urgent or not rivals:
            return True
        return self._leases.is_loaded(want.host) and all(turn.task != "answer" for turn in rivals)

    def _unload(self, hosts: Sequence[str]) -> list[Future[None]]:
        """All unloading that is under way. Any turn of a batch may be the one that loads."""
        pending = [future for future in self._unloading if not future.done()]
        self._unloading = [*pending, *map(self._workers.unload, hosts)]
        return self._unloading

    def _begin_grounding(self, job: Job, thread: Thread) -> Future[events.JobEvent]:
        if not self._acting:
            # The last thread's model would otherwise sit idle beside the librarian's.
            self._unload(self._leases.vacate())
        # Everything waits for the librarian, so its process is asked for before the others.
        errand = self._workers.errand(job, thread)
        # A process takes seconds to start, which are better spent beside grounding than after.
        self._workers.pulse(self._workers.host_of(thread.bench.editor))
        for seat in (thread.bench.editor, *thread.bench.seats):
            self._teach(seat.name)
        return errand

    def _want(self, job: Job, thread: Thread, turn: Turn) -> Want | None:
        seat = thread.bench.seat(turn.seat)
        if (host := self._workers.host_of(seat)) in self._faulty:
            return None
        future = self._hosts.footprint(host)
        if not future.done():
            if pulse := self._hosts.pulses(host).get(MEASURING):
                self.preparing[thread.id] = pulse.doing
            return None
        if error := future.exception():
            self._report(job.thread, job.key, error)
            self._hosts.measure_again(host)
            return None
        return Want(
            job.key,
            thread.id,
            host,
            seat.model,
            future.result(),
            urgent=turn.task == "answer",
            goes_on=bool(turn.entries),
            # A turn that brings its process down must not cost its neighbours their last try.
            alone=turn.crashes + 1 >= MAX_CRASHES,
        )

    def _begin(self, running: Running, job: Job, thread: Thread) -> None:
        # The prompt is made from the state that marks the turn as begun, so that the count of
        # seats which an owner's remark reaches is true.
        thread = self._apply(thread.id, events.TurnStarted(at=self._clock(), key=job.key))
        turn = next((t for t in thread.turns if t.id == job.subject and t.run == job.serial), None)
        if turn is not None:
            want = running.want
            # The only model of a bench has no other to leave cores to.
            share = min(want.footprint.width, len({seat.model for seat in thread.bench.seats}))
            running.draft = self._workers.take_turn(want.host, job.key, thread, turn, share)
            running.most_tokens = 2 * thread.bench.post_tokens
            running.alive_at = time.monotonic()

    def _finish(self, running: Running, draft: Future[events.Replied]) -> None:
        want, error = running.want, draft.exception()
        # If the commit fails, the turn stays here with its result and is committed later.
        if error is None:
            self._apply(want.thread, draft.result().but(at=self._clock(), key=want.key))
        else:
            self._report(want.thread, want.key, error)
            self._hosts.measure_again(want.host)
            if not isinstance(error, MootError):
                self._faulty.add(want.host)
        self._end(running)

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
        pulse = self._hosts.pulses(want.host).get(want.key)
        if pulse and pulse.beats != running.pulse.beats:
            running.pulse, running.alive_at = pulse, time.monotonic()
        elif time.monotonic() - running.alive_at > timeout:
            stalled = WorkerLost(f"its model made no progress for {timeout:g} seconds")
            self._report(want.thread, want.key, stalled)
            self._give_up_on(running)

    def _stop(self, running: Running) -> None:
        if running.draft is None or running.draft.done():
            if all(future.done() for future in running.unloading):
                self._end(running)
        elif running.cancelled_at is None:
            running.cancelled_at = time.monotonic()
            self._workers.cancel(running.want.host, running.want.key)
        elif time.monotonic() - running.cancelled_at > _KILL_AFTER:
            self._give_up_on(running)

    def _give_up_on(self, running: Running) -> None:
        running.is_stuck = True
        self._faulty.add(running.want.host)

    def _kill_faulty_hosts(self) -> None:
        for host in list(self._faulty):
            turns = [running for running in self.running.values() if running.want.host == host]
            if all(running.is_stuck for running in turns):
                self._workers.kill(host)
                self._faulty.remove(host)
                self._leases.forget(host)
                for running in turns:
                    # With its host gone it would fail at once, unless it is itself what hangs.
                    if all(other in turns for other in self._turns_of(running.seat)):
                        self._workers.kill(running.seat)
                    self._end(running)

    def _turns_of(self, seat: str) -> list[Running]:
        return [running for running in self.running.values() if running.seat == seat]

    def _end(self, running: Running) -> None:
        self._leases.release(running.want.key)
        self._hosts.forget_pulses(running.want.host)
        del self.running[running.want.key]
