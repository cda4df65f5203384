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
        """A copy with some fields changed, each validated. `.ci/mypy_records.py` types the call."""
        copy = self.model_copy()
        for name, value in changes.items():
            self.__pydantic_validator__.validate_assignment(copy, name, value)
        return copy


class Part(BaseModel):
    """A part of a thread. The core assigns to its own copy, and each assignment is validated."""

    model_config = ConfigDict(extra="forbid", defer_build=True, validate_assignment=True)
