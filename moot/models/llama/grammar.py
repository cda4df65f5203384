"""Holding a reply to a JSON schema, with llguidance."""

import threading

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from llguidance.llamacpp import lltokenizer_from_vocab

from moot.models.llama.context import Logits
from moot.models.llama.vocabulary import Vocabulary

# With free white space, a model can write it for ever. With none, it writes in a way it never saw.
_LAYOUT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Grammar:
    """Follows one reply."""

    def __init__(self, tokenizer: LLTokenizer, schema: str) -> None:
        grammar = LLMatcher.grammar_from_json_schema(schema, overrides=_LAYOUT)  # type: ignore[arg-type]
        self._matcher = LLMatcher(tokenizer, grammar, log_level=0)
        self.take([])

    @property
    def is_complete(self) -> bool:
        return self._matcher.is_stopped()

    def forced(self) -> list[int]:
        """The tokens that must come next, which the model need not be asked for."""
        return self._matcher.compute_ff_tokens()

    def masked(self, logits: Logits) -> Logits:
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        allowed = np.unpackbits(bits, count=len(logits), bitorder="little").view(bool)
        return np.where(allowed, logits, np.float32(-np.inf))

    def take(self, tokens: list[int]) -> None:
        self._matcher.consume_tokens(tokens)
        if self._matcher.is_error():
            raise RuntimeError(f"A schema could not be enforced: {self._matcher.get_error()}")


class Grammars:
    """For one vocabulary. Indexing that takes a second or two, so it waits for the first schema."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._lock = vocabulary, threading.Lock()
        self._tokenizer: LLTokenizer | None = None

    def of(self, schema: str) -> Grammar:
        with self._lock:
            self._tokenizer = self._tokenizer or lltokenizer_from_vocab(self._vocabulary.pointer)
        return Grammar(self._tokenizer, schema)
