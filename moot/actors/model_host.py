"""The actor that holds one model's weights and its batch, for all the seats that share it."""

import threading
from collections import deque
from itertools import count

from moot.models.engine import Footprint
from moot.models.loader import Loader
from moot.models.request import Cancelled, Completion, Conversation, Model, Request
from moot.models.spec import ModelSpec
from moot.models.time_shares import TimeShares
from moot.scheduling.workers import MEASURING, Pulse, Pulses, lane_of

_REMEMBERED_CANCELS = 100
"""A turn may be between two requests when it is cancelled."""


class ModelHost:
    """Each call comes on a thread of its own. `key` names the turn that a call is for."""

    def __init__(self, name: str, spec: ModelSpec, loader: Loader) -> None:
        self._name, self._spec, self._loader = name, spec, loader
        self._loading = threading.Lock()
        self._loaded: Model | None = None
        self._shares, self._beats = TimeShares(), count(1)
        self._cancelled: deque[str] = deque(maxlen=_REMEMBERED_CANCELS)
        self._doing: dict[str, tuple[str, str, int, int]] = {}

    def __repr__(self) -> str:
        return self._name

    def measure(self, node: str = "") -> Footprint:
        def report(doing: str, done: int, total: int) -> None:
            self._beat(MEASURING, f"{doing}, {done / total:.0%}" if total else doing)

        try:
            footprint = self._loader.measure(self._spec, report)
        finally:
            self._doing.pop(MEASURING, None)
        return footprint.but(lane=lane_of(node, footprint.lane))

    def room(self, key: str, share: int, conversation: Conversation) -> int:
        try:
            return self._model(key, share).room(conversation)
        finally:
            self._doing.pop(key, None)

    def complete(self, key: str, share: int, request: Request) -> Completion:
        def watch(doing: str, text: str) -> None:
            if key in self._cancelled:
                raise Cancelled
            # JSON in the making is nothing for the owner to read.
            self._beat(key, doing, "" if request.json_schema else text)

        try:
            model = self._model(key, share)
            watch("reading", "")
            with self._shares.turn() as own_part:
                completion = model.complete(request, watch)
                usage = own_part(completion.usage)
            return completion.but(usage=usage, notices=(*model.notices, *completion.notices))
        finally:
            self._doing.pop(key, None)

    def pulse(self) -> Pulses:
        return {
            key: Pulse(doing=doing, text=text, tokens=tokens, beats=beats)
            for key, (doing, text, tokens, beats) in self._doing.copy().items()
        }

    def cancel(self, key: str) -> None:
        self._cancelled.append(key)

    def unload(self) -> None:
        with self._loading:
            if self._loaded:
                model, self._loaded = self._loaded, None
                model.close()

    def _model(self, key: str, share: int) -> Model:
        if self._loaded is None:
            self._beat(key, "loading its model")
        with self._loading:
            self._loaded = self._loaded or self._loader.load(self._spec, share)
            return self._loaded

    def _beat(self, key: str, doing: str, text: str = "") -> None:
        _, before, tokens, _ = self._doing.get(key, ("", "", 0, 0))
        self._doing[key] = doing, text, tokens + (text != before), next(self._beats)
