"""What one turn is told to do, and the fixed lines with which a seat may reply."""

from dataclasses import dataclass

from moot.models.request import Move

SEARCH, READ, MORE, ASK = "SEARCH:", "READ:", "MORE:", "ASK:"
ABSTAIN = "The sources do not answer this."
UNSURE = "No passage clearly answers"
UNCHANGED = "Unchanged: the brief does not move my view."
NO_OBJECTION = "No objection: the passages bear these claims out."

_OVERRUN = 110
"""Tokens by which a move may run over: its last sentence, and that sentence's citation."""


@dataclass(frozen=True)
class Task:
    text: str
    moves: tuple[Move, ...]
    remarks: tuple[str, ...] = (ABSTAIN,)
    """Wordings that are moot's own, and so no claims."""
    exits: tuple[str, ...] = ()

    @property
    def max_tokens(self) -> int:
        forced = sum(
            len(move.cue + move.lead + max((move.way_out, *move.choices), key=len))
            for move in self.moves
        )
        written = [move.tokens for move in self.moves if move.tokens]
        # Citations, and the quotations that a server's model may write out, come on top.
        return sum(written) * 3 // 2 + _OVERRUN * len(written) + forced // 2 + 16
