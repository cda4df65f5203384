"""Loading the small models that embed, rerank and check text.

The BERT family runs on ONNX Runtime, and any other model through sentence-transformers, which
takes several seconds to import.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar
from weakref import WeakValueDictionary

from moot.errors import MootError
from moot.models.bert.checkpoint import Checkpoint, Floats, Unsupported
from moot.models.bert.heads import BertClassifier, BertEmbedder
from moot.models.memory import release_memory, trim_heap
from moot.models.torch_encoders import TorchClassifier, TorchEmbedder
from moot.text.words import shorten

_Model = TypeVar("_Model")

_in_use: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()
"""Whoever asks for a model that another holds gets the same one. Threads may share them."""
_loading = threading.Lock()


class Embedder(Protocol):
    """Its vectors have unit length."""

    def of_passages(self, texts: Sequence[str]) -> Floats: ...

    def of_query(self, text: str) -> Floats: ...


class PairClassifier(Protocol):
    """A cross-encoder: a reranker, a reader or an entailment model."""

    @property
    def labels(self) -> Mapping[int, str]:
        """The name of each column of `logits`."""

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A row for each pair, in order. Pass many at once: they are batched by length."""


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


def load_embedder(name: str, threads: int) -> Embedder:
    """A hub model or a folder. Raises MootError if it cannot be had."""
    model: Embedder = _shared(BertEmbedder, TorchEmbedder, name, threads)
    return model


def load_classifier(name: str, threads: int, most_tokens: int | None = None) -> PairClassifier:
    """A pair over `most_tokens`, or the model's own limit, loses the end of its longer text."""
    model: PairClassifier = _shared(BertClassifier, TorchClassifier, name, threads, most_tokens)
    return model


def _shared(
    on_onnx: type, on_torch: type, name: str, *options: object, may_repeat: bool = True
) -> Any:
    from moot.models.files.hub import drop_damaged_encoder, encoder_folder

    # The libraries raise many unrelated types for a missing, partial or damaged model.
    try:
        folder, key = encoder_folder(name), (on_onnx, name, *options)
        with _loading:
            if (model := _in_use.get(key)) is None:
                try:
                    model = on_onnx(Checkpoint(folder), *options)
                except Unsupported:
                    model = on_torch(name, *options)
                _in_use[key] = model
                trim_heap()  # of what the tokeniser was built from
    except Exception as error:
        if may_repeat and drop_damaged_encoder(name):
            return _shared(on_onnx, on_torch, name, *options, may_repeat=False)
        raise MootError(
            f"The model {name} could not be loaded ({shorten(str(error), 120)}). "
            "Check its name, and connect to the network once so that it can be downloaded."
        ) from error
    return model
