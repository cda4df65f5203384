"""Guessing the next tokens cheaply, for speculative decoding."""

import numpy as np

from moot.models.llama.attention import MAX_GUESSES
from moot.models.llama.context import Context
from moot.models.llama.slot import Slot

_MATCH = 3


def prompt_lookup(tokens: list[int]) -> list[int]:
    """What followed the last time that the latest tokens were seen."""
    if len(tokens) <= _MATCH:
        return []
    windows = np.lib.stride_tricks.sliding_window_view(np.asarray(tokens[:-1]), _MATCH)
    matches = np.flatnonzero((windows == tokens[-_MATCH:]).all(axis=1))
    if not len(matches):
        return []
    start = int(matches[-1]) + _MATCH
    return tokens[start : start + MAX_GUESSES]


class DraftModel:
    """A small model with the same vocabulary, which follows the large one's sequence."""

    def __init__(self, context: Context) -> None:
        self.context, self._slot = context, Slot(context)

    def __call__(self, tokens: list[int]) -> list[int]:
        draft = self._slot
        if len(tokens) + MAX_GUESSES > draft.size:
            return []
        pairs = enumerate(zip(draft.tokens, tokens, strict=False))
        common = next((i for i, (mine, theirs) in pairs if mine != theirs), len(draft.tokens))
        draft.rewind(min(common, len(tokens) - 1))
        draft.push(tokens[len(draft.tokens) :])
        for _ in range(MAX_GUESSES):
            draft.push([int(draft.logits().argmax())])
        return draft.tokens[len(tokens) :]
