"""Giving the system back the memory of models that nothing refers to any more."""

import ctypes
import gc


def release_memory() -> None:
    gc.collect()
    # glibc would keep a tokeniser's many small blocks, some 400 MB, for this process to reuse.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
