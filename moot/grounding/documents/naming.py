"""Naming the pages or lines that a warning is about."""

from collections.abc import Collection


def numbered(noun: str, numbers: Collection[int]) -> str:
    """Such as `pages 2, 5`."""
    if len(numbers) > 5:
        return f"{noun}s {min(numbers)} to {max(numbers)} ({len(numbers)} of them)"
    return f"{noun}{'s' * (len(numbers) > 1)} {', '.join(map(str, sorted(numbers)))}"
