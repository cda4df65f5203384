"""Sampling a model's reasoning and its reply."""

import codecs
from collections import deque
from collections.abc import Callable

import numpy as np

from moot.models.llama.context import Logits
from moot.models.llama.grammar import Grammar
from moot.models.llama.slot import Slot
from moot.models.request import Budget, Watcher
from moot.models.runaway import runs_away
from moot.models.template import WRAP_UP, Reasoning

_CANDIDATES, _BLOCK = 40, 256
_MIN_SHARE = 0.1
"""Of the best token's probability."""
_THINKING_TEMPERATURE = 0.6
"""At least. Greedy reasoning tends to loop, and the model cards advise about this much."""


class Decoder:
    def __init__(self, slot: Slot, budget: Budget, watch: Watcher) -> None:
        self._slot, self._vocabulary = slot, slot.vocabulary
        self._budget, self._watch = budget, watch
        self._random = np.random.default_rng(budget.seed)

    def reason(self, family: Reasoning) -> None:
        """Let the model think, and close the reasoning for it when the budget is spent."""
        vocabulary, ending = self._vocabulary, family.closes + family.then
        temperature = max(self._budget.temperature, _THINKING_TEMPERATURE)
        latest: deque[int] = deque(maxlen=len(family.closes))
        has_begun = False
        for _ in range(self._budget.thinking_tokens):
            allowed = (lambda _: True) if has_begun else self._opens_a_thought
            token = self._sample(self._slot.logits(), temperature, allowed)
            if vocabulary.is_end(token):
                break
            latest.append(token)
            self._slot.push([token])
            self._watch("thinking", "")
            has_begun = has_begun or bool(vocabulary.piece(token).strip())
            if family.closes in vocabulary.text(latest):
                ending = family.then
                break
        else:
            self._slot.push(vocabulary.tokens(WRAP_UP))
        self._slot.push(vocabulary.template_tokens(ending))

    def reply(self, grammar: Grammar | None) -> tuple[str, str]:
        """The text, and why it ended."""
        text, left = "", self._budget.max_tokens
        characters = codecs.getincrementaldecoder("utf-8")(errors="replace")
        while left > 0:
            tokens = (self._held(grammar) if grammar else self._free(text))[:left]
            if self._vocabulary.is_end(tokens[0]):
                return text, "stop"
            left -= len(tokens)
            self._slot.push(tokens)
            text += characters.decode(b"".join(map(self._vocabulary.piece, tokens)))
            self._watch("writing", text.strip())
            if grammar:
                grammar.take(tokens)
                if grammar.is_complete:
                    return text, "stop"
            if runs_away(text):
                return text, "loop"
        return text, "length"

    def _held(self, grammar: Grammar) -> list[int]:
        if forced := grammar.forced():
            return forced
        logits = grammar.masked(self._slot.logits())
        return [self._sample(logits, self._budget.temperature, lambda _: True)]

    def _free(self, text: str) -> list[int]:
        # A reply may mention a tag such as <think>, but one that opened with it would be no reply.
        is_banned = self._vocabulary.is_control if text.strip() else self._vocabulary.is_markup

        def allowed(token: int) -> bool:
            return self._vocabulary.is_end(token) or not is_banned(token)

        return [self._sample(self._slot.logits(), self._budget.temperature, allowed)]

    def _opens_a_thought(self, token: int) -> bool:
        """Given a system prompt, SmolLM3 would close its reasoning before it began."""
        piece = self._vocabulary.piece(token)
        is_markup = self._vocabulary.is_markup(token) or self._vocabulary.is_end(token)
        return not (is_markup or b"\n\n" in piece or piece.startswith(b"</"))

    def _sample(self, logits: Logits, temperature: float, allowed: Callable[[int], bool]) -> int:
        tokens = list(filter(allowed, best_tokens(logits))) or [self._vocabulary.eos]
        if not temperature:
            return tokens[0]
        gaps = logits[tokens].astype(np.float64) - logits[tokens[0]]
        weights = np.exp(gaps / temperature) * (gaps >= np.log(_MIN_SHARE))
        return int(self._random.choice(tokens, p=weights / weights.sum()))


def best_tokens(logits: Logits) -> list[int]:
    """The candidates, best first. Partitioning a whole large vocabulary would take milliseconds."""
    peaks = np.maximum.reduceat(logits, np.arange(0, len(logits), _BLOCK))
    # Each block has a token as good as its peak, so enough tokens reach this.
    floor = np.partition(peaks, -_CANDIDATES)[-_CANDIDATES] if len(peaks) > _CANDIDATES else -np.inf
    tokens = np.flatnonzero(logits >= max(floor, np.finfo(np.float32).min))
    return [int(t) for t in tokens[np.argsort(-logits[tokens], kind="stable")[:_CANDIDATES]]]
