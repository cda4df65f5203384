"""Keeping to a service's rate limit, and waiting it out where that is worth the time."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moot.grounding.web.transport import Deadline

_LOOK_SECONDS = 0.25
_WAIT_WORTH_TELLING = 2.0
_PATIENCE_WITH_RESULTS = 15.0
"""Enough for four seats to take turns at a service that allows a request every three seconds."""
_SPENT = "its rate limit is spent"


class ServiceError(Exception):
    """The service failed, which is not the same as finding nothing. The message is a clause."""


class SearchTime(Deadline):
    """For one search of one service. After a wait for its rate limit, the time starts afresh."""

    def __init__(
        self,
        seconds: float,
        patience: float = 0,
        has_results: Callable[[], bool] = lambda: False,
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Once another service `has_results`, a long wait for this one is given up."""
        super().__init__(Deadline.after(seconds).at)
        self._seconds, self._patience, self._began = seconds, patience, time.monotonic()
        self._has_results, self._tell = has_results, tell
        self._told_until = 0.0

    def allows(self, wait: float) -> bool:
        most = _PATIENCE_WITH_RESULTS if self._has_results() else math.inf
        return time.monotonic() + wait <= self._began + min(self._patience, most)

    def announce(self, wait: float, why: str) -> None:
        until = time.monotonic() + wait
        if wait >= _WAIT_WORTH_TELLING and until >= self._told_until + _WAIT_WORTH_TELLING:
            self._told_until = until
            self._tell(f"waiting {math.ceil(wait)} s, since {why}")

    def renew(self) -> None:
        self.at = Deadline.after(self._seconds).at


class Pace:
    """At most `requests` in any `seconds`, and `at_once` of them together.

    `remedy` is what the owner can do to be allowed more.
    """

    def __init__(self, requests: int, seconds: float, at_once: int = 1, remedy: str = "") -> None:
        self._seconds, self._remedy = seconds, remedy
        self._starts: deque[float] = deque(maxlen=requests)
        self._quiet_until, self._explanation = 0.0, _SPENT
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(at_once)

    def change(self, requests: int, seconds: float) -> None:
        with self._lock:
            self._seconds = seconds
            self._starts = deque(self._starts, maxlen=requests)

    def hold_off(self, seconds: float, explanation: str = _SPENT) -> None:
        """Every search that meets the pause gets the service's own explanation of it."""
        with self._lock:
            if (until := time.monotonic() + seconds) >= self._quiet_until:
                self._quiet_until, self._explanation = until, explanation

    def refusal(self) -> ServiceError:
        """Of the pause that was just asked for."""
        return _refusal(self._quiet_until - time.monotonic(), self._with_remedy(self._explanation))

    @contextmanager
    def turn(self, limit: SearchTime) -> Iterator[None]:
        """Wait for the next free moment. Fails at once if that would be too late."""
        has_waited = not self._slots.acquire(blocking=False)
        while has_waited and not self._slots.acquire(timeout=_LOOK_SECONDS):
            if not limit.allows(0):
                raise ServiceError("it was still busy with earlier requests")
        try:
            while pause := self._start_or_pause():
                wait, why = pause
                if not limit.allows(wait):
                    raise _refusal(wait, why)
                limit.announce(wait, why)
                time.sleep(min(wait, _LOOK_SECONDS))
                has_waited = True
            if has_waited:
                limit.renew()
            yield
        finally:
            self._slots.release()

    def _start_or_pause(self) -> tuple[float, str] | None:
        with self._lock:
            now = time.monotonic()
            if now < self._quiet_until:
                return self._quiet_until - now, self._with_remedy(self._explanation)
            if len(self._starts) == self._starts.maxlen and now < self._starts[0] + self._seconds:
                return self._starts[0] + self._seconds - now, self._with_remedy(_SPENT)
            self._starts.append(now)
            return None

    def _with_remedy(self, explanation: str) -> str:
        return f"{explanation}; {self._remedy}" if self._remedy else explanation


def _refusal(wait: float, why: str) -> ServiceError:
    return ServiceError(f"{why}; moot leaves it for {max(0, math.ceil(wait))} s")
