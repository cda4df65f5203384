"""An encoder's folder: its settings, and its weights mapped from their file."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_STORED_AS = {"F32": np.float32, "F16": np.float16, "BF16": np.uint16}
_OLD_NAMES = {"gamma": "weight", "beta": "bias"}


class Unsupported(Exception):
    """A model that is sound, but built in a way that only sentence-transformers can run."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise Unsupported(what)


class Checkpoint:
    """Weights take memory only while the system can spare it, and only the rows in use do."""

    def __init__(self, folder: Path) -> None:
        for name in ("model.safetensors", "tokenizer.json"):
            require((folder / name).is_file(), f"it has no {name}")
        self.folder = folder
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self._tensors = _mapped(folder / "model.safetensors")

    def settings(self, name: str) -> Any:
        """A JSON file that a model need not have."""
        path = self.folder / name
        return json.loads(path.read_bytes()) if path.is_file() else {}

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    def floats(self, name: str, rows: Any = ...) -> Floats:
        stored = self._stored(name)[rows]
        if stored.dtype == np.uint16:  # bfloat16 is a float's upper half
            stored = np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)
        return np.require(stored, np.float32, "A")

    def matrix(self, name: str) -> NDArray[np.floating]:
        """Half precision stays mapped, since the graphs widen it for the moment of its use."""
        stored = self._stored(name)
        return np.require(stored, None, "A") if stored.dtype == np.float16 else self.floats(name)

    def _stored(self, name: str) -> NDArray[Any]:
        require(name in self._tensors, f"it has no tensor {name}")
        return self._tensors[name]


def _mapped(path: Path) -> dict[str, NDArray[Any]]:
    """The safetensors library would copy each tensor, and refuses bfloat16 for NumPy."""
    file = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int(file[:8].view("<u8")[0])
    tensors = {}
    for name, entry in json.loads(file[8:start].tobytes()).items():
        if entry.get("dtype") in _STORED_AS:
            first, end = entry["data_offsets"]
            values = file[start + first : start + end].view(_STORED_AS[entry["dtype"]])
            tensors[_plain(name)] = values.reshape(entry["shape"])
    return tensors


def _plain(name: str) -> str:
    """Without the family's name, which stands before the body of a model with a head."""
    *path, last = name.split(".")
    if path and path[0] in ("bert", "roberta", "electra", "deberta"):
        del path[0]
    return ".".join([*path, _OLD_NAMES.get(last, last)])
