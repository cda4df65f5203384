"""Telling the owner how large a download is, and how far it has come."""

from collections.abc import Callable

Report = Callable[[str, int, int], None]
"""Called with what is being done, the bytes done and the bytes in all (0 if unknown)."""


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"
