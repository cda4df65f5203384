"""The cores and the memory that models may use on this machine."""

import os
from pathlib import Path

import psutil

from moot.models.devices import Device, gpu_offload
from moot.models.engine import EngineSettings
from moot.models.files.header import read_metadata
from moot.models.files.progress import gigabytes
from moot.models.spec import ModelSpec

_CONTROL_GROUP = Path("/sys/fs/cgroup")
_PCI_DEVICES = Path("/sys/bus/pci/devices")
_RESERVE = 3e9
"""For Ray, the retrieval and checking models, and the system."""
_GPU_RESERVE = 1e9
"""For the desktop, the driver and llama.cpp's batches."""


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    physical = psutil.cpu_count(logical=False) or 1
    # Hyperthreads slow llama.cpp down, except where they are all that a small machine has.
    count = min(allowed or 1, max(physical, 2))
    match _container_limit("cpu.max"):
        case [quota, period]:
            return max(1, min(count, quota // period))
    return count


def _container_limit(name: str) -> list[int]:
    """The numbers in a control group's file. The word `max` stands where there is no limit."""
    try:
        return [int(word) for word in (_CONTROL_GROUP / name).read_text().split()]
    except (OSError, ValueError):
        return []


def memory_budget(settings: EngineSettings) -> int:
    """The most that a model may take: main memory, and what the GPUs have besides."""
    if settings.memory_gb:
        return int(settings.memory_gb * 1e9)
    return _main_memory() + sum(map(_own_memory, gpu_offload().devices))


def gpu_budget(settings: EngineSettings) -> int:
    """What the GPUs can hold of that. Without one that llama.cpp can use, it is 0."""
    room = sum(_less_reserve(device.memory) for device in gpu_offload().devices)
    return min(room, memory_budget(settings))


def budget_beside(spec: ModelSpec, need: int, settings: EngineSettings) -> int:
    """What this model and the others that stay loaded may take together.

    They must fit where this one goes, or idle models would crowd it off the GPU. One that is too
    large for that is loaded alone.
    """
    on_gpu = gpu_budget(settings)
    if on_gpu and spec.gpu_layers != 0:
        return max(need, on_gpu)
    return memory_budget(settings) if settings.memory_gb else max(need, _main_memory())


def fit_to_gpu(
    spec: ModelSpec, path: Path, need: int, settings: EngineSettings
) -> tuple[ModelSpec, list[str]]:
    """A model too large for the GPU gets as many layers there as fit, and a notice of it."""
    room = gpu_budget(settings)
    if not room or need <= room or spec.gpu_layers is not None:
        return spec, []
    metadata = read_metadata(path)
    layers = metadata.get(f"{metadata.get('general.architecture')}.block_count", 0)
    fitting = layers * room // need
    notice = (
        f"{spec.label} needs {gigabytes(need)} and the GPU holds {gigabytes(room)}, so "
        f"{layers - fitting} of its {layers} layers run on the CPU, which is slower."
    )
    return spec.but(gpu_layers=fitting), [notice]


def _main_memory() -> int:
    total = min([psutil.virtual_memory().total, *_container_limit("memory.max")])
    return int(max(total - _RESERVE, total / 2))


def _own_memory(device: Device) -> int:
    """The part of a GPU's memory that the system does not count as main memory."""
    if not device.integrated:
        return _less_reserve(device.memory)
    # Firmware may have set most of the machine's memory aside. Only AMD's driver says how much.
    try:
        set_aside = int((_PCI_DEVICES / device.address / "mem_info_vram_total").read_text())
    except (OSError, ValueError):
        return 0
    return _less_reserve(min(set_aside, device.memory))


def _less_reserve(memory: int) -> int:
    return int(max(memory - _GPU_RESERVE, memory / 2))
