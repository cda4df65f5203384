"""One sequence of tokens in a llama.cpp model."""

import ctypes
import os
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from moot.errors import MootError
from moot.models import native
from moot.models.header import BATCH
from moot.models.vocabulary import Vocabulary

Logits = NDArray[np.float32]
Drafter = Callable[[list[int]], list[int]]
"""Guesses the next few tokens of a sequence."""

TILE = 64
"""llama.cpp's fast attention takes this many tokens at a time. In a batch of fewer, each costs
twice as much. On a CPU, whole tiles give the very same numbers however they are batched."""
MAX_GUESSES = 4


class Context:
    """Tokens are pushed freely, and computed in one batch when logits are next needed."""

    def __init__(self, path: Path, size: int, threads: int, gpu_layers: int) -> None:
        native.start()
        native.forget_errors()
        self._model = self._load(path, gpu_layers)
        self.size = min(size, llama_cpp.llama_model_n_ctx_train(self._model) or size)
        params = llama_cpp.llama_context_default_params()
        params.n_ctx = self.size
        params.n_batch = params.n_ubatch = BATCH
        params.n_threads = params.n_threads_batch = threads
        params.flash_attn_type = llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
        params.swa_full = False
        # By default there is room for the scores of a whole batch: 0.5 GB on a large vocabulary.
        params.n_outputs_max = MAX_GUESSES + 1
        # A GPU that could not take the model must not be lent its batches either.
        params.op_offload = params.offload_kqv = bool(gpu_layers)
        context = llama_cpp.llama_init_from_model(self._model, params)
        if context is None:
            llama_cpp.llama_model_free(self._model)
            raise MootError(
                f"There is not enough memory for {path.name} with {self.size} tokens of context "
                f"({native.take_error()}). Lower the model's `context`, or use a smaller model."
            )
        self._context = context
        memory = llama_cpp.llama_get_memory(context)
        assert memory is not None
        self._memory = memory
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, 1)
        self.vocabulary = Vocabulary(self._model)
        self.drafter: Drafter | None = None
        self.tokens: list[int] = []
        self._computed = 0
        self._guessed: list[int] = []
        self._rows: list[Logits] = []

    @staticmethod
    def _load(path: Path, gpu_layers: int) -> llama_cpp.llama_model_p:
        params = llama_cpp.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        # Weights are repacked for the processor, so a mapped file would be resident twice.
        params.load_mode = llama_cpp.LLAMA_LOAD_MODE_NONE
        model: llama_cpp.llama_model_p | None = llama_cpp.llama_model_load_from_file(
            os.fsencode(path), params
        )
        if model is None:
            raise MootError(
                f"The model file {path} could not be loaded: {native.take_error()}. "
                "If it is damaged, delete it and download it again."
            )
        return model

    @property
    def chat_template(self) -> str | None:
        source = llama_cpp.llama_model_chat_template(self._model, None)
        return source.decode() if source else None

    @property
    def can_rewind(self) -> bool:
        return not (
            llama_cpp.llama_model_is_recurrent(self._model)
            or llama_cpp.llama_model_is_hybrid(self._model)
        )

    def push(self, tokens: Sequence[int]) -> None:
        self.tokens.extend(tokens)

    def logits(self) -> Logits:
        """Scores for the token that follows all that were pushed."""
        self._settle_guesses()
        if self._computed < len(self.tokens):
            spare = min(self.size - len(self.tokens), MAX_GUESSES)
            guesses = self.drafter(self.tokens)[:spare] if self.drafter else []
            self._compute(guesses)
        return self._rows[0]

    def read(self, tokens: Sequence[int], watch: Callable[[], None]) -> None:
        """Compute a stretch of prompt now. `watch` is called often. If it raises, `clear` this."""
        if self._guessed:
            self.rewind(len(self.tokens))
        starts = (max(0, min(at, len(tokens) - TILE)) for at in range(0, len(tokens), BATCH))
        for start, end in pairwise([*starts, len(tokens)]):
            watch()
            self.push(tokens[start:end])
            with native.watched(self._context, watch):
                self._compute([])

    def rewind(self, length: int) -> None:
        """Keep the first `length` tokens; `logits` then needs one more. Only if `can_rewind`."""
        del self.tokens[length:]
        self._computed = min(self._computed, length)
        self._guessed, self._rows = [], []
        llama_cpp.llama_memory_seq_rm(self._memory, 0, self._computed, -1)

    def clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory, False)
        self.tokens, self._computed, self._guessed, self._rows = [], 0, [], []

    def save(self, path: Path) -> bool:
        tokens = (llama_cpp.llama_token * len(self.tokens))(*self.tokens)
        size: int = llama_cpp.llama_state_seq_save_file(
            self._context, os.fsencode(path), 0, tokens, len(tokens)
        )
        # llama.cpp does not notice if the disk fills as it closes the file.
        return size > 0 and size == path.stat().st_size

    def restore(self, path: Path, expected: list[int]) -> bool:
        """Leaves the context empty unless the file holds exactly these tokens.

        The file must be just as `save` wrote it: on a truncated one llama.cpp ends the process.
        """
        self.clear()
        tokens, count = (llama_cpp.llama_token * len(expected))(), ctypes.c_size_t()
        read = llama_cpp.llama_state_seq_load_file(
            self._context, os.fsencode(path), 0, tokens, len(tokens), ctypes.byref(count)
        )
        if not read or tokens[: count.value] != expected:
            self.clear()
            return False
        self.tokens, self._computed = list(expected), len(expected)
        return True

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
        llama_cpp.llama_free(self._context)
        llama_cpp.llama_model_free(self._model)

    def _settle_guesses(self) -> None:
        """Accept the guesses that came true, and forget the rest once one has not."""
        while self._guessed and self._computed < len(self.tokens):
            if self.tokens[self._computed] != self._guessed[0]:
                self.rewind(len(self.tokens))
                return
            self._computed += 1
            del self._guessed[0], self._rows[0]

    def _compute(self, guesses: list[int]) -> None:
        pending = self.tokens[self._computed :] + guesses
        wanted = len(guesses) + 1
        # The last batch is a full one, so that it holds every row that is wanted.
        first = len(pending) % BATCH or BATCH
        starts = [0, *range(first, len(pending), BATCH)]
        for start, end in zip(starts, [*starts[1:], len(pending)], strict=True):
            outputs = wanted if end == len(pending) else 0
            self._decode(pending[start:end], self._computed + start, outputs)
        self._computed, self._guessed = len(self.tokens), guesses
        # Views, not copies: only the rows of the guesses exist, never one for each position.
        self._rows = [
            np.ctypeslib.as_array(
                llama_cpp.llama_get_logits_ith(self._context, row), (self.vocabulary.size,)
            )
            for row in range(self._batch.n_tokens - wanted, self._batch.n_tokens)
        ]

    def _decode(self, tokens: list[int], position: int, outputs: int) -> None:
        batch = self._batch
        batch.n_tokens = len(tokens)
        for i, token in enumerate(tokens):
            batch.token[i], batch.pos[i] = token, position + i
            batch.n_seq_id[i], batch.seq_id[i][0] = 1, 0
            batch.logits[i] = i >= len(tokens) - outputs
        native.forget_errors()
        if llama_cpp.llama_decode(self._context, batch) != 0:
            raise RuntimeError(f"llama.cpp could not compute a batch: {native.take_error()}")
