"""Whether this machine can run the bench: its models and the memory."""

import shutil
from collections.abc import Iterator

from moot.config.panel import Panel
from moot.config.ray_config import load_ray_config
from moot.errors import MootError, explain
from moot.models.capacity import memory_budget
from moot.models.files.header import memory_need
from moot.models.files.progress import gigabytes
from moot.models.spec import ModelSpec
from moot.setup.diagnosis import Diagnosis, nearest_existing
from moot.setup.inventory import Inventory, ModelEntry, total_size, with_drafts
from moot.setup.suggestion import suggest_bench
from moot.setup.trial import try_model


def check_models(panel: Panel, quick: bool = False) -> Iterator[Diagnosis]:
    """Unless `quick`, each model that a seat has is sent one real request."""
    inventory, seated = Inventory(panel), _models_run_here(panel)
    bench = panel.roster.bench(panel.bench, model=panel.model)
    specs = with_drafts(seated)
    entries = [inventory.entry(spec) for spec in specs]
    for spec, entry in zip(specs, entries, strict=True):
        if entry.status == "not downloaded":
            continue
        finding = _examine(spec, entry)
        may_try = finding.status == "ok" and spec in seated and not quick
        is_tried = may_try and _is_ready(panel, inventory, spec)
        yield try_model(spec, bench, panel.settings.engine) if is_tried else finding
    if away := [seat.name for seat in bench.seats if seat.model not in seated]:
        detail = f"The models of {', '.join(away)} run on other nodes."
        yield Diagnosis(check="models", status="skipped", detail=detail)
    if absent := [entry for entry in entries if entry.status == "not downloaded"]:
        yield _downloads(panel, absent)
    yield from map(_encoder, inventory.encoders())


def check_judge(panel: Panel) -> Iterator[Diagnosis]:
    judge = Inventory(panel).judge(panel.roster.bench(panel.bench, model=panel.model))
    finding = Diagnosis(check="judge", status="ok", detail=str(judge))
    if judge.setting == "auto" and judge.trial and not judge.is_seated:
        remedy = "It doubts many sound sentences, so give the critic a larger model."
        finding = finding.but(status="warning", detail=f"{judge} {remedy}")
    yield finding


def check_memory(panel: Panel) -> Iterator[Diagnosis]:
    inventory, budget = Inventory(panel), memory_budget(panel.settings.engine)
    needs = {
        spec.label: sum(_need(inventory.entry(part), spec.context) for part in with_drafts([spec]))
        for spec in _models_run_here(panel)
    }
    allowed = f"Models may use {gigabytes(budget)}"
    if too_large := [f"{name} needs {gigabytes(n)}" for name, n in needs.items() if n > budget]:
        detail = (
            f"{allowed}, and {', '.join(too_large)}. Use `bench: {suggest_bench(budget)}` or "
            "smaller models, or raise `engine.memory_gb`."
        )
        yield Diagnosis(check="memory", status="failed", detail=detail)
        return
    largest = max(needs.values(), default=0)
    need = f", and the largest needs at least {gigabytes(largest)}" if largest else ""
    yield Diagnosis(check="memory", status="ok", detail=f"{allowed}{need}.")


def _models_run_here(panel: Panel) -> list[ModelSpec]:
    """A seat that is placed on another node fetches and loads its model there."""
    roster = panel.roster
    placed = {name.lower() for name in load_ray_config(panel.places, panel.project).placement}
    seats = roster.bench(panel.bench, model=panel.model).seats
    here = [seat.model for seat in seats if seat.name.lower() not in placed]
    on_call = [] if panel.model else roster.models_of(panel.bench)
    seated = {seat.model for seat in seats}
    return list(dict.fromkeys(here + [spec for spec in on_call if spec not in seated]))


def _examine(spec: ModelSpec, entry: ModelEntry) -> Diagnosis:
    finding = Diagnosis(check="models", status="ok", detail=f"{entry.name} is {entry.status}.")
    if entry.status == "file missing":
        detail = f"{spec.source} does not exist, or lacks a part. Correct the path."
        return finding.but(status="failed", detail=detail)
    try:
        if entry.path:
            memory_need(entry.path, spec.context)
    except (MootError, OSError) as error:
        return finding.but(status="failed", detail=explain(error))
    return finding


def _is_ready(panel: Panel, inventory: Inventory, spec: ModelSpec) -> bool:
    """Whether it can be run without a download, and within the memory."""
    entries = [inventory.entry(part) for part in with_drafts([spec])]
    need = sum(_need(entry, spec.context) for entry in entries)
    is_here = all(entry.status != "not downloaded" for entry in entries)
    return is_here and need <= memory_budget(panel.settings.engine)


def _downloads(panel: Panel, absent: list[ModelEntry]) -> Diagnosis:
    size, folder = total_size(absent), panel.places.models
    free = shutil.disk_usage(nearest_existing(folder)).free
    if size and size > free:
        detail = (
            f"The downloads take {gigabytes(size)}, and {folder} has {gigabytes(free)} free. Free "
            "some space, or set MOOT_CACHE to a folder on a larger disk."
        )
        return Diagnosis(check="models", status="failed", detail=detail)
    command = f"moot models pull {panel.model or panel.roster.config(panel.bench)[0]}"
    names = ", ".join(entry.name for entry in absent)
    amount = f" (about {gigabytes(size)})" if size else ""
    detail = f"The first question will download {names}{amount}. To do it now, run `{command}`."
    return Diagnosis(check="models", status="warning", detail=detail)


def _encoder(entry: ModelEntry) -> Diagnosis:
    finding = Diagnosis(check="models", status="ok", detail=f"{entry.source} is here.")
    if entry.status == "file missing":
        return finding.but(
            status="failed", detail=f"{entry.source} holds no model. Correct `{entry.name}`."
        )
    if entry.status == "not downloaded":
        detail = f"{entry.source} (`{entry.name}`) is not downloaded. Run `moot models pull`."
        return finding.but(status="warning", detail=detail)
    return finding


def _need(entry: ModelEntry, context: int) -> int:
    """Before the download, only the size of the weights is known."""
    try:
        return memory_need(entry.path, context) if entry.path else entry.size or 0
    except (MootError, OSError):
        return 0  # `check_models` says what is wrong with the file.
