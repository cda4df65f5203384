"""Steering a model token by token: force a text, choose among options, or write freely.

No grammar is applied to the vocabulary. A choice looks only at the tokens that its options
begin with, and free writing only at the best few, so neither costs more on a large one.
"""

from collections.abc import Callable, Sequence

import numpy as np

from moot.models.llama.context import Logits
from moot.models.llama.slot import Slot
from moot.models.template import Reasoning

_CANDIDATES, _BLOCK = 40, 256
_MIN_SHARE = 0.1
"""Of the best token's probability."""


class OutOfRoom(Exception):
    """The turn has used all of its tokens."""


class Decoder:
    def __init__(
        self,
        slot: Slot,
        limit: int,
        temperature: float,
        seed: int,
        on_token: Callable[[], None],
    ) -> None:
        self._slot, self._vocabulary = slot, slot.vocabulary
        self._limit = min(len(slot.tokens) + limit, slot.size)
        self._temperature, self._random = temperature, np.random.default_rng(seed)
        self._on_token = on_token

    def force(self, text: str) -> None:
        self._push(self._vocabulary.tokens(text))

    def choose(self, options: Sequence[str]) -> int:
        """The model writes only until one option is left; the rest of it is pushed at once."""
        left = {i: self._vocabulary.tokens(option) for i, option in enumerate(options)}
        depth = 0
        while len(left) > 1 and all(len(tokens) > depth for tokens in left.values()):
            branches = sorted({tokens[depth] for tokens in left.values()})
            token = branches[0]
            if len(branches) > 1:
                token = branches[int(self._slot.logits()[branches].argmax())]
            self._push([token])
            left = {i: tokens for i, tokens in left.items() if tokens[depth] == token}
            depth += 1
        chosen = min(left, key=lambda i: len(left[i]))
        self._push(left[chosen][depth:])
        return chosen

    def reason(self, family: Reasoning, budget: int, wrap_up: str = "") -> None:
        """Let the model think, and close the reasoning for it when the budget is spent."""
        written: list[int] = []
        closed = False
        closing = self._vocabulary.tokens(wrap_up)[:budget]
        while len(written) + len(closing) < budget and not closed:
            begun = bool(self._vocabulary.text(written).strip())
            token = self._sample((lambda _: True) if begun else self._opens_a_thought)
            if self._vocabulary.is_end(token):
                break
            written.append(token)
            self._push([token])
            self._on_token()
            closed = family.closes in self._vocabulary.text(written[-8:])
        if not closed:
            self._push(closing)
        self._push(self._vocabulary.template_tokens(family.closes * (not closed) + family.then))

    def propose(self, may_end: bool, banned: tuple[bytes, ...] = ()) -> tuple[int, bytes | None]:
        """The token that the model would write next, and its text; None if it would stop.

        No token is proposed that begins with one of `banned`, spaces aside.
        """

        def allowed(token: int) -> bool:
            if self._vocabulary.is_end(token):
                return may_end
            piece = self._vocabulary.piece(token).lstrip(b" ")
            return not (self._vocabulary.is_markup(token) or piece.startswith(banned))

        token = self._sample(allowed)
        return token, None if self._vocabulary.is_end(token) else self._vocabulary.piece(token)

    def accept(self, token: int) -> None:
        self._push([token])
        self._on_token()

    def _opens_a_thought(self, token: int) -> bool:
        """Given a system prompt, SmolLM3 would close its reasoning before it began."""
        piece = self._vocabulary.piece(token)
        is_markup = self._vocabulary.is_markup(token) or self._vocabulary.is_end(token)
        return not (is_markup or b"\n\n" in piece or piece.startswith(b"</"))

    def _sample(self, allowed: Callable[[int], bool]) -> int:
        logits = self._slot.logits()
        tokens = list(filter(allowed, best_tokens(logits))) or [self._vocabulary.eos]
        if not self._temperature:
            return tokens[0]
        gaps = logits[tokens].astype(np.float64) - logits[tokens[0]]
        weights = np.exp(gaps / self._temperature) * (gaps >= np.log(_MIN_SHARE))
        return int(self._random.choice(tokens, p=weights / weights.sum()))

    def _push(self, tokens: list[int]) -> None:
        if len(self._slot.tokens) + len(tokens) > self._limit:
            raise OutOfRoom
        self._slot.push(tokens)


def best_tokens(logits: Logits) -> list[int]:
    """The candidates, best first. Partitioning a whole large vocabulary would take milliseconds."""
    peaks = np.maximum.reduceat(logits, np.arange(0, len(logits), _BLOCK))
    # Each block has a token as good as its peak, so enough tokens reach this.
    floor = np.partition(peaks, -_CANDIDATES)[-_CANDIDATES] if len(peaks) > _CANDIDATES else -np.inf
    tokens = np.flatnonzero(logits >= floor)
    return [int(t) for t in tokens[np.argsort(-logits[tokens], kind="stable")[:_CANDIDATES]]]
