"""What `moot doctor` reports."""

from pathlib import Path
from typing import Literal

from moot.records import Record


class Diagnosis(Record):
    check: str
    status: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    """For a warning or a failure, the cause and then the remedy."""


def nearest_existing(path: Path) -> Path:
    """moot makes its folders when it first needs them, so a check looks at where they will be."""
    return next(part for part in (path, *path.parents) if part.exists())
