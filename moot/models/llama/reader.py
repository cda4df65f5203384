"""Bringing a slot to the end of its prompt, reading only what the model has not read before."""

from collections.abc import Callable
from dataclasses import dataclass

from moot.models.llama.attention import MAX_GUESSES, Checkpoint
from moot.models.llama.context import Context
from moot.models.llama.slot import TILE, Slot
from moot.models.llama.state_cache import StateCache


@dataclass(frozen=True)
class Opening:
    """A turn's prompt."""

    tokens: list[int]
    shared: int
    """How many of them other turns may begin with."""
    kept: int
    """How many of them its conversation's next turn will begin with."""
    room: int
    """The most tokens that will follow."""

    @property
    def ends(self) -> range:
        """State ends on a whole tile, so that a warm and a cold read compute the same numbers."""
        return range(TILE, len(self.tokens), TILE)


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
        return self._fits(opening, opening.shared if self._source(opening) else 0)

    def read(self, slot: Slot, opening: Opening, watch: Callable[[], None]) -> int | None:
        """How many tokens needed no reading. None if it has to wait for room after all."""
        tokens, saved = opening.tokens, None
        prefix = self._branch_off(slot, opening)
        if prefix is None:
            if not self._fits(opening, 0):
                return None
            saved = self._states.restore(slot, tokens, opening.ends)
        known = len(slot.tokens)
        self._read_and_save(slot, tokens[known : opening.shared], watch)
        prefix = prefix or self._new_prefix(slot, opening)
        if saved and opening.shared < known < opening.kept:
            self._states.demote(saved)
        self._read_and_save(slot, tokens[len(slot.tokens) : opening.kept], watch)
        slot.read(tokens[len(slot.tokens) :], watch)
        self._held[slot] = prefix, self._own_cells(opening, len(prefix.tokens))
        return known

    def release(self, slot: Slot) -> None:
        self._held.pop(slot, None)
        slot.clear()

    def _fits(self, opening: Opening, borrowed: int) -> bool:
        prefixes = {prefix for prefix, _ in self._held.values()}
        taken = sum(len(p.tokens) for p in prefixes) + sum(own for _, own in self._held.values())
        wanted = self._own_cells(opening, opening.shared) + opening.shared - borrowed
        return not self._held or taken + wanted <= self._context.size

    def _own_cells(self, opening: Opening, shared: int) -> int:
        """A sliding window is copied, not shared."""
        copied = min(shared, self._context.window)
        return copied + len(opening.tokens) - shared + opening.room + MAX_GUESSES

    def _source(self, opening: Opening) -> Slot | None:
        """A turn to branch off. Its own earlier state, if it has any, spares it more reading."""
        shared, later = opening.tokens[: opening.shared], opening.ends[opening.shared // TILE :]
        for slot, (prefix, _) in self._held.items():
            if prefix.checkpoint is not None and prefix.tokens == shared:
                return None if self._states.has(opening.tokens, later) else slot
        return None

    def _branch_off(self, slot: Slot, opening: Opening) -> _Prefix | None:
        if source := self._source(opening):
            prefix, _ = self._held[source]
            if prefix.checkpoint and slot.branch_off(source, prefix.tokens, prefix.checkpoint):
                return prefix
            prefix.checkpoint = None
        return None

    def _read_and_save(self, slot: Slot, tokens: list[int], watch: Callable[[], None]) -> None:
        if tokens:
            slot.read(tokens, watch)
            self._states.save(slot)

    def _new_prefix(self, slot: Slot, opening: Opening) -> _Prefix:
        if not 0 < len(slot.tokens) == opening.shared or self._context.slots == 1:
            return _Prefix([])
        for earlier, _ in self._held.values():
            earlier.checkpoint = None
        return _Prefix(list(slot.tokens), slot.checkpoint())
