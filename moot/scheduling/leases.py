"""Which turn runs next, and which models make room for it. Pure bookkeeping."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from moot.models.engine import EngineSettings, Footprint
from moot.models.spec import ModelSpec


@dataclass(frozen=True)
class Want:
    key: str
    thread: str
    host: str
    """The process that holds the model."""
    model: ModelSpec
    footprint: Footprint
    urgent: bool = False
    goes_on: bool = False
    """Whether its turn has begun, and this is the request after an action."""
    alone: bool = False
    """Whether it must have its host to itself."""


@dataclass(frozen=True)
class Grant:
    want: Want
    unload: tuple[str, ...]
    """Hosts that must drop their models first."""


class Leases:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._loaded: dict[str, Want] = {}
        """By host, in order of last use."""
        self._busy: dict[str, Want] = {}
        """By key."""
        self._filling: set[str] = set()
        """Busy hosts that have ended no turn since they were idle."""
        self._last_served: dict[str, int] = {}
        self._grants = 0

    def grant(self, wants: Sequence[Want]) -> Grant | None:
        """Direct questions, turns under way, threads in rotation, then whoever needs no loading."""
        if len(self._busy) >= self._settings.max_parallel:
            return None
        passed_over: list[Want] = []
        reserved: set[str] = set()
        for want in sorted(wants, key=self._rank):
            lane, joins = want.footprint.lane, bool(self._turns_of(want.host))
            if joins and self._may_join(want, passed_over):
                return self._give(want, ())
            if not joins and lane not in reserved and self._lane_has_room(want):
                if (unload := self._make_room(want, wants)) is not None:
                    self._filling.add(want.host)
                    return self._give(want, unload)
                # Smaller models must not keep slipping in ahead of a large one.
                reserved.add(lane)
            passed_over.append(want)
        return None

    def is_loaded(self, host: str) -> bool:
        return host in self._loaded

    def lane_of(self, host: str) -> str | None:
        """Where its model is loaded, if it is."""
        return self._loaded[host].footprint.lane if host in self._loaded else None

    def release(self, key: str) -> None:
        if want := self._busy.pop(key, None):
            self._filling.discard(want.host)

    def forget(self, host: str) -> None:
        """Its process is gone, and its model with it."""
        self._loaded.pop(host, None)

    def vacate(self) -> tuple[str, ...]:
        """Hosts that must drop their idle models, where `max_loaded` says that memory is short."""
        if self._settings.max_loaded is None or self._busy:
            return ()
        hosts, self._loaded = tuple(self._loaded), {}
        return hosts

    def keep_only(self, threads: set[str]) -> None:
        self._last_served = {t: n for t, n in self._last_served.items() if t in threads}

    def _give(self, want: Want, unload: tuple[str, ...]) -> Grant:
        for host in (*unload, want.host):
            self._loaded.pop(host, None)
        self._loaded[want.host] = self._busy[want.key] = want
        self._grants += 1
        self._last_served[want.thread] = self._grants
        return Grant(want, unload)

    def _rank(self, want: Want) -> tuple[bool, bool, int, bool]:
        is_loaded, served = self.is_loaded(want.host), self._last_served.get(want.thread, 0)
        return not want.urgent, not (want.goes_on and is_loaded), served, not is_loaded

    def _turns_of(self, host: str) -> list[Want]:
        return [want for want in self._busy.values() if want.host == host]

    def _may_join(self, want: Want, passed_over: Sequence[Want]) -> bool:
        """A batch fills up ahead of those who wait, but is not topped up: it would never end."""
        if want.alone or any(w.alone for w in self._turns_of(want.host)):
            return False
        lane = want.footprint.lane
        ahead = [w for w in passed_over if w.footprint.lane == lane or w.host == want.host]
        may_overtake = want.host in self._filling and not any(w.urgent for w in ahead)
        return (may_overtake or not ahead) and self._lane_has_room(want)

    def _lane_has_room(self, want: Want) -> bool:
        """A batch loads its lane as one turn does."""
        lane = want.footprint.lane
        turns = Counter(
            (w.host, w.footprint.batch)
            for w in (*self._busy.values(), want)
            if w.footprint.lane == lane
        )
        batches = sum(-(-count // size) for (_, size), count in turns.items())
        return batches <= want.footprint.width

    def _make_room(self, want: Want, queue: Sequence[Want]) -> tuple[str, ...] | None:
        kept = [
            held
            for held in self._loaded.values()
            if held.host != want.host and held.footprint.lane == want.footprint.lane
        ]
        queued = {other.host for other in queue}
        # Seats speak in a cycle, so the one that spoke last is needed latest.
        idle = [held for held in reversed(kept) if not self._turns_of(held.host)]
        idle.sort(key=lambda held: held.host in queued)
        # A second copy of one model would only take memory from the files that both read.
        leaving = [h for h in idle if h.model.source == want.model.source and h.footprint.need]
        for held in [*(held for held in idle if held not in leaving), None]:
            if self._fits(want, [other for other in kept if other not in leaving]):
                return tuple(other.host for other in leaving)
            leaving += [held] if held else []
        return None

    def _fits(self, want: Want, beside: list[Want]) -> bool:
        limit = self._settings.max_loaded
        need = want.footprint.need + sum(held.footprint.need for held in beside)
        return need <= want.footprint.budget and (limit is None or len(beside) < limit)
