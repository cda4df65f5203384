"""No change to a record, or to a part of a thread, goes round validation."""

import pytest
from pydantic import ValidationError

from moot.deliberation.plan import Step
from tests.support.table import Table

STEP = Step(id="Q1", question="How deep?")


def test_a_changed_record_is_a_copy_with_values_of_its_own_types():
    changed = STEP.but(status="done", passages=["S1"])
    assert (changed.status, changed.passages) == ("done", ("S1",))
    assert Step(id="Q1", question="How deep?") == STEP


@pytest.mark.parametrize(
    "changes", [{"status": "finished"}, {"staus": "done"}, {"passages": "S1"}, {"question": None}]
)
def test_a_wrong_change_to_a_record_is_refused(changes):
    with pytest.raises(ValidationError):
        STEP.but(**changes)


def test_a_record_cannot_be_assigned_to_nor_can_its_copy():
    for record in (STEP, STEP.but(status="done")):
        with pytest.raises(ValidationError):
            record.status = "skipped"


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("", "state", "finished"),
        ("plan", "concerns", "nobody"),
        ("plan", "step", ()),
        ("evidence", "passages", ("S1",)),
        ("discussion", "round", "second"),
        ("work", "turns", (STEP,)),
        ("judge", "who", "the owner"),
        ("closing", "grades", ("pass",)),
        ("review", "verdicts", None),
    ],
)
def test_a_wrong_assignment_to_a_thread_is_refused(part, field, value):
    thread = Table(None).thread
    with pytest.raises(ValidationError):
        setattr(getattr(thread, part, thread), field, value)
