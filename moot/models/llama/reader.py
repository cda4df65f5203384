"""Bringing a slot to the end of its prompt, reading only what the model has not read before."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Self

from moot.models.llama.attention import MAX_GUESSES, Checkpoint
from moot.models.llama.context import Context
from moot.models.llama.slot import TILE, Slot
from moot.models.llama.state_cache import StateCache


@dataclass(frozen=True)
class Opening:
    """A turn's prompt."""

    tokens: list[int]
    ends: list[int]
    """Where state may have been saved, the latest first. Other turns may share all before that."""
    room: int
    """The most tokens that will follow."""

    @classmethod
    def of(cls, pieces: list[list[int]], room: int) -> Self:
        """From the shared blocks and the tail."""
        # State ends on a whole tile, so that a warm and a cold read compute the same numbers.
        ends = {end - end % TILE for end in accumulate(map(len, pieces[:-1]))}
        return cls(list(chain(*pieces)), sorted(ends - {0}, reverse=True), room)

    @property
    def shared(self) -> list[int]:
        return self.tokens[: max(self.ends, default=0)]


@dataclass(eq=False)
class _Prefix:
    """Cells of the cache that several slots may hold."""

    tokens: list[int]
    checkpoint: Checkpoint | None = None
    """While more slots may branch off. Only the latest prefix has one, since they are large."""


class Reader:
    """It counts the cache's cells, so that no turn that has begun can run out of them."""

    def __init__(self, context: Context, states: StateCache) -> None:
        self._context, self._states = context, states
        self._held: dict[Slot, tuple[_Prefix, int]] = {}
        """With the cells that are set aside for that slot alone."""

    def has_room_for(self, opening: Opening) -> bool:
        return self._fits(opening, is_sharing=bool(self._source(opening.shared)))

    def read(self, slot: Slot, opening: Opening, watch: Callable[[], None]) -> int | None:
        """How many tokens needed no reading. None if it has to wait for room after all."""
        shared = opening.shared
        if prefix := self._branch_off(slot, shared):
            known = len(shared)
        elif self._fits(opening, is_sharing=False):
            known = self._read_shared(slot, opening, watch)
            prefix = self._new_prefix(slot)
        else:
            return None
        slot.read(opening.tokens[len(shared) :], watch)
        self._held[slot] = prefix, self._own_cells(opening)
        return known

    def release(self, slot: Slot) -> None:
        self._held.pop(slot, None)
        slot.clear()

    def _fits(self, opening: Opening, is_sharing: bool) -> bool:
        prefixes = {prefix for prefix, _ in self._held.values()}
        taken = sum(len(p.tokens) for p in prefixes) + sum(own for _, own in self._held.values())
        wanted = self._own_cells(opening) + (0 if is_sharing else len(opening.shared))
        return not self._held or taken + wanted <= self._context.size

    def _own_cells(self, opening: Opening) -> int:
        """A sliding window is copied, not shared."""
        shared = len(opening.shared)
        copied = min(shared, self._context.window)
        return copied + len(opening.tokens) - shared + opening.room + MAX_GUESSES

    def _source(self, tokens: list[int]) -> Slot | None:
        holders = (
            slot for slot, (prefix, _) in self._held.items() if prefix.checkpoint is not None
        )
        return next((slot for slot in holders if self._held[slot][0].tokens == tokens), None)

    def _branch_off(self, slot: Slot, tokens: list[int]) -> _Prefix | None:
        if source := self._source(tokens):
            prefix, _ = self._held[source]
            if prefix.checkpoint is not None and slot.branch_off(source, tokens, prefix.checkpoint):
                return prefix
            prefix.checkpoint = None
        return None

    def _read_shared(self, slot: Slot, opening: Opening, watch: Callable[[], None]) -> int:
        for end in opening.ends:
            if self._states.restore(slot, opening.tokens[:end]):
                break
        known = len(slot.tokens)
        if unread := opening.shared[known:]:
            slot.read(unread, watch)
            self._states.save(slot)
        return known

    def _new_prefix(self, slot: Slot) -> _Prefix:
        if not slot.tokens or self._context.slots == 1:
            return _Prefix(list(slot.tokens))
        for earlier, _ in self._held.values():
            earlier.checkpoint = None
        return _Prefix(list(slot.tokens), slot.checkpoint())
