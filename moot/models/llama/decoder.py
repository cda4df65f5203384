"""Steering a model token by token: force, choose, and write one sentence.

No grammar is applied to the vocabulary. A choice looks only at the tokens that its options
begin with, and free writing only at the best few, so neither costs more on a large one.
"""

import re
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from moot.models.llama.context import Context, Logits
from moot.models.template import Reasoning

Ending = Literal["end", "bracket", "length"]

_CANDIDATES, _BLOCK = 40, 256
_MIN_SHARE = 0.1
"""Of the best token's probability."""
_FULL_STOP = re.compile(r"""[.!?]["'”’)*]*$""")
_WIDE_STOP = re.compile(r"[。！？][”」）]*$")
_NO_STOP = re.compile(
    r"(?:^\W*\d+|\b(?:[A-Z]|e\.g|i\.e|z\.\s?B|d\.\s?h|vs|cf|ca|bzw|approx|Mrs?|Ms|Dr|St|No|Jr"
    r"|U\.S|Inc|al))\.$"
)


class OutOfRoom(Exception):
    """The turn has used all of its tokens."""


class Decoder:
    def __init__(
        self,
        context: Context,
        limit: int,
        temperature: float,
        seed: int,
        on_token: Callable[[str], None],
    ) -> None:
        self._context, self._vocabulary = context, context.vocabulary
        self._limit = min(len(context.tokens) + limit, context.size)
        self._temperature, self._random = temperature, np.random.default_rng(seed)
        self._on_token = on_token
        self.written = 0
        """Tokens that the model wrote freely."""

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
                token = branches[int(self._context.logits()[branches].argmax())]
            self._push([token])
            left = {i: tokens for i, tokens in left.items() if tokens[depth] == token}
            depth += 1
        chosen = min(left, key=lambda i: len(left[i]))
        self._push(left[chosen][depth:])
        return chosen

    def reason(self, family: Reasoning, budget: int) -> None:
        """Let the model think, and close the reasoning for it when the budget is spent."""
        written: list[int] = []
        closed = False
        while len(written) < budget and not closed:
            token = self._sample(lambda _: True)
            if self._vocabulary.is_end(token):
                break
            written.append(token)
            self._push([token])
            self._on_token("")
            closed = family.closes in self._vocabulary.text(written[-8:])
        self._push(self._vocabulary.template_tokens(family.closes * (not closed) + family.then))

    def sentence(self, limit: int, required: bool, midway: bool = False) -> tuple[str, Ending]:
        """The next sentence with the space before it, or with `midway` the rest of one.

        It is empty if the model wants to stop, which `required` forbids. It breaks off where the
        model opens a bracket: citations are not its to write freely.
        """
        written: list[int] = []
        text = ""
        while len(written) < limit:
            begun = midway or bool(text.strip())
            token = self._sample(self._may_continue if begun else self._opener(required))
            piece = self._vocabulary.piece(token)
            if self._vocabulary.is_end(token):
                return text, "end"
            if begun and (piece.startswith(b" [") or (piece.startswith(b"[") and _is_full(text))):
                return text, "bracket"
            if begun and _ends(text, piece):
                return text, "end"
            written.append(token)
            self._push([token])
            self.written += 1
            text = self._vocabulary.text(written)
            self._on_token(text)
            if text.strip() and text.endswith("\n"):
                return text, "end"
        return text, "length"

    def wants_to_end(self) -> bool:
        return self._vocabulary.is_end(int(self._context.logits().argmax()))

    def _may_continue(self, token: int) -> bool:
        return self._vocabulary.is_end(token) or not self._vocabulary.is_markup(token)

    def _opener(self, required: bool) -> Callable[[int], bool]:
        def allowed(token: int) -> bool:
            if self._vocabulary.is_end(token):
                return not required
            piece = self._vocabulary.piece(token)
            if required and piece.startswith(b"\n"):
                return False
            return self._may_continue(token) and not piece.lstrip().startswith((b"[", b"]", b"."))

        return allowed

    def _sample(self, allowed: Callable[[int], bool]) -> int:
        logits = self._context.logits()
        tokens = list(filter(allowed, best_tokens(logits))) or [self._vocabulary.eos]
        if not self._temperature:
            return tokens[0]
        gaps = logits[tokens].astype(np.float64) - logits[tokens[0]]
        weights = np.exp(gaps / self._temperature) * (gaps >= np.log(_MIN_SHARE))
        return int(self._random.choice(tokens, p=weights / weights.sum()))

    def _push(self, tokens: list[int]) -> None:
        if len(self._context.tokens) + len(tokens) > self._limit:
            raise OutOfRoom
        self._context.push(tokens)


def best_tokens(logits: Logits) -> list[int]:
    """The candidates, best first. Partitioning a whole large vocabulary would take milliseconds."""
    peaks = np.maximum.reduceat(logits, np.arange(0, len(logits), _BLOCK))
    # Each block has a token as good as its peak, so enough tokens reach this.
    floor = np.partition(peaks, -_CANDIDATES)[-_CANDIDATES] if len(peaks) > _CANDIDATES else -np.inf
    tokens = np.flatnonzero(logits >= floor)
    return [int(t) for t in tokens[np.argsort(-logits[tokens], kind="stable")[:_CANDIDATES]]]


def _is_full(text: str) -> bool:
    return bool(_WIDE_STOP.search(text) or (_FULL_STOP.search(text) and not _NO_STOP.search(text)))


def _ends(text: str, following: bytes) -> bool:
    if following.startswith(b"\n") or _WIDE_STOP.search(text):
        return True
    return following[:1].isspace() and _is_full(text)
