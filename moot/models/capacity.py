"""The cores and the memory that models may use on this machine."""

import os
from pathlib import Path

import psutil

from moot.models.engine import EngineSettings

_CONTROL_GROUP = Path("/sys/fs/cgroup")
_RESERVE = 3e9
"""For Ray, the retrieval and checking models, and the system."""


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
    if settings.memory_gb:
        return int(settings.memory_gb * 1e9)
    total = min([psutil.virtual_memory().total, *_container_limit("memory.max")])
    return int(max(total - _RESERVE, total / 2))
