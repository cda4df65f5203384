"""Giving the system back the memory of models, and of their work."""

import ctypes
import gc

WITHOUT_WORK_CACHES = {
    "MKL_DISABLE_FAST_MM": "1",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "0",
    "LRU_CACHE_CAPACITY": "1",
}
"""The environment of a process that runs torch for weeks. Its libraries would keep buffers for
every thread that has computed, and code for every length of text."""


def release_memory() -> None:
    """For when nothing refers to a model any more."""
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    # glibc would keep a tokeniser's many small blocks, some 400 MB, for this process to reuse.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
