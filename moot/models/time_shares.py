"""Dividing a model's time among the turns that run together, so that their seconds add up."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moot.models.request import Usage


class TimeShares:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock, self._lock = clock, threading.Lock()
        self._turns = 0
        self._now = self._each = 0.0
        """`_each` is a clock that runs as many times slower as there are turns."""

    @contextmanager
    def turn(self) -> Iterator[Callable[[Usage], Usage]]:
        """Gives a function that cuts a usage's seconds down to this turn's part of them."""
        began, each_at_first = self._count(1)

        def own_part(usage: Usage) -> Usage:
            now, each = self._count(0)
            part = (each - each_at_first) / (now - began) if now > began else 1
            return usage.but(seconds=round(usage.seconds * part, 2))

        try:
            yield own_part
        finally:
            self._count(-1)

    def _count(self, arrivals: int) -> tuple[float, float]:
        with self._lock:
            now = self._clock()
            self._each += (now - self._now) / self._turns if self._turns else 0
            self._now, self._turns = now, self._turns + arrivals
            return now, self._each
