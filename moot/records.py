"""Base classes for what moot stores, sends between actors and reads from config files."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """An immutable value. Its fields are immutable too: tuples, never lists."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        # The core copies a thread at every step; sharing the values keeps that cheap.
        return self

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)
