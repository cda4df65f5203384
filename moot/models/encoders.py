"""Loading the small models that embed, rerank and check text."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from moot.errors import MootError
from moot.models.memory import release_memory
from moot.text.words import shorten

if TYPE_CHECKING:
    from sentence_transformers import CrossEncoder, SentenceTransformer
    from torch.nn import Module

_Model = TypeVar("_Model")
_Network = TypeVar("_Network", bound="Module")

_FEWEST_WORDS = 20_000
"""A smaller table is one of positions, which some models compute with directly."""


class OnDemand(Generic[_Model]):
    """A model that is tried once, so that being offline delays one query and not each."""

    def __init__(
        self, name: str, load: Callable[[str], _Model], failed: Callable[[MootError], None]
    ) -> None:
        self._name, self._load, self._failed = name, load, failed
        self._model: _Model | None = None
        self._tried = False

    def get(self) -> _Model | None:
        if self._name and not self._tried:
            try:
                self._model = self._load(self._name)
            except MootError as error:
                self._failed(error)
            self._tried = True
        return self._model

    def forget(self) -> None:
        was_loaded = self._model is not None
        self._model, self._tried = None, False
        if was_loaded:
            release_memory()


def load_embedder(name: str, threads: int) -> "SentenceTransformer":
    """A hub model or a folder, on the CPU, since any GPU's memory belongs to the seats."""
    from sentence_transformers import SentenceTransformer

    return _in_full_precision(_load(SentenceTransformer, name, threads))


def load_cross_encoder(name: str, threads: int) -> "CrossEncoder":
    from sentence_transformers import CrossEncoder

    model: CrossEncoder = _load(CrossEncoder, name, threads)
    return _in_full_precision(model)


def _load(kind: Callable[..., _Model], name: str, threads: int) -> _Model:
    import torch

    _silence_libraries()
    torch.set_num_threads(threads)
    options = {"device": "cpu", "model_kwargs": {"dtype": "auto"}}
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
    release_memory()  # of what the tokeniser was built from
    return model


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
