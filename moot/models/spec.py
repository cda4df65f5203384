"""How a model is named."""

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
        None,
        description="Speculative decoding: `lookup` guesses from the model's own context, or name "
        "a small model with the same vocabulary. The text stays the same, but for near ties. "
        "Hybrid, recurrent and served models run without.",
    )
    gpu_layers: int | None = Field(
        None,
        description="Layers on the GPU. By default, all that fit. Try 0 on a small integrated GPU.",
    )
    api_key_variable: str | None = Field(
        None, description="The environment variable that holds a server's key."
    )
    slots: int | None = Field(
        None,
        ge=1,
        description="Turns that a server writes at once. By default, what it reports, 8 for vLLM, "
        "or else 1. `engine.max_parallel` caps it.",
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
