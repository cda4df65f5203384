"""Loading the small models that embed, rerank and check text."""

import ctypes
import gc
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from moot.errors import MootError
from moot.text.words import shorten

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder, SentenceTransformer

_Model = TypeVar("_Model")


def load_embedder(name: str, threads: int) -> "SentenceTransformer":
    """A hub model or a folder, on the CPU, since any GPU's memory belongs to the seats."""
    from sentence_transformers import SentenceTransformer

    model = _load(SentenceTransformer, name, threads, "auto")
    _compute_in_full_precision(model)
    return model


def load_cross_encoder(name: str, threads: int) -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    model: CrossEncoder = _load(CrossEncoder, name, threads, "float32")
    return model


def release_memory() -> None:
    """Give the system back the memory of models that nothing refers to any more."""
    gc.collect()
    # glibc would keep a tokeniser's many small blocks, some 400 MB, for this process to reuse.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _load(kind: Callable[..., _Model], name: str, threads: int, dtype: str) -> _Model:
    import torch

    _silence_libraries()
    torch.set_num_threads(threads)
    options = {"device": "cpu", "model_kwargs": {"dtype": dtype}}
    # The libraries raise many unrelated types for a missing, partial or damaged model.
    try:
        return kind(name, local_files_only=True, **options)
    except Exception as error:
        if Path(name).is_absolute():
            raise _unavailable(name, error) from error
    try:
        _check_hub_has(name)
        return kind(name, **options)
    except Exception as error:
        raise _unavailable(name, error) from error


def _compute_in_full_precision(model: "SentenceTransformer") -> None:
    """Half precision is slow on most CPUs, so the weights are widened, but not the word tables.

    A multilingual table is nine tenths of its model. Left as stored it stays mapped from its file,
    and only the rows in use take memory.
    """
    import torch

    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
        else:
            for weights in module.parameters(recurse=False):
                weights.data = weights.data.float()


def _check_hub_has(name: str) -> None:
    """Fail at once when offline. The loaders would retry each of their files for a minute."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(name, "config.json"), timeout=5)


def _silence_libraries() -> None:
    from transformers.utils import logging as transformers_logging

    transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    for library in ("transformers", "sentence_transformers", "huggingface_hub"):
        logging.getLogger(library).setLevel(logging.ERROR)


def _unavailable(name: str, error: Exception) -> MootError:
    return MootError(
        f"The model {name} could not be loaded ({shorten(str(error), 120)}). "
        "Check its name, and connect to the network once so that it can be downloaded."
    )
