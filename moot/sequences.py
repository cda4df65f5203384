"""Merging several ranked lists fairly."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import TypeVar

Item = TypeVar("Item")


def in_turn(lists: Iterable[Iterable[Item]]) -> list[Item]:
    """The first of each, then the second of each, and so on."""
    return [item for rank in zip_longest(*lists) for item in rank if item is not None]
