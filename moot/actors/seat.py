"""A seat: the actor that owns one model, and takes the turns of all seats that share it."""

import threading

from moot.deliberation.events import Draft
from moot.evidence.markup import without_markup
from moot.models.engine import Footprint
from moot.models.loader import Loader
from moot.models.request import Cancelled, Model
from moot.models.spec import ModelSpec
from moot.models.time_shares import TimeShares
from moot.prompts.assignment import Assignment
from moot.prompts.drafts import write_draft
from moot.scheduling.workers import MEASURING, Pulse, Pulses, lane_of


class SeatActor:
    """Each call comes on a thread of its own. Turns that overlap are on one model."""

    def __init__(self, name: str, loader: Loader) -> None:
        self._name, self._loader = name, loader
        self._loading = threading.RLock()
        self._loaded: tuple[ModelSpec, Model] | None = None
        self._shares = TimeShares()
        self._cancelled: set[str] = set()
        self._doing: dict[str, tuple[str, str, int, int]] = {}

    def __repr__(self) -> str:
        return self._name

    def measure(self, spec: ModelSpec, node: str = "") -> Footprint:
        def report(doing: str, done: int, total: int) -> None:
            self._beat(MEASURING, f"{doing}, {done / total:.0%}" if total else doing)

        try:
            footprint = self._loader.measure(spec, report)
        finally:
            self._doing.pop(MEASURING, None)
        return footprint.but(lane=lane_of(node, footprint.lane))

    def take_turn(self, key: str, assignment: Assignment, share: int) -> Draft:
        def watch(doing: str, text: str) -> None:
            if key in self._cancelled:
                raise Cancelled
            self._beat(key, doing, text)

        try:
            watch("loading its model", "")
            model = self._model(assignment.model, share)
            with self._shares.turn() as own_part:
                draft = write_draft(model, assignment, watch)
                return draft.but(usage=own_part(draft.usage))
        finally:
            self._doing.pop(key, None)
            self._cancelled.discard(key)

    def pulse(self) -> Pulses:
        return {
            key: Pulse(doing=doing, text=without_markup(text), tokens=tokens, beats=beats)
            for key, (doing, text, tokens, beats) in self._doing.copy().items()
        }

    def cancel(self, key: str) -> None:
        self._cancelled.add(key)

    def unload(self) -> None:
        with self._loading:
            if self._loaded:
                (_, model), self._loaded = self._loaded, None
                model.close()

    def _model(self, spec: ModelSpec, share: int) -> Model:
        with self._loading:
            if self._loaded is None or self._loaded[0] != spec:
                self.unload()
                self._loaded = spec, self._loader.load(spec, share)
            return self._loaded[1]

    def _beat(self, key: str, doing: str, text: str = "") -> None:
        _, before, tokens, beats = self._doing.get(key, ("", "", 0, 0))
        self._doing[key] = doing, text, tokens + (text != before), beats + 1
