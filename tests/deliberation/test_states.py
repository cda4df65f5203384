"""Every move in the table is one that events can cause."""

import pytest

from moot.deliberation import events
from moot.deliberation.change import Change
from moot.deliberation.closing import Filing
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.review import revision
from moot.deliberation.states import CLOSED, TRANSITIONS, WHERE_IT_FAILED, WORKING
from tests.support.scripted import grading, scripted
from tests.support.table import Table

ADDITION = {"answers": [], "addition": "That is all."}
MOVES = [(state, trigger) for state, moves in TRANSITIONS.items() for trigger in moves]


def work(table):
    state = table.thread.state
    table.run(lambda thread: thread.state != state)


def fail(table):
    if table.thread.state == "held":
        table.tell(events.SeatsAsked, seats=("Editor",), question="Why?")
        table.run_to_job("review")
    job = wanted_jobs(table.thread)[0]
    table.send(events.JobFailed, key=job.key, reason="It broke.")


def approve(table):
    filing = Filing(path="/n.md", text="", revision=revision(table.thread), override="I know.")
    table.send(events.ApprovalBegan, filing=filing)
    table.send(events.Filed, commit=None)


CAUSES = {
    "reopen": lambda table: table.tell(events.RoundRequested, brief="Again."),
    "cancel": lambda table: table.tell(events.CancelRequested),
    "gate again": lambda table: table.tell(events.RetryRequested),
    "resume": lambda table: table.tell(events.RetryRequested),
    "reject": lambda table: table.send(events.Rejected, reason=""),
    "approve": approve,
    "fail": fail,
}


def table_in(state, trigger):
    is_refused = state == "blocked" or trigger in ("block", "send back")
    table = Table(
        None,
        script=scripted(grader=grading("missing" if is_refused else "answered"), reviser=ADDITION),
        rounds=1,
        hold=state == "held" or trigger == "hold",
        validate_requirements=True,
    )
    if state == "failed":
        fail(table.prepare())
    return table.run(lambda t: t.state == state and (trigger != "block" or t.closing.sent_back))


@pytest.mark.parametrize(("state", "trigger"), MOVES)
def test_every_move_can_be_made(state, trigger):
    table = table_in(state, trigger)
    made = len(table.thread.history)
    assert table.thread.state == state

    if (state, trigger) == ("held", "conclude"):
        table.tell(events.ConcludeRequested)
    else:
        CAUSES.get(trigger, work)(table)

    target = TRANSITIONS[state][trigger]
    expected = "discussing" if target == WHERE_IT_FAILED else target
    assert [entered for entered, _ in table.thread.history[made:]] == [expected]


@pytest.mark.parametrize("state", WORKING)
def test_a_failed_thread_resumes_where_it_failed(state):
    table = table_in(state, "fail")
    fail(table)
    table.tell(events.RetryRequested)
    assert table.thread.state == state
    assert table.run().thread.state in ("held", "ready")


def test_no_move_leaves_a_closed_state_or_is_made_unlisted():
    assert [state for state, moves in TRANSITIONS.items() if not moves] == list(CLOSED)
    with pytest.raises(KeyError):
        Change(Table(None).thread, at=0).fire("approve")
