"""Seeing threads through from one process: host the panel, or join whoever hosts it."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Self

from moot.client.encoders import fetch_encoders
from moot.client.result import ThreadResult, thread_result
from moot.cluster.launch import Host
from moot.config.panel import Ask, Panel
from moot.config.ray_config import load_ray_config
from moot.deliberation.bench import Bench
from moot.deliberation.events import ResumeRequested
from moot.deliberation.interventions import lost_turns
from moot.deliberation.states import WORKING
from moot.deliberation.thread import Thread
from moot.dispatch.dispatcher import Dispatcher
from moot.errors import MootError
from moot.export.runs import write_run
from moot.models.files.progress import Report
from moot.models.loader import Loader, ModelLoader
from moot.store.index import resolve_id
from moot.store.messages import Outgoing
from moot.store.presence import watching

POLL_SECONDS = 0.1
_TROUBLE_SECONDS = 20


class Session:
    """The store is the only link to the supervisor, so it may live in any process."""

    def __init__(self, panel: Panel, loader: Loader | None = None) -> None:
        self.panel, self.dispatcher = panel, Dispatcher(panel)
        self.store = self.dispatcher.store
        self.host: Host | None = None
        self._loader = loader or ModelLoader(panel.settings.engine)
        self._placed = {
            seat.lower() for seat in load_ray_config(panel.places, panel.project).placement
        }
        self._exit = ExitStack()
        self._watched: set[str] = set()
        self._seq = self.store.read(lambda transaction: transaction.last_seq())
        self._untroubled_at = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_hosting()
        self._exit.close()

    def fetch_models(self, bench: Bench, report: Report) -> None:
        """Download what is absent and refuse what cannot run, before any work is begun."""
        here = (seat.model for seat in bench.seats if seat.name.lower() not in self._placed)
        for model in dict.fromkeys(here):
            self._loader.measure(model, report)
        fetch_encoders(self.panel.settings, report)

    def open(self, ask: Ask, report: Report | None = None) -> Thread:
        """With `report`, models are fetched first. Without, seats fetch them as they go."""
        earlier = ask.follow and self.store.thread(resolve_id(self.store.database, ask.follow))
        brief, bench = self.panel.prepare(ask, "terminal", earlier or None)
        if report:
            self.fetch_models(bench, report)
        thread = self.dispatcher.open(brief, bench)
        self.watch(thread.id)
        return thread

    def resume(self, thread_id: str) -> Thread:
        thread = self.store.thread(thread_id)
        self.watch(thread_id)
        if thread.state == "failed" or lost_turns(thread):
            return self.dispatcher.apply(thread_id, ResumeRequested(at=time.time()))
        return thread

    def watch(self, thread_id: str) -> None:
        if thread_id not in self._watched:
            self._watched.add(thread_id)
            self._exit.enter_context(watching(self.store, thread_id))

    def catch_up(self, thread: Thread) -> Iterator[Outgoing]:
        """Whatever a thread said while nobody watched, and still waits for an answer to."""
        is_waiting = thread.state == "held" or any(t.status == "waiting" for t in thread.turns)
        for entry in reversed(self.store.feed(0, self._seq)) if is_waiting else ():
            if entry.seq <= self._seq and entry.thread == thread.id and entry.mention:
                yield entry
                if entry.channel == "terminal":
                    self.dispatcher.delivered(entry.seq)
                return

    def has_work(self, timers_too: bool = True) -> bool:
        jobs = self.store.read(lambda transaction: transaction.jobs())
        return any(j.thread in self._watched and (timers_too or j.kind != "timer") for j in jobs)

    def keep_going(self) -> None:
        """Become the host if there is work and nobody else is. Raises if the host cannot go on."""
        if self.host is None and self.has_work():
            self.host = Host.start(self.panel, self._loader)
        if self.host is None or not self.host.trouble:
            self._untroubled_at = time.monotonic()
        elif time.monotonic() - self._untroubled_at > _TROUBLE_SECONDS:
            raise MootError(self.host.trouble)
        if self.host and (failure := self.host.failure()):
            self.stop_hosting()
            raise MootError(failure)

    def stop_hosting(self) -> None:
        if self.host:
            host, self.host = self.host, None
            host.stop()

    def news(self) -> Iterator[Outgoing]:
        """What was said since the last call. An entry counts as delivered once it is handled."""
        while entries := self.store.feed(self._seq):
            for entry in entries:
                self._seq = entry.seq
                if entry.thread in self._watched or (
                    entry.thread is None and entry.channel == "terminal"
                ):
                    yield entry
                    if entry.receipt and entry.channel == "terminal":
                        self.dispatcher.delivered(entry.seq)

    def wait(
        self, thread_id: str, on_news: Callable[[Outgoing], None] | None = None
    ) -> ThreadResult:
        """Until the thread needs its owner's review, or has ended."""
        while True:
            is_done = not self.has_work() and self.store.thread(thread_id).state not in WORKING
            for entry in self.news():
                if on_news:
                    on_news(entry)
            if is_done:
                return self.result(thread_id)
            self.keep_going()
            time.sleep(POLL_SECONDS)

    def result(self, thread_id: str) -> ThreadResult:
        return thread_result(self.panel.places, write_run(self.panel.places, self.store, thread_id))
