"""A seat: the actor that owns one model, and takes turns with it."""

from concurrent.futures import ThreadPoolExecutor

from moot.deliberation.events import Draft
from moot.evidence.markup import without_markup
from moot.models.engine import Footprint
from moot.models.loader import Loader
from moot.models.request import Cancelled, Model
from moot.models.spec import ModelSpec
from moot.prompts.assignment import Assignment
from moot.prompts.drafts import write_draft
from moot.scheduling.workers import Pulse, lane_of


class SeatActor:
    """`pulse` and `cancel` are called from other threads while a turn runs."""

    def __init__(self, name: str, loader: Loader) -> None:
        self._name, self._loader = name, loader
        # OpenMP keeps a team for each thread that has computed. Once they outnumber the cores,
        # they sleep at every barrier, and writing slows. So all of a model's work has one thread.
        self._worker = ThreadPoolExecutor(1, name)
        self._loaded: tuple[ModelSpec, Model] | None = None
        self._cancelled = ""
        self._doing, self._text, self._beats = "", "", 0

    def __repr__(self) -> str:
        return self._name

    def measure(self, spec: ModelSpec, node: str = "") -> Footprint:
        def report(doing: str, done: int, total: int) -> None:
            self._beat(f"{doing}, {done / total:.0%}" if total else doing)

        footprint = self._loader.measure(spec, report)
        return footprint.but(lane=lane_of(node, footprint.lane))

    def take_turn(self, key: str, assignment: Assignment, share: int) -> Draft:
        return self._worker.submit(self._take_turn, key, assignment, share).result()

    def pulse(self) -> Pulse:
        return Pulse(doing=self._doing, text=without_markup(self._text), beats=self._beats)

    def cancel(self, key: str) -> None:
        self._cancelled = key

    def unload(self) -> None:
        self._worker.submit(self._unload).result()

    def _take_turn(self, key: str, assignment: Assignment, share: int) -> Draft:
        def watch(doing: str, text: str) -> None:
            if self._cancelled == key:
                raise Cancelled
            self._beat(doing, text)

        try:
            watch("loading its model", "")
            return write_draft(self._model(assignment.model, share), assignment, watch)
        finally:
            self._beat("")

    def _unload(self) -> None:
        if self._loaded:
            (_, model), self._loaded = self._loaded, None
            model.close()

    def _model(self, spec: ModelSpec, share: int) -> Model:
        if self._loaded is None or self._loaded[0] != spec:
            self._unload()
            self._loaded = spec, self._loader.load(spec, share)
        return self._loaded[1]

    def _beat(self, doing: str, text: str = "") -> None:
        self._doing, self._text, self._beats = doing, text, self._beats + 1
