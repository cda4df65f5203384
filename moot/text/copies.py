"""Telling that two texts are copies of one, without having either at hand."""

import heapq
import zlib

from moot.text.words import words

_RUN = 5
"""Unrelated texts on one subject share words, but hardly any run of this many."""
_KEPT = 48
_LONGEST = 100_000
_SHARED = 0.6


def fingerprint(text: str) -> str:
    """The smallest hashes of its runs of words. Empty for a text too short to judge."""
    found = words(text[:_LONGEST])
    runs = (" ".join(found[start : start + _RUN]) for start in range(len(found) - _RUN + 1))
    hashes = heapq.nsmallest(_KEPT, {zlib.crc32(run.encode()) for run in runs})
    return " ".join(f"{value:08x}" for value in hashes) if len(hashes) == _KEPT else ""


def are_copies(first: str, second: str) -> bool:
    """Of two fingerprints: whether most runs of words that either text has are in both."""
    ours, theirs = set(first.split()), set(second.split())
    # The smallest hashes of the two together are a fair sample of both texts.
    sample = sorted(ours | theirs)[:_KEPT]
    return len((ours & theirs).intersection(sample)) >= _SHARED * _KEPT
