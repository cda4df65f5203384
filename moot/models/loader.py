"""From a model's name to a model that runs, on whichever machine this is."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from moot.errors import MootError
from moot.models.capacity import budget_beside, cores, fit_to_gpu, memory_budget
from moot.models.engine import EngineSettings, Footprint
from moot.models.files.cache import ModelFiles
from moot.models.files.header import memory_need
from moot.models.files.progress import Report, gigabytes
from moot.models.request import Model
from moot.models.spec import ModelSpec
from moot.paths import Places

_FOR_SLOTS = 0.06
"""The most that batching may add to a model's memory. To most models it adds nothing."""
_MOST_SLOTS = 32
"""Plain attention computes no more tokens than this at once."""


class Loader(Protocol):
    def measure(self, spec: ModelSpec, report: Report) -> Footprint:
        """Fetch the model if need be, and say what it takes. Raises MootError if it cannot run."""

    def load(self, spec: ModelSpec, share: int) -> Model:
        """Load a model that will share the processor with `share - 1` others."""


@dataclass(frozen=True)
class ModelLoader:
    settings: EngineSettings

    def measure(self, spec: ModelSpec, report: Report) -> Footprint:
        budget = memory_budget(self.settings)
        if spec.kind == "server":
            from moot.models.server import server_footprint

            return server_footprint(spec, budget)
        slots, need = self._slots(spec, self._files(spec, report))
        if need > budget:
            raise MootError(
                f"{spec.label} is too large for this machine's memory: it needs {gigabytes(need)} "
                f"with {spec.context} tokens of context, and models may use {gigabytes(budget)}. "
                "Choose a smaller model or `context`, or raise `engine.memory_gb`."
            )
        budget = budget_beside(spec, need, self.settings)
        return Footprint(need=need, budget=budget, lane="", width=_measured_width(), batch=slots)

    def load(self, spec: ModelSpec, share: int) -> Model:
        if spec.kind == "server":
            from moot.models.server import ServerModel

            return ServerModel(spec, timeout=self.settings.stall_seconds)

        from moot.models.llama.local import LocalModel

        path, *draft = files = self._files(spec, lambda *_: None)
        slots, need = self._slots(spec, files)
        spec, notices = fit_to_gpu(spec, path, need, self.settings)
        model = LocalModel(
            spec,
            path,
            threads=max(1, (self.settings.threads or cores()) // share),
            states=Places.from_environment().model_states,
            state_capacity=int(self.settings.state_cache_gb * 1e9),
            draft_path=draft[0] if draft else None,
            slots=slots,
        )
        model.notices += notices
        return model

    def _slots(self, spec: ModelSpec, files: list[Path]) -> tuple[int, int]:
        """How many turns it writes together, and the bytes that it then needs."""
        path, *drafts = files
        beside = sum(memory_need(draft, spec.context) for draft in drafts)
        alone = beside + memory_need(path, spec.context)
        most = min(alone * (1 + _FOR_SLOTS), budget_beside(spec, alone, self.settings))
        for slots in range(min(self.settings.max_parallel, _MOST_SLOTS), 1, -1):
            if (need := beside + memory_need(path, spec.context, slots)) <= most:
                return slots, need
        return 1, alone

    def _files(self, spec: ModelSpec, report: Report) -> list[Path]:
        # The cache is looked up here, not passed in: a seat may live on another machine.
        model_files = ModelFiles(Places.from_environment().models)
        files = [model_files.fetch(spec, report)]
        if spec.draft not in (None, "lookup"):
            files.append(model_files.fetch(ModelSpec(source=spec.draft), report))
        return files


def measurements_file() -> Path:
    return Places.from_environment().cache / "measurements.json"


def _measured_width() -> int:
    """One model at a time, unless `moot models bench` found that more is faster here."""
    try:
        return max(1, int(json.loads(measurements_file().read_bytes())["parallel_turns"]))
    except (OSError, ValueError, KeyError, TypeError):
        return 1
