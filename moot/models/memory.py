"""Giving the system back the memory of models, and of their work."""

import ctypes
import gc


def release_memory() -> None:
    """For when nothing refers to a model any more."""
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    # glibc would keep a tokeniser's many small blocks, some 400 MB, for this process to reuse.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
