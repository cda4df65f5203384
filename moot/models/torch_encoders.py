"""Encoders of any architecture, through sentence-transformers."""

import logging
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from moot.models.bert.checkpoint import Floats

if TYPE_CHECKING:
    from torch.nn import Module

_Network = TypeVar("_Network", bound="Module")

_FEWEST_WORDS = 20_000
"""A smaller table is one of positions, which some models compute with directly."""
_BATCH = 4
"""A CPU gains nothing from a larger one, and a seat's model needs the memory."""
_WITHOUT_WORK_CACHES = {
    "MKL_DISABLE_FAST_MM": "1",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "0",
    "LRU_CACHE_CAPACITY": "1",
}
"""The environment of a process that runs torch for weeks. Its libraries would keep buffers for
every thread that has computed, and code for every length of text."""


class TorchEmbedder:
    def __init__(self, name: str, threads: int) -> None:
        self._model = _load("SentenceTransformer", name, threads)
        self._lock = threading.Lock()

    def of_passages(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            vectors = self._model.encode_document(
                list(texts), batch_size=_BATCH, normalize_embeddings=True
            )
        return np.asarray(vectors, np.float32)

    def of_query(self, text: str) -> Floats:
        with self._lock:
            return np.asarray(self._model.encode_query(text, normalize_embeddings=True), np.float32)


class TorchClassifier:
    def __init__(self, name: str, threads: int, most_tokens: int | None) -> None:
        self._model = _load("CrossEncoder", name, threads)
        self._lock = threading.Lock()
        if most_tokens:
            self._model.max_seq_length = min(self._model.max_seq_length or most_tokens, most_tokens)
        self.labels: dict[int, str] = self._model.model.config.id2label

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        with self._lock:
            logits = self._model.predict(
                list(pairs), batch_size=_BATCH, activation_fn=lambda x: x, show_progress_bar=False
            )
        return np.asarray(logits, np.float32).reshape(len(pairs), len(self.labels))


def _load(class_name: str, name: str, threads: int) -> Any:
    """On the CPU, since any GPU's memory belongs to the seats."""
    os.environ.update(_WITHOUT_WORK_CACHES)
    import sentence_transformers
    import torch

    from moot.models.files.hub import check_hub_has

    kind = getattr(sentence_transformers, class_name)
    _silence_libraries()
    torch.set_num_threads(threads)
    options = {"device": "cpu", "model_kwargs": {"dtype": "auto"}}
    try:
        model = kind(name, local_files_only=True, **options)
    except Exception:
        if Path(name).is_absolute():
            raise
        check_hub_has(name)
        model = kind(name, **options)
    return _in_full_precision(model)


def _in_full_precision(model: _Network) -> _Network:
    """Half precision is slow on most CPUs, so each weight is widened for the moment of its use.

    Left as stored, weights stay mapped from their file. That takes a third of the memory of a
    widened copy, and of the word table only the rows in use take any.
    """
    import torch
    from torch.nn.utils.parametrize import register_parametrization

    class Widen(torch.nn.Module):
        def forward(self, weights: torch.Tensor) -> torch.Tensor:
            return weights.float()

    for module in list(model.modules()):
        if isinstance(module, torch.nn.Embedding) and module.num_embeddings > _FEWEST_WORDS:
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            continue
        for name, weights in list(module.named_parameters(recurse=False)):
            if weights.dtype != torch.float32:
                register_parametrization(module, name, Widen(), unsafe=True)
    return model


def _silence_libraries() -> None:
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    for library in ("transformers", "sentence_transformers", "huggingface_hub"):
        logging.getLogger(library).setLevel(logging.ERROR)
