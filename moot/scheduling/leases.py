"""Which turn runs next, and which models make room for it. Pure bookkeeping."""

from collections.abc import Sequence
from dataclasses import dataclass

from moot.models.engine import EngineSettings, Footprint
from moot.models.spec import ModelSpec


@dataclass(frozen=True)
class Want:
    key: str
    thread: str
    seat: str
    model: ModelSpec
    footprint: Footprint
    urgent: bool = False


@dataclass(frozen=True)
class Grant:
    want: Want
    unload: tuple[str, ...]
    """Seats that must drop their models first."""


class Leases:
    def __init__(self, settings: EngineSettings) -> None:
        self._settings = settings
        self._loaded: dict[str, Want] = {}
        """By seat, in order of last use."""
        self._busy: dict[str, Want] = {}
        self._last_served: dict[str, int] = {}
        self._grants = 0

    def grant(self, wants: Sequence[Want]) -> Grant | None:
        """Direct questions first, then threads in rotation, then whoever needs no loading."""
        if len(self._busy) >= self._settings.max_parallel:
            return None
        reserved: set[str] = set()
        for want in sorted(wants, key=self._rank):
            lane = want.footprint.lane
            in_lane = sum(other.footprint.lane == lane for other in self._busy.values())
            if lane in reserved or want.seat in self._busy or in_lane >= want.footprint.width:
                continue
            unload = self._make_room(want, wants)
            if unload is None:
                # Smaller models must not keep slipping in ahead of a large one.
                reserved.add(lane)
                continue
            for seat in (*unload, want.seat):
                self._loaded.pop(seat, None)
            self._loaded[want.seat] = self._busy[want.seat] = want
            self._grants += 1
            self._last_served[want.thread] = self._grants
            return Grant(want, unload)
        return None

    def release(self, seat: str, still_loaded: bool) -> None:
        self._busy.pop(seat, None)
        if not still_loaded:
            self._loaded.pop(seat, None)

    def vacate(self) -> tuple[str, ...]:
        """Seats that must drop their idle models, where `max_loaded` says that memory is short."""
        if self._settings.max_loaded is None or self._busy:
            return ()
        seats, self._loaded = tuple(self._loaded), {}
        return seats

    def keep_only(self, threads: set[str]) -> None:
        self._last_served = {t: n for t, n in self._last_served.items() if t in threads}

    def _rank(self, want: Want) -> tuple[bool, int, bool]:
        held = self._loaded.get(want.seat)
        is_loaded = held is not None and held.model == want.model
        return not want.urgent, self._last_served.get(want.thread, 0), not is_loaded

    def _make_room(self, want: Want, queue: Sequence[Want]) -> tuple[str, ...] | None:
        kept = [
            held
            for held in self._loaded.values()
            if held.seat != want.seat and held.footprint.lane == want.footprint.lane
        ]
        queued = {other.seat for other in queue}
        # Seats speak in a cycle, so the one that spoke last is needed latest.
        idle = [held for held in reversed(kept) if held.seat not in self._busy]
        idle.sort(key=lambda held: held.seat in queued)
        # A second copy of one model would only take memory from the files that both read.
        leaving = [h for h in idle if h.model.source == want.model.source and h.footprint.need]
        for held in [*(held for held in idle if held not in leaving), None]:
            if self._fits(want, [other for other in kept if other not in leaving]):
                return tuple(other.seat for other in leaving)
            leaving += [held] if held else []
        return None

    def _fits(self, want: Want, beside: list[Want]) -> bool:
        limit = self._settings.max_loaded
        need = want.footprint.need + sum(held.footprint.need for held in beside)
        return need <= want.footprint.budget and (limit is None or len(beside) < limit)
