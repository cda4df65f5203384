"""Keeping Ray's bookkeeping from interrupting a model.

An idle Ray wakes some thousand times a second. Each time it takes a core from one of llama.cpp's
threads, the others wait for that one. Under Linux's batch policy, a thread that wakes waits for
the running one's time slice to end, so the interruptions come few and together.
"""

import ctypes
import os
import platform
import struct
import sys

_SLICE_NANOSECONDS = 20_000_000
"""Kernels before 6.12 ignore this, and keep their own of a few milliseconds."""
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}
"""Neither Python nor glibc before 2.41 has a function for this system call."""


def wait_for_the_processor() -> None:
    """For the calling thread, and all threads and processes that it starts from now on.

    Their share of the processor stays the same. A policy that the owner chose is left alone,
    and a refusal only costs speed.
    """
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        return
    number = _SCHED_SETATTR.get(platform.machine())
    if number is None or sys.maxsize < 2**32:
        return
    layout = struct.Struct("IIQiIQQQ")
    attributes = layout.pack(
        layout.size, os.SCHED_BATCH, 0, os.nice(0), 0, _SLICE_NANOSECONDS, 0, 0
    )
    ctypes.CDLL(None).syscall(ctypes.c_long(number), ctypes.c_long(0), attributes, ctypes.c_long(0))
