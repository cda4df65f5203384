"""The memory and CPU time of a process and all its descendants."""

import contextlib

import psutil


def tree_bytes(pid: int) -> int:
    """Proportional set sizes, so that shared pages count once. Linux only."""
    total = 0
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def cpu_seconds(pid: int) -> dict[int, float]:
    """By process."""
    used = {}
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                used[process.pid] = sum(process.cpu_times()[:2])
    return used


def children_bytes() -> int:
    return sum(tree_bytes(child.pid) for child in psutil.Process().children())
