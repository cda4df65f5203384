"""How a model is named, and what running it takes."""

import re
from pathlib import Path
from typing import Literal

from pydantic import Field

from moot.records import Record
from moot.text.logins import without_logins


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
        if is_address(self.source):
            return "server"
        return "file" if Path(self.source).is_absolute() else "hub"

    @property
    def label(self) -> str:
        if self.name:
            return self.name
        if self.kind == "server":
            return self.source.partition("#")[2] or without_logins(self.source).split("/")[2]
        if self.kind == "file":
            return Path(self.source).stem
        return self.source.partition(":")[0].partition("/")[2].removesuffix("-GGUF")

    @property
    def lineage(self) -> str:
        """The family as configured, or else the first word of the name."""
        # The maker may stand in front: `Meta-Llama-3`, `HuggingFaceTB_SmolLM3`, `google/gemma`.
        name = re.sub(r"(?i)^(?:meta-|nvidia-|[a-z-]+_(?=[a-z]{3})|.*/)", "", self.label)
        return (self.family or re.split(r"[\W\d_]", name)[0] or self.label).lower()


def is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


class EngineSettings(Record):
    threads: int | None = Field(
        None, ge=1, description="Threads for a model. By default, the physical cores."
    )
    memory_gb: float | None = Field(
        None, gt=0, description="Memory for loaded models. By default, all but 3 GB."
    )
    max_parallel: int = Field(3, ge=1, description="The most turns that run at once.")
    max_loaded: int | None = Field(
        None,
        ge=1,
        description="The most models kept loaded. If set, idle ones also make way for grounding. "
        "With 1, the checker and the seats take turns too. By default, as many as fit.",
    )
    state_cache_gb: float = Field(8, ge=0, description="Disk for saved model state; 0 is off.")
    idle_minutes: float = Field(
        30, gt=0, description="After this long without work, all models are unloaded."
    )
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
