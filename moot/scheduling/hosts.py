"""The seat that hosts each model for all that share it, and what that seat last said."""

import time
from concurrent.futures import Future

from moot.deliberation.bench import Seat
from moot.models.engine import Footprint
from moot.models.spec import ModelSpec
from moot.scheduling.workers import Pulses, Workers

_PULSE_SECONDS, _PULSE_SECONDS_READING = 0.6, 1.5


class Hosts:
    def __init__(self, workers: Workers, stall_seconds: float) -> None:
        self._workers, self._stall_seconds = workers, stall_seconds
        self._names: dict[tuple[str, ModelSpec], str] = {}
        self._footprints: dict[tuple[str, ModelSpec], Future[Footprint]] = {}
        self._pulsing: dict[str, tuple[float, Future[Pulses]]] = {}

    def of(self, seat: Seat) -> str:
        """The first seat that was asked about with this model on this node, in any thread."""
        return self._names.setdefault((self._workers.node_of(seat.name), seat.model), seat.name)

    def footprint(self, host: str, model: ModelSpec) -> Future[Footprint]:
        if (host, model) not in self._footprints:
            self._footprints[host, model] = self._workers.measure(host, model)
        return self._footprints[host, model]

    def measure_again(self, host: str, model: ModelSpec) -> None:
        self._footprints.pop((host, model), None)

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
