"""One sequence of tokens in a context."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise
from pathlib import Path

from moot.models.files.header import BATCH
from moot.models.llama import native
from moot.models.llama.attention import MAX_GUESSES, Checkpoint
from moot.models.llama.context import Context, Entry, Logits

Drafter = Callable[[list[int]], list[int]]
"""Guesses the next few tokens of a sequence."""

TILE = 64
"""llama.cpp's fast attention takes this many tokens at a time. In a batch of fewer, each costs
twice as much. On a CPU, whole tiles give the very same numbers however they are batched."""


class Slot:
    """Tokens are pushed freely, and computed in one batch when logits are next needed.

    `push` and `logits` reach the context only through `catch_up`, so any thread may call them.
    """

    def __init__(
        self, context: Context, number: int = 0, catch_up: Callable[[], None] | None = None
    ) -> None:
        """`catch_up` returns once this slot has been through `compute`."""
        self._context, self.number = context, number
        self._catch_up = catch_up or (lambda: Slot.compute([self]))
        self.vocabulary, self.size = context.vocabulary, context.size
        self.tokens: list[int] = []
        self._computed = 0
        self._cached = 0
        """More than `_computed` while the cache holds guesses, or tokens that were taken back."""
        self._guessed: list[int] = []
        self._rows: list[Logits] = []

    def push(self, tokens: Sequence[int]) -> None:
        self.tokens.extend(tokens)

    def logits(self) -> Logits:
        """Scores for the token that follows all that were pushed."""
        self._settle_guesses()
        if self._computed < len(self.tokens):
            self._catch_up()
        return self._rows[0]

    def rewind(self, length: int) -> None:
        """Keep the first `length` tokens; `logits` then needs one more. Only if `can_rewind`."""
        del self.tokens[length:]
        self._computed = min(self._computed, length)
        self._guessed, self._rows = [], []

    def read(self, tokens: Sequence[int], watch: Callable[[], None]) -> None:
        """Compute a stretch of prompt now. `watch` is called often. If it raises, `clear` this."""
        starts = (max(0, min(at, len(tokens) - TILE)) for at in range(0, len(tokens), BATCH))
        for start, end in pairwise([*starts, len(tokens)]):
            watch()
            self.push(tokens[start:end])
            with native.watched(self._context.attention.pointer, watch):
                Slot.compute([self])

    def clear(self) -> None:
        self._context.attention.forget(self.number)
        self._hold([])

    def save(self, path: Path) -> bool:
        return self._context.attention.save(path, self.number, self.tokens)

    def restore(self, path: Path, expected: list[int]) -> bool:
        """Leaves the slot empty unless the file, as `save` wrote it, holds just these tokens."""
        is_restored = self._context.attention.restore(path, self.number, expected)
        self._hold(expected if is_restored else [])
        return is_restored

    def checkpoint(self) -> Checkpoint:
        """What cannot be rewound to this point later: sliding windows and recurrent state."""
        return self._context.attention.checkpoint(self.number)

    def branch_off(self, other: "Slot", tokens: list[int], checkpoint: Checkpoint) -> bool:
        """Share the `tokens` that `other` begins with. The checkpoint is from their end."""
        is_shared = self._context.attention.share(
            other.number, self.number, len(tokens), checkpoint
        )
        self._hold(tokens if is_shared else [])
        return is_shared

    @staticmethod
    def compute(slots: Sequence["Slot"], drafter: Drafter | None = None) -> None:
        """All that these slots of one context were given, in one batch."""
        entries = [entry for slot in slots for entry in slot._pending(drafter)]
        rows = iter(slots[0]._context.decode(entries))
        for slot in slots:
            slot._computed, slot._cached = len(slot.tokens), len(slot.tokens) + len(slot._guessed)
            slot._rows = list(islice(rows, len(slot._guessed) + 1))

    def _pending(self, drafter: Drafter | None) -> list[Entry]:
        if self._cached > self._computed:
            self._context.attention.forget(self.number, self._computed)
        spare = min(self.size - len(self.tokens), MAX_GUESSES)
        self._guessed = drafter(self.tokens)[:spare] if drafter else []
        return [
            Entry(self.number, position, token, is_scored=position >= len(self.tokens) - 1)
            for position, token in enumerate(
                self.tokens[self._computed :] + self._guessed, self._computed
            )
        ]

    def _hold(self, tokens: list[int]) -> None:
        self.tokens, self._guessed, self._rows = list(tokens), [], []
        self._computed = self._cached = len(tokens)

    def _settle_guesses(self) -> None:
        """Accept the guesses that came true, and forget the rest once one has not."""
        while self._guessed and self._computed < len(self.tokens):
            if self.tokens[self._computed] != self._guessed[0]:
                self.rewind(len(self.tokens))
                return
            self._computed += 1
            del self._guessed[0], self._rows[0]
