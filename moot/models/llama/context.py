"""One sequence of tokens in a llama.cpp model."""

import os
import tempfile
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from moot.errors import MootError
from moot.models.files.header import BATCH
from moot.models.llama import native
from moot.models.llama.attention import MAX_GUESSES, Attention
from moot.models.llama.state_cache import has_room
from moot.models.llama.state_layout import UnknownLayout, transpose_values
from moot.models.llama.vocabulary import Vocabulary
from moot.paths import private_directory

Logits = NDArray[np.float32]
Drafter = Callable[[list[int]], list[int]]
"""Guesses the next few tokens of a sequence."""

TILE = 64
"""llama.cpp's fast attention takes this many tokens at a time. In a batch of fewer, each costs
twice as much. On a CPU, whole tiles give the very same numbers however they are batched."""
SWITCH_DEPTH, SWITCH_AFTER = 1024, 16
"""Changing to plain attention costs about what it saves on some tens of tokens. So it waits until
the sequence is this long, and the model has written this much and is likely to write more."""


class Context:
    """Tokens are pushed freely, and computed in one batch when logits are next needed."""

    def __init__(
        self, path: Path, size: int, threads: int, gpu_layers: int, scratch: Path | None = None
    ) -> None:
        """With a `scratch` folder to pass its state through, it writes with plain attention."""
        native.start()
        native.forget_errors()
        self._model = self._load(path, gpu_layers)
        self._name, self._threads, self._on_gpu = path.name, threads, bool(gpu_layers)
        self.size = min(size, llama_cpp.llama_model_n_ctx_train(self._model) or size)
        try:
            self._attention = self._open(flash=True)
        except MootError:
            llama_cpp.llama_model_free(self._model)
            raise
        attends_to_all = self.can_rewind and not llama_cpp.llama_model_n_swa(self._model)
        self._scratch = scratch if attends_to_all and not self._on_gpu else None
        self._switch_at: int | None = None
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

    def _open(self, flash: bool) -> Attention:
        try:
            return Attention(self._model, self.size, self._threads, self._on_gpu, flash)
        except MootError as error:
            raise MootError(
                f"There is not enough memory for {self._name} with {self.size} tokens of context "
                f"({error}). Lower the model's `context`, or use a smaller model."
            ) from None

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
            if self._scratch and self._switch_at and len(self.tokens) >= self._switch_at:
                self._switch_at = None
                self._switch_to_plain_attention(self._scratch)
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
            with native.watched(self._attention.pointer, watch):
                self._compute([])
        if self._attention.reads_fast:
            self._switch_at = max(SWITCH_DEPTH, len(self.tokens) + SWITCH_AFTER)

    def rewind(self, length: int) -> None:
        """Keep the first `length` tokens; `logits` then needs one more. Only if `can_rewind`."""
        del self.tokens[length:]
        self._computed = min(self._computed, length)
        self._guessed, self._rows = [], []
        self._attention.forget_from(self._computed)

    def clear(self) -> None:
        self.tokens, self._computed, self._guessed, self._rows = [], 0, [], []
        self._switch_at = None
        if self._attention.reads_fast:
            self._attention.clear()
        else:
            self._replace_attention(flash=True)

    def save(self, path: Path) -> bool:
        return self._attention.save(path, self.tokens)

    def restore(self, path: Path, expected: list[int]) -> bool:
        """Leaves the context empty unless the file, as `save` wrote it, holds just these tokens."""
        self.clear()
        if not self._attention.restore(path, expected):
            return False
        self.tokens, self._computed = list(expected), len(expected)
        return True

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
        self._attention.close()
        llama_cpp.llama_model_free(self._model)

    def _replace_attention(self, flash: bool) -> None:
        """The old one goes first, since the memory may hold only one."""
        self._rows = []
        self._attention.close()
        self._attention = self._open(flash)

    def _switch_to_plain_attention(self, scratch: Path) -> None:
        """Where that cannot be done, writing goes on as it was, only slower."""
        known = self.tokens[: self._computed]
        try:
            # The file has no name, so not even a crash leaves it behind.
            with tempfile.TemporaryFile(dir=private_directory(scratch)) as file:
                path = Path(f"/dev/fd/{file.fileno()}")
                fits = has_room(scratch, self._attention.state_bytes)
                if not (fits and self._attention.save(path, known)):
                    return
                transpose_values(file)
                file.seek(0)  # macOS opens the path at this position
                self._replace_attention(flash=False)
                if not self._attention.restore(path, known):
                    self._scratch, self._computed = None, 0
                    self._replace_attention(flash=True)
        except UnknownLayout:
            self._scratch = None
        except OSError:
            return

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
                llama_cpp.llama_get_logits_ith(self._attention.pointer, row),
                (self.vocabulary.size,),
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
        if llama_cpp.llama_decode(self._attention.pointer, batch) != 0:
            raise RuntimeError(f"llama.cpp could not compute a batch: {native.take_error()}")
