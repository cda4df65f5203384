import pytest

from tests.system import faults


@pytest.mark.slow
def test_nothing_is_lost_or_doubled_by_one_fault_of_each_kind(tmp_path):
    plan = ["seat", "model", "zulip", "supervisor", "connection", "everything"]
    harness = faults.run(tmp_path, plan, seed=7)
    assert sorted(harness.faults.elements()) == sorted(plan)
    assert len(harness.threads) >= faults.OWNERS_AT_ONCE
