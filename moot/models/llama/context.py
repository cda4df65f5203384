"""A loaded llama.cpp model, and the cache that all its sequences share. For one thread."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple

import llama_cpp
import numpy as np
from numpy.typing import NDArray

from moot.errors import MootError
from moot.models.files.header import BATCH, read_metadata
from moot.models.llama import native
from moot.models.llama.attention import EVERY_SEQUENCE, Attention
from moot.models.llama.state_cache import has_room
from moot.models.llama.state_layout import UnknownLayout, transpose_values
from moot.models.llama.vocabulary import Vocabulary
from moot.paths import private_directory

Logits = NDArray[np.float32]


_Q4_K = (llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_S, llama_cpp.LLAMA_FTYPE_MOSTLY_Q4_K_M)


def reads_faster_unpacked(path: Path) -> bool:
    """On x86, llama.cpp has a faster kernel for Q4_K, but not for weights that it has repacked.

    That kernel needs long batches, which one expert among many seldom gets. AMX needs repacking.
    """
    features, metadata = llama_cpp.llama_print_system_info(), read_metadata(path)
    has_experts = metadata.get(f"{metadata.get('general.architecture')}.expert_count")
    is_suited = b"AVX2 = 1" in features and b"AMX" not in features
    return is_suited and metadata.get("general.file_type") in _Q4_K and not has_experts


class Entry(NamedTuple):
    """One token of a batch."""

    sequence: int
    position: int
    token: int
    is_scored: bool


class Context:
    def __init__(
        self,
        path: Path,
        size: int,
        threads: int,
        gpu_layers: int,
        scratch: Path | None = None,
        slots: int = 1,
    ) -> None:
        """With a `scratch` folder to pass its state through, it can change its attention."""
        native.start()
        native.forget_errors()
        self._model = self._load(path, gpu_layers)
        self._name, self._threads, self._on_gpu = path.name, threads, bool(gpu_layers)
        self.size = min(size, llama_cpp.llama_model_n_ctx_train(self._model) or size)
        """Tokens, of all sequences together."""
        self.slots = slots
        self.window: int = llama_cpp.llama_model_n_swa(self._model)
        """How far its sliding layers look back, if it has any."""
        try:
            self.attention = self._open(flash=True)
        except MootError:
            llama_cpp.llama_model_free(self._model)
            raise
        attends_to_all = self.can_rewind and not self.window
        self._scratch = scratch if attends_to_all and not self._on_gpu else None
        self._batch = llama_cpp.llama_batch_init(BATCH, 0, 1)
        self.vocabulary = Vocabulary(self._model)

    @staticmethod
    def _load(path: Path, gpu_layers: int) -> llama_cpp.llama_model_p:
        params = llama_cpp.llama_model_default_params()
        params.n_gpu_layers = gpu_layers
        params.use_extra_bufts = not reads_faster_unpacked(path)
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
            return Attention(self._model, self.size, self.slots, self._threads, self._on_gpu, flash)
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

    def decode(self, entries: Sequence[Entry]) -> list[Logits]:
        """The scores that follow each scored entry."""
        batches = (entries[start : start + BATCH] for start in range(0, len(entries), BATCH))
        return [row for batch in batches for row in self._decode(batch)]

    def clear(self) -> None:
        """Forget every sequence, and be ready to read."""
        if self.attention.reads_fast:
            self.attention.clear()
        else:
            self._replace_attention(flash=True)

    def change_attention(self, flash: bool) -> bool:
        """Whether it now has that kind. Either way, every sequence is as it was."""
        if self.attention.reads_fast != flash and self._scratch:
            try:
                # The file has no name, so not even a crash leaves it behind.
                with tempfile.TemporaryFile(dir=private_directory(self._scratch)) as file:
                    if has_room(self._scratch, self.attention.state_bytes):
                        self._pass_through(file, flash)
            except UnknownLayout:
                self._scratch = None
            except OSError:
                return False
        return self.attention.reads_fast == flash

    def close(self) -> None:
        llama_cpp.llama_batch_free(self._batch)
        self.attention.close()
        llama_cpp.llama_model_free(self._model)

    def _replace_attention(self, flash: bool) -> None:
        """The old one goes first, since the memory may hold only one."""
        self.attention.close()
        self.attention = self._open(flash)

    def _pass_through(self, file: IO[bytes], flash: bool) -> None:
        path = Path(f"/dev/fd/{file.fileno()}")
        if not self.attention.save(path, EVERY_SEQUENCE, []):
            return
        # If llama.cpp refuses the state, it gets back the very bytes that it wrote.
        for kind in (flash, not flash):
            transpose_values(file)
            file.seek(0)  # macOS opens the path at this position
            self._replace_attention(kind)
            if self.attention.restore(path, EVERY_SEQUENCE, []):
                return
            self._scratch = None
            # Should that fail too, no sequence may go on as if it had its past.
            self.attention.close()

    def _decode(self, entries: Sequence[Entry]) -> list[Logits]:
        batch, pointer = self._batch, self.attention.pointer
        batch.n_tokens = len(entries)
        for i, (sequence, position, token, is_scored) in enumerate(entries):
            batch.token[i], batch.pos[i], batch.logits[i] = token, position, is_scored
            batch.n_seq_id[i], batch.seq_id[i][0] = 1, sequence
        native.forget_errors()
        if llama_cpp.llama_decode(pointer, batch) != 0:
            raise RuntimeError(f"llama.cpp could not compute a batch: {native.take_error()}")
        # Copies, since another sequence may be read before these are used.
        return [
            np.ctypeslib.as_array(
                llama_cpp.llama_get_logits_ith(pointer, i), (self.vocabulary.size,)
            ).copy()
            for i, entry in enumerate(entries)
            if entry.is_scored
        ]
