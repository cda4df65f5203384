"""The work that a thread wants done, read off its state.

`step` compares this before and after an event, so no rule can forget to start or stop a job.
"""

from moot.deliberation.effects import Job
from moot.deliberation.states import IN_REVIEW, WORKING
from moot.deliberation.thread import Thread
from moot.deliberation.work import Task, Turn

_REMINDER_SHARE = 1 / 8
"""The reminder comes this long before a hold ends: six hours of two days."""
_NEED_NO_RESEARCH: tuple[Task, ...] = ("plan", "read", "trial", "judge", "grade")


def wanted_jobs(thread: Thread) -> list[Job]:
    if thread.state not in (*WORKING, *IN_REVIEW):
        return []
    evidence = thread.evidence
    if not evidence.is_surveyed:
        return [Job(thread=thread.id, kind="survey", serial=thread.serial)]
    jobs = [job_for(thread, turn) for turn in thread.turns if _may_go_ahead(thread, turn)]
    # One at a time, so that passages are numbered in the order in which they were asked for.
    if due := next((action for action in evidence.actions if action.status == "due"), None):
        jobs.append(Job(thread=thread.id, kind="act", subject=due.id, serial=int(due.may_go_out)))
    if evidence.unread_sources:
        place = thread.brief.sources.index(evidence.unread_sources[0])
        jobs.append(Job(thread=thread.id, kind="source", serial=place))
    if _needs_a_judge(thread):
        jobs.append(Job(thread=thread.id, kind="appoint", subject=thread.judge.who))
    jobs += [
        Job(thread=thread.id, kind="review", subject=post.id)
        for post in thread.posts
        if post.stage == "judged"
    ]
    if thread.state == "gating" and thread.closing.inspection is None:
        jobs.append(Job(thread=thread.id, kind="inspect", serial=thread.serial))
    if (alarm := hold_alarm(thread)) is not None:
        jobs.append(Job(thread=thread.id, kind="timer", due=alarm))
    return jobs


def _may_go_ahead(thread: Thread, turn: Turn) -> bool:
    """A turn that has not begun waits for research under way, whose passages it should see."""
    if turn.task in _NEED_NO_RESEARCH or turn.status in ("running", "waiting"):
        return True
    return turn.status == "queued" and thread.state != "grounding" and not thread.is_researching


def _needs_a_judge(thread: Thread) -> bool:
    if thread.judge.who == "on trial":
        return all(turn.task != "trial" for turn in thread.turns)
    return thread.judge.who == "undecided" and any(p.stage == "written" for p in thread.posts)


def job_for(thread: Thread, turn: Turn) -> Job:
    if turn.status == "waiting":
        return Job(thread=thread.id, kind="timer", subject=turn.id, due=turn.waits_until)
    return Job(thread=thread.id, kind="turn", subject=turn.id, serial=turn.run)


def reminder_lead(thread: Thread) -> float:
    return thread.brief.hold_seconds * _REMINDER_SHARE


def hold_alarm(thread: Thread) -> float | None:
    """When the reminder is due, or after it the release."""
    hold = thread.discussion.hold
    if thread.state != "held" or hold is None or hold.quiet_since is None:
        return None
    if hold.reminded_at is None:
        return hold.quiet_since + thread.brief.hold_seconds - reminder_lead(thread)
    # Counted from the reminder, so that downtime or a clock jump never skips the warning.
    return hold.reminded_at + reminder_lead(thread)
