"""Each case runs in a process of its own, since a scheduling policy outlives the test."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has these policies.")

SCRIPT = """
import os
from moot.actors.patience import wait_for_the_processor

os.sched_setscheduler(0, os.{policy}, os.sched_param(0))
before = os.nice(1)
wait_for_the_processor()
if os.fork() == 0:
    print(os.sched_getscheduler(0), os.nice(0) - before)
else:
    os.wait()
"""


@pytest.mark.parametrize(
    ("policy", "expected"), [("SCHED_OTHER", "SCHED_BATCH"), ("SCHED_IDLE", "SCHED_IDLE")]
)
def test_children_wait_their_turn_and_what_the_owner_chose_stays(policy, expected):
    said = subprocess.check_output([sys.executable, "-c", SCRIPT.format(policy=policy)], text=True)
    assert said.split() == [str(getattr(os, expected)), "0"]
