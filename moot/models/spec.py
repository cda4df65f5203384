"""How a model is named, and what running it takes."""

import os
import re
from pathlib import Path
from typing import Literal

from pydantic import Field

from moot.errors import UsageError
from moot.models.header import parts
from moot.records import Record

_HUB_NAME = re.compile(r"[\w.-]+/[\w.-]+(:.+)?")
_HUB_PAGE = re.compile(
    r"(?:https?://)?(?:huggingface|hf)\.co/([\w.-]+/[\w.-]+)"
    r"(?::(.+)|/(?:blob|resolve)/main/([^?]+).*|/tree/main|/)?"
)
"""A repository or a file in it, as copied from the browser."""
_PARAMETERS = re.compile(r"(?<![a-z\d])(?:(\d+(?:\.\d+)?)b|(\d{2,3})m)(?![a-z\d])")
_TINY_BILLIONS = 2
_TINY_FILE = 1.2e9
"""Bytes: about what that many parameters take at four bits."""


class ModelSpec(Record):
    source: str = Field(
        min_length=1,
        description="A GGUF path, `owner/repository[:pattern]` on the hub, "
        "or `http://host:port/v1[#model]` for an OpenAI-compatible server.",
    )
    name: str = Field("", description="What posts call the model. Taken from `source` if empty.")
    family: str = Field(
        "", description="Seats of one family earn a warning. By default, the name's first word."
    )
    context: int = Field(
        16384, ge=512, description="Tokens of context, capped at what the model was trained for."
    )
    size_gb: float | None = Field(None, gt=0, description="Shown before the hub has been asked.")
    draft: str | None = Field(
        None, description="Speculative decoding: `lookup`, or the source of a small draft model."
    )
    gpu_layers: int | None = Field(None, description="Layers to offload. All by default.")
    api_key_variable: str | None = Field(
        None, description="The environment variable that holds a server's key."
    )

    @property
    def kind(self) -> Literal["file", "hub", "server"]:
        if _is_address(self.source):
            return "server"
        return "file" if Path(self.source).is_absolute() else "hub"

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if self.kind == "server":
            return self.source.partition("#")[2] or self.source.split("/")[2]
        if self.kind == "file":
            return Path(self.source).stem
        return self.source.partition(":")[0].partition("/")[2].removesuffix("-GGUF")

    @property
    def lineage(self) -> str:
        """The family as configured, or else the first word of the name."""
        # The maker may stand in front: `Meta-Llama-3`, `HuggingFaceTB_SmolLM3`, `google/gemma`.
        name = re.sub(r"(?i)^(?:meta-|nvidia-|[a-z-]+_(?=[a-z]{3})|.*/)", "", self.label)
        return (self.family or re.split(r"[\W\d_]", name)[0] or self.label).lower()

    @property
    def is_tiny(self) -> bool:
        """Under two billion parameters, going by its name or else by its file's size."""
        if self.kind == "server":
            return False  # Nothing can be done for it: a server cannot be led through a post.
        named = _PARAMETERS.findall(f"{self.label} {Path(self.source).name}".lower())
        if named:
            return max(float(b) if b else int(m) / 1000 for b, m in named) < _TINY_BILLIONS
        files = parts(Path(self.source))
        is_here = self.kind == "file" and all(file.is_file() for file in files)
        return is_here and sum(file.stat().st_size for file in files) < _TINY_FILE


def _is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def absolute_source(source: str, base: Path) -> str:
    """A source that means the same in every process: a path is made absolute against `base`."""
    if page := _HUB_PAGE.fullmatch(source):
        return ":".join(filter(None, page.groups()))
    if _is_address(source):
        return source
    # Unlike pathlib's, this leaves an unknown `~name` alone, to be reported as a missing file.
    path = base / os.path.expanduser(os.path.expandvars(source))  # noqa: PTH111
    is_gguf = source.lower().endswith(".gguf") and ":" not in source
    if is_gguf or source.startswith(("/", ".", "~")) or path.is_file():
        return str(path.absolute())
    if _HUB_NAME.fullmatch(source):
        return source
    raise UsageError(
        f"'{source}' is not a model. Give a GGUF file, a hub name such as "
        "HuggingFaceTB/SmolLM2-360M-Instruct, or a name from `moot models`."
    )


class EngineSettings(Record):
    threads: int | None = Field(
        None, ge=1, description="Threads for a model. By default, the physical cores."
    )
    memory_gb: float | None = Field(
        None, gt=0, description="Memory for loaded models. By default, all but 3 GB."
    )
    max_parallel: int = Field(3, ge=1, description="The most turns that run at once.")
    max_loaded: int | None = Field(
        None, ge=1, description="The most models kept loaded. By default, as many as fit."
    )
    state_cache_gb: float = Field(8, ge=0, description="Disk for saved model state; 0 is off.")
    stall_seconds: float = Field(
        600, gt=0, description="A model that makes no progress for this long is stopped."
    )


class Footprint(Record):
    """What a seat reports before it asks for a lease."""

    need: int
    """Bytes of weights, context and working space."""
    budget: int
    """Bytes that models may take where this seat lives."""
    lane: str
    """Turns in one lane compete for the same processor: a node, or a server's address."""
    width: int = 1
    """How many turns that lane was measured to run well together."""
