"""The supervisor's workers as Ray actors, each started by the first call to it."""

import os
import zlib
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import ray
from ray.util.metrics import Counter, Gauge

from moot.actors.librarian import Librarian
from moot.actors.model_host import ModelHost
from moot.actors.remote import RemoteModel, plain_future, spawn
from moot.actors.seat import SeatActor
from moot.config.panel import Panel
from moot.deliberation.bench import Seat
from moot.deliberation.closing import Lesson
from moot.deliberation.effects import Job
from moot.deliberation.events import JobEvent, Replied
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.models.engine import Footprint
from moot.models.loader import Loader
from moot.models.spec import ModelSpec
from moot.scheduling.workers import LIBRARIAN, Pulses, WorkerLost

_HUGE_PAGES = {"GLIBC_TUNABLES": os.environ.get("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")}
"""A model loads and reads faster from these. Other processes would only grow."""
_BESIDE_TURNS = 4
"""Threads of an actor that stay free to measure, answer a pulse and take a cancel."""


class RayWorkers:
    def __init__(self, panel: Panel, loader: Loader, placement: dict[str, str]) -> None:
        self._panel, self._loader = panel, loader
        self._labels = {seat.lower(): label for seat, label in placement.items()}
        self._actors: dict[str, Any] = {}
        self._hosts: dict[str, tuple[ModelSpec, str]] = {}
        self._lessons: dict[str, Sequence[Lesson]] = {}
        self._ending = ThreadPoolExecutor(thread_name_prefix="unloading")
        self._turns = Counter("moot_turns", "Requests of turns", ("seat",))
        self._tokens = Counter("moot_tokens", "Tokens read, restored and written", ("seat", "kind"))
        self._cache_hits = Counter("moot_cache_hits", "Requests that restored state", ("seat",))
        self._queue = Gauge("moot_queue_length", "Turns waiting for a lease")

    def host_of(self, seat: Seat) -> str:
        place = seat.model, self._labels.get(seat.name.lower(), "")
        name = f"model:{seat.model.label}:{zlib.crc32(repr(place).encode()):08x}"
        self._hosts[name] = place
        return name

    def measure(self, host: str) -> Future[Footprint]:
        return self._call(host, "measure", self._hosts[host][1])

    def teach(self, seat: str, lessons: Sequence[Lesson]) -> Future[None]:
        self._lessons[seat] = lessons
        return self._call(seat, "learn", lessons)

    def take_turn(
        self, host: str, key: str, thread: Thread, turn: Turn, share: int
    ) -> Future[Replied]:
        try:
            model = RemoteModel(self._actor(host), key, share)
        except (WorkerLost, ValueError) as error:
            return _failed(error)
        # Ray keeps metrics for each distinct name, so it holds no id.
        task = f"{turn.seat}: {f'round {turn.round}' if turn.task == 'round' else turn.task}"
        future = self._call(turn.seat, "take_turn", thread, turn, model, task=task)
        future.add_done_callback(lambda done: self._count(turn.seat, done))
        return future

    def pulse(self, host: str) -> Future[Pulses]:
        return self._call(host, "pulse")

    def cancel(self, host: str, key: str) -> None:
        self._call(host, "cancel", key)

    def unload(self, host: str) -> Future[None]:
        unloading: Future[None] = self._call(host, "unload")
        if host == LIBRARIAN or (actor := self._actors.pop(host, None)) is None:
            return unloading

        def end_its_process() -> None:
            """Only that gives back what a GPU's driver holds for it."""
            wait([unloading])
            ray.kill(actor)

        # A callback would run on the thread that brings Ray's replies, and wait there for one.
        return self._ending.submit(end_its_process)

    def kill(self, name: str) -> None:
        if actor := self._actors.pop(name, None):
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
            actor = self._actor(name)
        except (WorkerLost, ValueError) as error:
            return _failed(error)
        # Only real work is listed in the dashboard; the polling would bury it.
        options = {"name": task} if task else {"enable_task_events": False}
        future = plain_future(getattr(actor, method).options(**options).remote(*args))

        def forget_if_dead(done: Future[Any]) -> None:
            if type(done.exception()) is WorkerLost and self._actors.get(name) is actor:
                self._actors.pop(name, None)

        future.add_done_callback(forget_if_dead)
        return future

    def _actor(self, name: str) -> Any:
        if name not in self._actors:
            self._actors[name] = self._start(name)
        return self._actors[name]

    def _start(self, name: str) -> Any:
        panel = self._panel
        threads = panel.settings.engine.max_parallel + _BESIDE_TURNS
        if name == LIBRARIAN:
            return spawn(Librarian, name, panel.places, panel.settings, threads=16)
        if name in self._hosts:
            spec, label = self._hosts[name]
            parts = ModelHost, name, name, spec, self._loader
            return spawn(*parts, label=label or None, threads=threads, environment=_HUGE_PAGES)
        node, lessons = self._labels.get(name.lower()), self._lessons.get(name, ())
        return spawn(SeatActor, name, name, lessons, label=node, threads=threads)

    def _count(self, seat: str, done: Future[Replied]) -> None:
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


def _failed(error: Exception) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(error)
    return future
