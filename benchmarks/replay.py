"""Loaders for benchmarks: one that asks its model nothing twice, and one that counts requests."""

import hashlib
from pathlib import Path

from moot.models.engine import Footprint
from moot.models.files.progress import Report
from moot.models.loader import Loader
from moot.models.request import Completion, Conversation, Model, Request, Watcher
from moot.models.spec import ModelSpec
from moot.models.time_shares import TimeShares
from moot.paths import write_atomically
from moot.records import Record


class _Reply(Record):
    completion: Completion
    seconds: float


class ReplayingLoader:
    """One model is loaded, once, and every seat and question shares it."""

    def __init__(self, loader: Loader, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self._loader, self._folder = loader, folder
        self._model: _Replaying | None = None

    @property
    def seconds_saved(self) -> float:
        """What the replies that were replayed so far took when they were written."""
        return self._model.seconds_saved if self._model else 0

    def measure(self, spec: ModelSpec, report: Report) -> Footprint:
        return self._loader.measure(spec, report)

    def load(self, spec: ModelSpec, share: int) -> Model:
        self._model = self._model or _Replaying(self._loader.load(spec, 1), spec, self._folder)
        return self._model


class _Replaying:
    def __init__(self, model: Model, spec: ModelSpec, folder: Path) -> None:
        self._model, self._source, self._folder = model, spec.source, folder
        self._shares = TimeShares()
        self.notices, self.seconds_saved = model.notices, 0.0

    def room(self, conversation: Conversation) -> int:
        return self._model.room(conversation)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        asked = self._source + request.model_dump_json(exclude={"conversation": {"today"}})
        file = self._folder / f"{hashlib.sha256(asked.encode()).hexdigest()[:20]}.json"
        if file.exists():
            reply = _Reply.model_validate_json(file.read_bytes())
            self.seconds_saved += reply.seconds
            return reply.completion
        with self._shares.turn() as own_part:
            completion = self._model.complete(request, watch)
            reply = _Reply(completion=completion, seconds=own_part(completion.usage).seconds)
        write_atomically(file, reply.model_dump_json())
        return completion

    def close(self) -> None:
        """It stays for the next question."""


class CountingLoader:
    """Counts the requests that its models are sent."""

    def __init__(self, loader: Loader) -> None:
        self._loader, self.requests = loader, 0

    def measure(self, spec: ModelSpec, report: Report) -> Footprint:
        return self._loader.measure(spec, report)

    def load(self, spec: ModelSpec, share: int) -> Model:
        return _Counted(self._loader.load(spec, share), self)


class _Counted:
    def __init__(self, model: Model, counter: CountingLoader) -> None:
        self._model, self._counter, self.notices = model, counter, model.notices

    def room(self, conversation: Conversation) -> int:
        return self._model.room(conversation)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        self._counter.requests += 1
        return self._model.complete(request, watch)

    def close(self) -> None:
        self._model.close()
