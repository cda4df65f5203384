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

QUIET_TIMERS = {
    # For scaling a cluster, and for a store full of objects. moot has neither.
    "RAY_gcs_pull_resource_loads_period_milliseconds": "30000",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_report_worker_backlog_interval_ms": "30000",
    "RAY_kill_idle_workers_interval_ms": "5000",
    "RAY_raylet_check_gc_period_milliseconds": "5000",
    "RAY_object_manager_timer_freq_ms": "1000",
    "RAY_local_fs_monitor_interval_ms": "10000",
    # Leases keep models within the memory, so Ray's watch over it is the second line.
    "RAY_memory_monitor_refresh_ms": "1000",
    # For profiling Ray itself.
    "RAY_event_stats": "0",
    "RAY_debug_dump_period_milliseconds": "0",
    "METRICS_RECORD_INTERVAL_S": "60",
    # For the dashboard. A turn takes tens of seconds at least.
    "RAY_task_events_report_interval_ms": "3000",
    "RAY_ray_events_report_interval_ms": "3000",
    "RAY_metrics_report_interval_ms": "30000",
    "RAY_DASHBOARD_AGENT_CHECK_PARENT_INTERVAL_S": "2",
    "REPORTER_UPDATE_INTERVAL_MS": "30000",
    "NODE_STATS_UPDATE_INTERVAL_SECONDS": "30",
    "EVENT_AGENT_REPORT_INTERVAL_SECONDS": "2",
    "SCAN_EVENT_DIR_INTERVAL_SECONDS": "15",
}
"""Ray's environment, unless the owner sets these. Its own periods are from a tenth of a second."""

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
