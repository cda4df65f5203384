"""How models share a machine."""

from pydantic import Field

from moot.records import Record


class EngineSettings(Record):
    threads: int | None = Field(
        None, ge=1, description="Threads for a model. By default, the physical cores."
    )
    memory_gb: float | None = Field(
        None,
        gt=0,
        description="Memory for loaded models. By default, all but 3 GB, and what is free on the "
        "GPU less 1 GB. Memory that both share counts once.",
    )
    max_parallel: int = Field(
        4, ge=1, description="The most turns that run at once, on one model or on several."
    )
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
    """How many batches that lane runs well together: as measured here, or a server's slots."""
    batch: int = 1
    """How many turns the loaded model computes as one batch. A server batches for itself."""
