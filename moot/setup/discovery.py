"""Finding the models that the owner has already: on a running server, or as GGUF files."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moot.errors import MootError
from moot.models.files.cache import is_model_file
from moot.models.files.header import SPLIT, memory_need, parts, read_metadata
from moot.models.files.progress import gigabytes
from moot.models.files.sources import TINY_FILE, is_tiny
from moot.models.spec import ModelSpec
from moot.setup.running_servers import RunningServer

_OLLAMA_WEIGHTS = "application/vnd.ollama.image.model"


@dataclass(frozen=True)
class FoundModel:
    spec: ModelSpec
    """Its name is one that a config file can use as a key."""
    keeper: str
    """The program that downloaded it, or that serves it."""
    size: int
    """0 if its server does not say."""
    need: int
    """Bytes of memory that running it takes."""

    @property
    def origin(self) -> str:
        place = f"{'on' if self.spec.kind == 'server' else 'from'} {self.keeper}"
        return f"{gigabytes(self.size)}, {place}" if self.size else place

    @property
    def is_tiny(self) -> bool:
        return 0 < self.size < TINY_FILE if self.spec.kind == "server" else is_tiny(self.spec)


def find_models(taken_names: set[str], servers: Sequence[RunningServer] = ()) -> list[FoundModel]:
    """Chat models only, largest first. None gets a name that is taken."""
    found: dict[Path, FoundModel] = {}
    names = set(taken_names)
    served = list(_on_servers(servers, names))
    running = {server.name for server in servers}
    for keeper, title, path in (*_in_hub_cache(), *_in_lm_studio(), *_in_ollama()):
        if keeper in running:
            continue
        spec = ModelSpec(source=str(path.absolute()), name=_free_name(title, names))
        # Another program's folder may hold half a download, or be closed to this user.
        with suppress(MootError, OSError):
            if path.resolve() not in found and _can_run(read_metadata(path), keeper):
                size = sum(part.stat().st_size for part in parts(path))
                need = memory_need(path, spec.context)
                found[path.resolve()] = FoundModel(spec, keeper, size, need)
                names.add(spec.name)
    return sorted([*served, *found.values()], key=lambda model: -model.size)


def _on_servers(servers: Sequence[RunningServer], names: set[str]) -> Iterator[FoundModel]:
    for server in servers:
        for offer in server.offers:
            title = re.sub(r"^.*/|(:latest|\.gguf)$", "", offer.id)
            spec = ModelSpec(source=server.source(offer), name=_free_name(title, names))
            names.add(spec.name)
            # This machine's memory says nothing about a server elsewhere.
            yield FoundModel(spec, server.name, offer.size, offer.size * server.is_local)


def _can_run(metadata: dict[str, Any], keeper: str) -> bool:
    """Ollama has files for its own engine: with its own architectures, or a vision model inside."""
    if "tokenizer.chat_template" not in metadata:
        return False
    if keeper != "Ollama":
        return True
    from gguf import MODEL_ARCH_NAMES

    has_senses = any(".vision." in key or ".audio." in key for key in metadata)
    return metadata.get("general.architecture") in MODEL_ARCH_NAMES.values() and not has_senses


def _free_name(title: str, taken: set[str]) -> str:
    name = re.sub(r"[^\w.]+", "-", title.lower()).strip("-.") or "model"
    while name in taken:
        name += "-own"
    return name


def _in_hub_cache() -> Iterator[tuple[str, str, Path]]:
    cache = _folder("XDG_CACHE_HOME", Path.home() / ".cache")
    hub = _folder("HF_HUB_CACHE", _folder("HF_HOME", cache / "huggingface") / "hub")
    return _named_by_file("the hub cache", hub)


def _in_lm_studio() -> Iterator[tuple[str, str, Path]]:
    for folder in (".lmstudio/models", ".cache/lm-studio/models"):
        yield from _named_by_file("LM Studio", Path.home() / folder)


def _named_by_file(keeper: str, folder: Path) -> Iterator[tuple[str, str, Path]]:
    for path in _files_under(folder):
        if is_model_file(path.name):
            yield keeper, SPLIT.sub("", path.name).removesuffix(".gguf"), path


def _in_ollama() -> Iterator[tuple[str, str, Path]]:
    """Its files are named by their hashes, and a manifest for each tag says which is which."""
    own = _folder("OLLAMA_MODELS", Path.home() / ".ollama" / "models")
    for folder in (own, Path("/usr/share/ollama/.ollama/models")):
        for manifest in _files_under(folder / "manifests"):
            title = f"{manifest.parent.name}-{manifest.name}".removesuffix("-latest")
            with suppress(OSError, ValueError, LookupError, TypeError):
                for layer in json.loads(manifest.read_bytes())["layers"]:
                    if layer["mediaType"] == _OLLAMA_WEIGHTS:
                        yield "Ollama", title, folder / "blobs" / layer["digest"].replace(":", "-")


def _files_under(folder: Path) -> list[Path]:
    # os.walk passes over what it may not read.
    return sorted(Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
