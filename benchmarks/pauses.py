"""Suspending the processes under test, so that something else can be timed in between."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


class Pauses:
    def __init__(self) -> None:
        self._spans: list[tuple[float, float]] = []

    @contextmanager
    def of_children(self) -> Iterator[None]:
        """Every descendant of this process stands still. The time to stop them counts as theirs."""
        children = psutil.Process().children(recursive=True)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.suspend()
        started = time.time()
        try:
            yield
        finally:
            self._spans.append((started, time.time()))
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.resume()

    def running(self, start: float, end: float) -> float:
        """The seconds between two times of day, less the pauses among them."""
        paused = (min(end, until) - max(start, since) for since, until in self._spans)
        return end - start - sum(max(0, seconds) for seconds in paused)
