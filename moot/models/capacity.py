"""The cores and the memory that models may use on this machine."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from moot.models.devices import Device, probe
from moot.models.engine import EngineSettings
from moot.models.spec import ModelSpec
from moot.paths import Places, private_directory

_CONTROL_GROUP = Path("/sys/fs/cgroup")
_PCI_DEVICES = Path("/sys/bus/pci/devices")
_RESERVE = 3e9
"""For Ray, the retrieval and checking models, and the system."""
_GPU_RESERVE = 1e9
"""For the driver and llama.cpp's batches."""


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
    devices, room = _gpus()
    return _main_memory() + min(room, sum(map(_own_memory, devices)))


def gpu_budget(settings: EngineSettings) -> int:
    """What the GPUs can hold of that. Without one that llama.cpp can use, it is 0."""
    return min(_gpus()[1], memory_budget(settings))


def free_on_gpu(settings: EngineSettings) -> int | None:
    """What a model that is loaded now can have there. None without a GPU."""
    devices = probe().devices
    return min(_free(devices), memory_budget(settings)) if devices else None


def claim_gpu(size: int) -> None:
    """Tell moot's other processes what this one is about to take, and will give back when told."""
    with suppress(OSError):
        (private_directory(_claims()) / _name_of(psutil.Process())).write_text(str(size))


def budget_beside(spec: ModelSpec, need: int, settings: EngineSettings) -> int:
    """What this model and the others that stay loaded may take together.

    They must fit where this one goes, or idle models would crowd it off the GPU. One that is too
    large for that is loaded alone.
    """
    on_gpu = gpu_budget(settings)
    if on_gpu and spec.gpu_layers != 0:
        return max(need, on_gpu)
    return memory_budget(settings) if settings.memory_gb else max(need, _main_memory())


@cache
def _gpus() -> tuple[tuple[Device, ...], int]:
    """With the memory that other programs leave. What moot's own models hold can be freed."""
    if not (devices := probe().devices):
        return (), 0
    whole = sum(_less_reserve(device.memory) for device in devices)
    return devices, min(whole, _free(devices) + sum(map(_claimed, _claims().glob("*-*"))))


def _free(devices: tuple[Device, ...]) -> int:
    return sum(_less_reserve(device.memory - device.used) for device in devices)


def _claims() -> Path:
    return Places.from_environment().cache / "gpu-claims"


def _claimed(claim: Path) -> int:
    with suppress(OSError, ValueError, psutil.Error):
        if _name_of(psutil.Process(int(claim.name.partition("-")[0]))) == claim.name:
            return int(claim.read_text())
    with suppress(OSError):
        claim.unlink()
    return 0


def _name_of(process: psutil.Process) -> str:
    return f"{process.pid}-{process.create_time():.0f}"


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
