"""The supervisor's workers as Ray actors, each started by the first call to it."""

import os
from concurrent.futures import Future
from typing import Any

import ray
from ray.util.metrics import Counter, Gauge

from moot.actors.librarian import Librarian
from moot.actors.remote import plain_future, spawn
from moot.actors.seat import SeatActor
from moot.config.panel import Panel
from moot.deliberation.effects import Job
from moot.deliberation.events import Draft, JobEvent
from moot.deliberation.thread import Thread
from moot.models.engine import Footprint
from moot.models.loader import Loader
from moot.models.spec import ModelSpec
from moot.prompts.assignment import Assignment
from moot.scheduling.workers import LIBRARIAN, Pulses, WorkerLost

_HUGE_PAGES = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")}
"""A model loads and reads faster from these. Other processes would only grow."""
_BESIDE_TURNS = 4
"""Threads of a seat that stay free to measure, answer a pulse and take a cancel."""


class RayWorkers:
    def __init__(self, panel: Panel, loader: Loader, placement: dict[str, str]) -> None:
        self._panel, self._loader = panel, loader
        self._labels = {seat.lower(): label for seat, label in placement.items()}
        self._actors: dict[str, Any] = {}
        self._turns = Counter("moot_turns", "Turns taken", ("seat",))
        self._tokens = Counter("moot_tokens", "Tokens read, restored and written", ("seat", "kind"))
        self._cache_hits = Counter("moot_cache_hits", "Turns that restored state", ("seat",))
        self._queue = Gauge("moot_queue_length", "Turns waiting for a lease")

    def node_of(self, seat: str) -> str:
        return self._labels.get(seat.lower(), "")

    def measure(self, host: str, model: ModelSpec) -> Future[Footprint]:
        return self._call(host, "measure", model, self.node_of(host))

    def take_turn(self, host: str, key: str, assignment: Assignment, share: int) -> Future[Draft]:
        future = self._call(host, "take_turn", key, assignment, share, task=assignment.occasion)
        future.add_done_callback(lambda done: self._count(assignment.seat, done))
        return future

    def pulse(self, host: str) -> Future[Pulses]:
        return self._call(host, "pulse")

    def cancel(self, host: str, key: str) -> None:
        self._call(host, "cancel", key)

    def unload(self, host: str) -> Future[None]:
        return self._call(host, "unload")

    def kill(self, host: str) -> None:
        if actor := self._actors.pop(host, None):
            ray.kill(actor)

    def dismiss(self) -> None:
        for name in list(self._actors):
            self.kill(name)

    def errand(self, job: Job, thread: Thread) -> Future[JobEvent]:
        return self._call(LIBRARIAN, "errand", job, thread, task=job.kind)

    def errand_progress(self) -> Future[dict[str, str]]:
        return self._call(LIBRARIAN, "progress")

    def count_queue(self, length: int) -> None:
        self._queue.set(length)

    def _call(self, name: str, method: str, *args: Any, task: str = "") -> Future[Any]:
        try:
            actor = self._actors.get(name) or self._start(name)
        except (WorkerLost, ValueError) as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed
        # Only real work is listed in the dashboard; the polling would bury it.
        options = {"name": task} if task else {"enable_task_events": False}
        future = plain_future(getattr(actor, method).options(**options).remote(*args))

        def forget_if_dead(done: Future[Any]) -> None:
            if isinstance(done.exception(), WorkerLost) and self._actors.get(name) is actor:
                self._actors.pop(name, None)

        future.add_done_callback(forget_if_dead)
        return future

    def _start(self, name: str) -> Any:
        if name == LIBRARIAN:
            parts = self._panel.places, self._panel.settings
            actor = spawn(Librarian, name, *parts, threads=16)
        else:
            actor = spawn(
                SeatActor,
                name,
                name,
                self._loader,
                label=self.node_of(name) or None,
                threads=self._panel.settings.engine.max_parallel + _BESIDE_TURNS,
                environment=_HUGE_PAGES,
            )
        self._actors[name] = actor
        return actor

    def _count(self, seat: str, done: Future[Draft]) -> None:
        if done.exception():
            return
        usage = done.result().usage
        self._turns.inc(1, {"seat": seat})
        if usage.cached_tokens:
            self._cache_hits.inc(1, {"seat": seat})
        for kind, tokens in (
            ("read", usage.evaluated_tokens),
            ("restored", usage.cached_tokens),
            ("written", usage.completion_tokens),
        ):
            if tokens:
                self._tokens.inc(tokens, {"seat": seat, "kind": kind})
