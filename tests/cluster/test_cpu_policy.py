"""What keeps an idle Ray from interrupting a model."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from moot.cluster.cpu_policy import QUIET_TIMERS
from moot.cluster.startup import ray_environment
from moot.config.ray_config import RayConfig
from moot.paths import Places

# In a process of its own, since a scheduling policy outlives the test.
SCRIPT = """
import os
from moot.cluster.cpu_policy import wait_for_the_processor

os.sched_setscheduler(0, os.{policy}, os.sched_param(0))
before = os.nice(1)
wait_for_the_processor()
if os.fork() == 0:
    print(os.sched_getscheduler(0), os.nice(0) - before)
else:
    os.wait()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has these policies.")
@pytest.mark.parametrize(
    ("policy", "expected"), [("SCHED_OTHER", "SCHED_BATCH"), ("SCHED_IDLE", "SCHED_IDLE")]
)
def test_children_wait_their_turn_and_what_the_owner_chose_stays(policy, expected):
    said = subprocess.check_output([sys.executable, "-c", SCRIPT.format(policy=policy)], text=True)
    assert said.split() == [str(getattr(os, expected)), "0"]


def test_the_installed_ray_knows_every_timer():
    """It would ignore a name that is misspelt, or that an upgrade took away."""
    ray = Path(find_spec("ray").origin).parent
    files = [ray / "core/src/ray/raylet/raylet", *(ray / "dashboard").rglob("*.py")]
    known = b"".join(file.read_bytes() for file in files)
    assert [name for name in QUIET_TIMERS if name.encode() not in known] == []


def test_a_timer_that_the_owner_set_stays(monkeypatch):
    chosen = {"RAY_memory_monitor_refresh_ms": "250"}
    monkeypatch.setenv(*next(iter(chosen.items())))
    environment = ray_environment(Places.from_environment(), RayConfig())
    assert {name: environment[name] for name in QUIET_TIMERS} == QUIET_TIMERS | chosen
