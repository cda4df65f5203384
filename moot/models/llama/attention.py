"""A llama.cpp context: what a model remembers of its tokens, for one way of attending to them."""

import ctypes
import os
from pathlib import Path
from typing import TypeAlias

import llama_cpp

from moot.errors import MootError
from moot.models.files.header import BATCH
from moot.models.llama import native

MAX_GUESSES = 4
EVERY_SEQUENCE = -1
_PARTIAL = llama_cpp.LLAMA_STATE_SEQ_FLAGS_PARTIAL_ONLY
_PLAIN_BATCH = 32
"""Plain attention needs working space of heads × context for each token of a batch."""

Checkpoint: TypeAlias = ctypes.Array[ctypes.c_uint8]


class Attention:
    """On a CPU, flash attention reads faster and plain attention writes faster.

    llama.cpp fixes the choice when it makes a context.
    """

    def __init__(
        self,
        model: llama_cpp.llama_model_p,
        size: int,
        slots: int,
        threads: int,
        on_gpu: bool,
        flash: bool,
    ) -> None:
        params = llama_cpp.llama_context_default_params()
        # In one cache, sequences can share cells, and one alone can have them all.
        params.n_ctx, params.n_seq_max, params.kv_unified = size, slots, True
        params.n_batch, params.n_ubatch = BATCH, BATCH if flash else _PLAIN_BATCH
        params.n_threads = params.n_threads_batch = threads
        params.flash_attn_type = (
            llama_cpp.LLAMA_FLASH_ATTN_TYPE_AUTO
            if flash
            else llama_cpp.LLAMA_FLASH_ATTN_TYPE_DISABLED
        )
        params.swa_full = False
        # By default there is room for the scores of a whole batch: 0.5 GB on a large vocabulary.
        params.n_outputs_max = max(MAX_GUESSES + 1, slots)
        # A GPU that could not take the model must not be lent its batches either.
        params.op_offload = params.offload_kqv = on_gpu
        native.forget_errors()
        self._pointer: llama_cpp.llama_context_p | None = llama_cpp.llama_init_from_model(
            model, params
        )
        if self._pointer is None:
            raise MootError(native.take_error())
        self._flash = flash

    @property
    def pointer(self) -> llama_cpp.llama_context_p:
        if self._pointer is None:
            raise RuntimeError("This llama.cpp context is closed.")
        return self._pointer

    @property
    def reads_fast(self) -> bool:
        return self._flash and self._pointer is not None

    @property
    def state_bytes(self) -> int:
        return int(llama_cpp.llama_state_seq_get_size(self.pointer, EVERY_SEQUENCE))

    def forget(self, sequence: int, start: int = 0) -> None:
        if self._pointer is not None:
            llama_cpp.llama_memory_seq_rm(self._memory(), sequence, start, -1)

    def checkpoint(self, sequence: int) -> Checkpoint:
        size = llama_cpp.llama_state_seq_get_size_ext(self.pointer, sequence, _PARTIAL)
        data: Checkpoint = (ctypes.c_uint8 * size)()
        llama_cpp.llama_state_seq_get_data_ext(self.pointer, data, size, sequence, _PARTIAL)
        return data

    def share(self, source: int, target: int, length: int, checkpoint: Checkpoint) -> bool:
        """`target` gets the first cells of `source`, and a copy of the checkpoint. Or nothing."""
        llama_cpp.llama_memory_seq_cp(self._memory(), source, target, -1, -1)
        if llama_cpp.llama_state_seq_set_data_ext(
            self.pointer, checkpoint, len(checkpoint), target, _PARTIAL
        ) and llama_cpp.llama_memory_seq_rm(self._memory(), target, length, -1):
            return True
        self.forget(target)
        return False

    def clear(self) -> None:
        llama_cpp.llama_memory_clear(self._memory(), False)

    def save(self, path: Path, sequence: int, tokens: list[int]) -> bool:
        array = (llama_cpp.llama_token * len(tokens))(*tokens)
        size: int = llama_cpp.llama_state_seq_save_file(
            self.pointer, os.fsencode(path), sequence, array, len(array)
        )
        # llama.cpp does not notice if the disk fills as it closes the file.
        return size > 0 and size == path.stat().st_size

    def restore(self, path: Path, sequence: int, expected: list[int]) -> bool:
        """Into an empty sequence, which stays empty unless the file holds exactly these tokens.

        The file must be whole: on a truncated one llama.cpp ends the process.
        """
        tokens, count = (llama_cpp.llama_token * len(expected))(), ctypes.c_size_t()
        read = llama_cpp.llama_state_seq_load_file(
            self.pointer, os.fsencode(path), sequence, tokens, len(tokens), ctypes.byref(count)
        )
        if not read or tokens[: count.value] != expected:
            self.forget(sequence)
            return False
        return True

    def close(self) -> None:
        if self._pointer is not None:
            llama_cpp.llama_free(self._pointer)
            self._pointer = None

    def _memory(self) -> llama_cpp.llama_memory_t:
        memory: llama_cpp.llama_memory_t | None = llama_cpp.llama_get_memory(self.pointer)
        assert memory is not None
        return memory
