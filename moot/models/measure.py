"""What a model does on this machine: its speed, its memory, and which options pay."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import date
from pydoc_data.topics import topics
from typing import TypeVar

import psutil
from pydantic import Field

from moot.errors import MootError
from moot.models.capacity import cores
from moot.models.devices import backend_name
from moot.models.engine import EngineSettings, Footprint
from moot.models.files.progress import Report
from moot.models.loader import Loader, ModelLoader, measurements_file
from moot.models.request import Budget, Conversation, Message, Model, Request
from moot.models.spec import ModelSpec
from moot.paths import private_directory, write_atomically
from moot.records import Record

WORTHWHILE = 1.1
"""A smaller gain may be noise."""

_WIDTHS = (2, 3)
_RESEARCHERS = 4
_CHARACTERS_PER_TOKEN = 4
_TASK = "\n\nExplain in your own words, and at length, what the passage says."

_Option = TypeVar("_Option")


class Figures(Record):
    name: str
    source: str
    reading_tokens_per_second: float
    writing_tokens_per_second: float
    load_seconds: float | None = None
    """None for a server, as are the next two."""
    memory_bytes: int | None = None
    estimated_memory_bytes: int | None = None
    draft_gains: dict[str, float] = Field(default_factory=dict)
    """For `lookup` and the model's draft model: how many times faster it writes with that."""
    parallel_gains: dict[int, float] = Field(default_factory=dict)
    """For each number of turns at once: how many times faster a round is."""
    notices: tuple[str, ...] = ()

    @property
    def best_draft(self) -> str | None:
        return _best(self.draft_gains)

    @property
    def best_width(self) -> int:
        return _best(self.parallel_gains) or 1


class Measurements(Record):
    backend: str
    threads: int
    prompt_tokens: int
    post_tokens: int
    models: tuple[Figures, ...]
    parallel_turns: int | None
    """None if only servers were measured, which says nothing about this machine."""
    failures: dict[str, str]


@dataclass(frozen=True)
class _Timing:
    reading: float
    writing: float
    read: int
    written: int
    turn: float


def _best(gains: dict[_Option, float]) -> _Option | None:
    return max((k for k in gains if gains[k] >= WORTHWHILE), key=gains.__getitem__, default=None)


class Meter:
    """Times real turns. Saved state is off, so that each of them reads its whole prompt."""

    def __init__(
        self,
        settings: EngineSettings,
        report: Report,
        prompt_tokens: int,
        post_tokens: int,
        loader: Callable[[EngineSettings], Loader] = ModelLoader,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self._loader = loader(settings.but(state_cache_gb=0))
        self._settings, self._report, self._clock = settings, report, clock
        self._threads = settings.threads or cores()
        self._prompt_tokens, self._post_tokens = prompt_tokens, post_tokens

    def measure(self, specs: Sequence[ModelSpec]) -> Measurements:
        """A model that cannot run is reported, and the others are still measured."""
        backend = backend_name()
        models, failures = [], {}
        for spec in specs:
            try:
                models.append(self._figures(spec))
            except (MootError, ConnectionError) as error:
                failures[spec.label] = str(error)
        # Models that do not fit together never run together, so they have no say.
        local = [figures for figures in models if figures.load_seconds is not None]
        widths = [figures.best_width for figures in local if figures.parallel_gains]
        return Measurements(
            backend=backend,
            threads=self._threads,
            prompt_tokens=self._prompt_tokens,
            post_tokens=self._post_tokens,
            models=tuple(models),
            parallel_turns=min(widths, default=1) if local else None,
            failures=failures,
        )

    def _figures(self, spec: ModelSpec) -> Figures:
        plain = spec.but(draft=None)
        footprint = self._loader.measure(plain, self._report)
        self._report(f"Timing {spec.label}", 0, 0)
        memory, started = _resident(), self._clock()
        with closing(self._loader.load(plain, 1)) as model:
            load_seconds = self._clock() - started
            alone = self._time(self._warmed(model))
            memory = _resident() - memory
        figures = Figures(
            name=spec.label,
            source=spec.source,
            reading_tokens_per_second=round(alone.read / alone.reading, 1),
            writing_tokens_per_second=round(alone.written / alone.writing, 1),
        )
        if spec.kind == "server":
            return figures
        draft_gains, notices = self._draft_gains(spec, alone, model.notices)
        return figures.but(
            load_seconds=round(load_seconds, 2),
            memory_bytes=max(memory, 0),
            estimated_memory_bytes=footprint.need,
            draft_gains=draft_gains,
            parallel_gains={
                width: self._parallel_gain(plain, width, alone)
                for width in _WIDTHS
                if self._can_run_together(width, footprint)
            },
            notices=(*model.notices, *notices),
        )

    def _draft_gains(
        self, spec: ModelSpec, alone: _Timing, known: Sequence[str]
    ) -> tuple[dict[str, float], list[str]]:
        """The gain with each drafter, and why any could not be used."""
        gains, refusals = {}, []
        for draft in dict.fromkeys(("lookup", spec.draft or "lookup")):
            drafted = spec.but(draft=draft)
            try:
                self._loader.measure(drafted, self._report)
            except MootError as error:
                refusals.append(str(error))
                continue
            self._report(f"Timing {spec.label} with `draft: {draft}`", 0, 0)
            with closing(self._loader.load(drafted, 1)) as model:
                if new := [notice for notice in model.notices if notice not in known]:
                    refusals += new
                    continue
                timing = self._time(self._warmed(model))
            speed = timing.written / timing.writing
            gains[draft] = round(speed / (alone.written / alone.writing), 2)
        return gains, list(dict.fromkeys(refusals))

    def _can_run_together(self, width: int, footprint: Footprint) -> bool:
        settings = self._settings
        most = min(self._threads, settings.max_parallel, settings.max_loaded or width)
        return width <= most and width * footprint.need <= footprint.budget

    def _parallel_gain(self, spec: ModelSpec, width: int, alone: _Timing) -> float:
        """For a whole round, in which a seat that speaks alone has only its share of cores."""
        self._report(f"Timing {width} turns of {spec.label} at once", 0, 0)
        with ExitStack() as stack:
            models = [
                self._warmed(stack.enter_context(closing(self._loader.load(spec, width))))
                for _ in range(width)
            ]
            on_its_share = self._time(models[0]).turn
            with ThreadPoolExecutor(width) as pool:
                together = max(timing.turn for timing in pool.map(self._time, models))
        groups, left_over = divmod(_RESEARCHERS, width)
        round_seconds = groups * together + (left_over + 1) * on_its_share
        return round((_RESEARCHERS + 1) * alone.turn / round_seconds, 2)

    def _warmed(self, model: Model) -> Model:
        """The first batch pays for starting threads and compiling GPU kernels."""
        model.complete(_request("Hello.", "", 2), lambda *_: None)
        return model

    def _time(self, model: Model) -> _Timing:
        # Real prose that every Python has.
        prose = " ".join(topics["types"].split())[: self._prompt_tokens * _CHARACTERS_PER_TOKEN]
        request = _request("You explain things.", prose, self._post_tokens)
        if model.room(request.conversation) < self._post_tokens:
            raise MootError(f"Its context is too small for {self._prompt_tokens} tokens of prompt.")
        first_token: list[float] = []

        def watch(doing: str, _: str) -> None:
            if doing in ("thinking", "writing") and not first_token:
                first_token.append(self._clock())

        started = self._clock()
        usage = model.complete(request, watch).usage
        ended = self._clock()
        if not first_token or usage.completion_tokens < 2:
            raise MootError("It wrote too little to be timed.")
        return _Timing(
            reading=first_token[0] - started,
            writing=ended - first_token[0],
            read=usage.evaluated_tokens,
            written=usage.completion_tokens - 1,
            turn=ended - started,
        )


def save(measurements: Measurements) -> None:
    """The scheduler reads `parallel_turns` from this file."""
    if measurements.parallel_turns is not None:
        private_directory(measurements_file().parent)
        write_atomically(measurements_file(), measurements.model_dump_json(indent=2))


def _request(system: str, passage: str, tokens: int) -> Request:
    asked = Message(role="user", text=passage + _TASK)
    conversation = Conversation(system=system, messages=(asked,), today=date.today())
    return Request(conversation=conversation, budget=Budget(max_tokens=tokens))


def _resident() -> int:
    return psutil.Process().memory_info().rss
