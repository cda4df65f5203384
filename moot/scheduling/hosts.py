"""What each model's host takes, and what it last said."""

import time
from concurrent.futures import Future

from moot.models.engine import Footprint
from moot.scheduling.workers import Pulses, Workers

_PULSE_SECONDS, _PULSE_SECONDS_READING = 0.6, 1.5


class Hosts:
    def __init__(self, workers: Workers, stall_seconds: float) -> None:
        self._workers, self._stall_seconds = workers, stall_seconds
        self._footprints: dict[str, Future[Footprint]] = {}
        self._pulsing: dict[str, tuple[float, Future[Pulses]]] = {}

    def footprint(self, host: str) -> Future[Footprint]:
        if host not in self._footprints:
            self._footprints[host] = self._workers.measure(host)
        return self._footprints[host]

    def measure_again(self, host: str) -> None:
        self._footprints.pop(host, None)

    def pulses(self, host: str) -> Pulses:
        """The host's latest answer, if it is in. Asking costs its model time, so it is spaced."""
        if host not in self._pulsing:
            self._pulsing[host] = time.monotonic(), self._workers.pulse(host)
        asked_at, future = self._pulsing[host]
        if not future.done():
            return {}
        pulses = {} if future.exception() else future.result()
        is_reading = any(pulse.doing == "reading" for pulse in pulses.values())
        spacing = _PULSE_SECONDS_READING if is_reading else _PULSE_SECONDS
        # A seat that is asked too seldom would look stalled.
        if time.monotonic() - asked_at >= min(spacing, self._stall_seconds / 4):
            self._pulsing[host] = time.monotonic(), self._workers.pulse(host)
        return pulses

    def forget_pulses(self, host: str) -> None:
        self._pulsing.pop(host, None)
