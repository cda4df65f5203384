"""What a failed thread says, and what a resume redoes."""

import pytest

from moot.deliberation import events
from moot.deliberation.interventions import lost_turns
from tests.support.table import RESEARCHERS, Table

RESUMES = [events.ResumeRequested, events.RetryRequested]


def lose(table, seat, reason="The server answered 500: No memory"):
    for _ in range(3):
        table.prepare().send(events.TurnCrashed, key=table.key(seat), reason=reason)


def fail_at(table, seat):
    table.run_to(seat)
    table.send(events.JobFailed, key=table.key(seat), reason="The server is gone.")
    assert table.thread.state == "failed"


def test_a_thread_with_no_researcher_post_names_each_cause_once():
    table = Table()
    for seat in RESEARCHERS[:3]:
        lose(table, seat)
    lose(table, RESEARCHERS[3], "its node was lost")
    reason = table.thread.reason
    assert f"{', '.join(RESEARCHERS[:3])}: The server answered 500: No memory" in reason
    assert f"{RESEARCHERS[3]}: its node was lost" in reason


@pytest.mark.parametrize("resume", RESUMES)
@pytest.mark.parametrize("seat", ["Skeptic", "Editor"])
def test_a_failed_thread_gets_its_lost_turns_back_before_it_concludes(resume, seat):
    table = Table(rounds=1)
    lose(table, "Analyst")
    fail_at(table, seat)
    assert "Rerunning Analyst in round 1" in table.tell(resume)
    thread = table.run().thread
    assert (thread.state, thread.missing, len(thread.posts)) == ("ready", [], 6)
    (redone,) = [post for post in thread.research if post.seat == "Analyst"]
    readers = [post for post in thread.posts if redone.id in post.saw]
    assert redone.saw == () and readers[0].seat == seat


def test_an_interrupted_thread_gets_them_back_but_not_a_turn_that_the_owner_stopped():
    table = Table()
    lose(table, "Analyst")
    table.tell(events.CancelRequested, seat="Explorer")
    table.run_to("Analyst", 2).tell(events.ResumeRequested)
    assert [post.seat for post in table.run().thread.missing] == ["Explorer"]


def test_a_thread_whose_researchers_were_all_stopped_runs_them_again():
    table = Table()
    for seat in RESEARCHERS:
        table.tell(events.CancelRequested, seat=seat)
    table.tell(events.ResumeRequested)
    assert table.run().thread.state == "ready"


def test_a_resume_never_sets_a_written_conclusion_aside():
    table = Table(rounds=1)
    lose(table, "Analyst")
    table.run_to_turn("grade")
    conclusion = table.thread.closing.conclusion_id
    table.send(events.JobFailed, key=table.key("Skeptic"), reason="The server is gone.")
    table.tell(events.ResumeRequested)
    thread = table.run().thread
    assert (thread.state, thread.closing.conclusion_id, lost_turns(thread)) == (
        "ready",
        conclusion,
        [],
    )
    assert "Analyst in round 1" in table.tell(events.RetryRequested)
