"""Keeping to a service's rate limit."""

import math
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from moot.grounding.web.services.service import ServiceError
from moot.grounding.web.transport import Deadline

_TIME_TO_ANSWER = 1.0


class Pace:
    """At most `requests` in any `seconds`, and `at_once` of them together."""

    def __init__(self, requests: int, seconds: float, at_once: int = 1) -> None:
        self._seconds = seconds
        self._starts: deque[float] = deque(maxlen=requests)
        self._quiet_until = 0.0
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(at_once)

    def change(self, requests: int, seconds: float) -> None:
        with self._lock:
            self._seconds = seconds
            self._starts = deque(self._starts, maxlen=requests)

    def hold_off(self, seconds: float) -> None:
        with self._lock:
            self._quiet_until = max(self._quiet_until, time.monotonic() + seconds)

    @contextmanager
    def turn(self, deadline: Deadline) -> Iterator[None]:
        """Wait for the next free moment. Fails at once if that would be too late."""
        if not self._slots.acquire(timeout=deadline.remaining):
            raise ServiceError("it was still busy with earlier requests")
        try:
            time.sleep(self._book(deadline))
            yield
        finally:
            self._slots.release()

    def _book(self, deadline: Deadline) -> float:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._quiet_until)
            if len(self._starts) == self._starts.maxlen:
                start = max(start, self._starts[0] + self._seconds)
            wait = start - now
            if wait and wait + _TIME_TO_ANSWER > deadline.remaining:
                raise ServiceError(f"its rate limit allows no request for {math.ceil(wait)} s")
            self._starts.append(start)
            return wait
