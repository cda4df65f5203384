"""From a model's name to a model that runs, on whichever machine this is."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from moot.errors import MootError
from moot.models.capacity import budget_beside, claim_gpu, cores, free_on_gpu, memory_budget
from moot.models.engine import EngineSettings, Footprint
from moot.models.files.cache import ModelFiles
from moot.models.files.header import memory_need
from moot.models.files.progress import Report, gigabytes
from moot.models.request import Model
from moot.models.spec import ModelSpec
from moot.paths import Places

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
        files = self._files(spec, report)
        room = budget_beside(spec, _need(spec, files), self.settings)
        slots, need = self._slots(spec, files, room)
        if need > budget:
            raise MootError(
                f"{spec.label} is too large for this machine's memory: it needs {gigabytes(need)} "
                f"with {spec.context} tokens of context, and models may use {gigabytes(budget)}. "
                "Choose a smaller model or `context`, or raise `engine.memory_gb`."
            )
        return Footprint(need=need, budget=room, lane="", width=_measured_width(), batch=slots)

    def load(self, spec: ModelSpec, share: int) -> Model:
        if spec.kind == "server":
            from moot.models.server import ServerModel

            return ServerModel(spec, timeout=self.settings.stall_seconds)

        from moot.models.llama.local import LocalModel

        path, *draft = files = self._files(spec, lambda *_: None)
        room = budget_beside(spec, _need(spec, files), self.settings)
        free = None if spec.gpu_layers == 0 else free_on_gpu(self.settings)
        slots, need = self._slots(spec, files, room if free is None else min(room, free))
        if free is not None:
            claim_gpu(min(need, free))
        return LocalModel(
            spec,
            path,
            threads=max(1, (self.settings.threads or cores()) // share),
            states=Places.from_environment().model_states,
            state_capacity=int(self.settings.state_cache_gb * 1e9),
            draft_path=draft[0] if draft else None,
            slots=slots,
            gpu_share=1 if free is None else min(1, free / need),
        )

    def _slots(self, spec: ModelSpec, files: list[Path], room: int) -> tuple[int, int]:
        """How many turns it can write together in this much memory, and the bytes it then needs."""
        for slots in range(min(self.settings.max_parallel, _MOST_SLOTS), 1, -1):
            if (need := _need(spec, files, slots)) <= room:
                return slots, need
        return 1, _need(spec, files)

    def _files(self, spec: ModelSpec, report: Report) -> list[Path]:
        # The cache is looked up here, not passed in: a seat may live on another machine.
        model_files = ModelFiles(Places.from_environment().models)
        files = [model_files.fetch(spec, report)]
        if spec.draft not in (None, "lookup"):
            files.append(model_files.fetch(ModelSpec(source=spec.draft), report))
        return files


def _need(spec: ModelSpec, files: list[Path], slots: int = 1) -> int:
    path, *drafts = files
    return memory_need(path, spec.context, slots) + sum(
        memory_need(d, spec.context) for d in drafts
    )


def measurements_file() -> Path:
    return Places.from_environment().cache / "measurements.json"


def _measured_width() -> int:
    """One model at a time, unless `moot models bench` found that more is faster here."""
    try:
        return max(1, int(json.loads(measurements_file().read_bytes())["parallel_turns"]))
    except (OSError, ValueError, KeyError, TypeError):
        return 1
