"""The memory of a process and all its descendants."""

import contextlib
import threading
from collections.abc import Callable, Iterator

import psutil

_SAMPLE_SECONDS = 2
"""Reading the whole tree costs much processor time, and a model stays loaded for longer."""


def tree_bytes(pid: int) -> int:
    """Proportional set sizes, so that shared pages count once. Linux only."""
    total = 0
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def children_bytes() -> int:
    return sum(tree_bytes(child.pid) for child in psutil.Process().children())


@contextlib.contextmanager
def sampled_memory(measure: Callable[[], int] = children_bytes) -> Iterator[list[int]]:
    samples, done = [measure()], threading.Event()

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            samples.append(measure())

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield samples
    finally:
        done.set()
        sampler.join()
