"""The work that a thread wants done, read off its state.

`step` compares this before and after an event, so no rule can forget to start or stop a job.
"""

from moot.deliberation.effects import Job
from moot.deliberation.states import IN_REVIEW, WORKING
from moot.deliberation.thread import Thread, Turn

_REMINDER_SHARE = 1 / 8
"""The reminder comes this long before a hold ends: six hours of two days."""


def wanted_jobs(thread: Thread) -> list[Job]:
    if thread.state not in (*WORKING, *IN_REVIEW):
        return []
    if not thread.grounded:
        return [Job(thread=thread.id, kind="ground", serial=thread.serial)]
    jobs = [job_for(thread, turn) for turn in thread.turns if _may_go_ahead(thread, turn)]
    jobs += [
        Job(thread=thread.id, kind="search", subject=step.id)
        for step in thread.plan
        if step.status == "searching"
    ]
    if thread.unread_sources:
        place = thread.brief.sources.index(thread.unread_sources[0])
        jobs.append(Job(thread=thread.id, kind="source", serial=place))
    jobs += [
        Job(thread=thread.id, kind="review", subject=post.id)
        for post in thread.posts
        if not post.checked
    ]
    jobs += [
        Job(thread=thread.id, kind="review", subject=section.id)
        for section in thread.outline
        if section.awaits_check
    ]
    if thread.state == "concluding" and thread.conflicts is None and not jobs:
        jobs.append(Job(thread=thread.id, kind="compare", serial=thread.posts_made))
    if thread.state == "gating" and thread.inspection is None:
        jobs.append(Job(thread=thread.id, kind="inspect", serial=thread.serial))
    if (due := hold_alarm(thread)) is not None:
        jobs.append(Job(thread=thread.id, kind="timer", due=due))
    return jobs


def _may_go_ahead(thread: Thread, turn: Turn) -> bool:
    """A turn that has not begun waits for research under way, whose passages it should see."""
    if turn.purpose in ("plan", "read", "mend", "grade") or turn.status in ("running", "waiting"):
        return True
    if thread.state == "grounding" or thread.is_researching:
        return False
    # One seat is prepared for at a time, so that each gets passages that the others did not.
    preparing = [t for t in thread.turns if t.status == "looking" and not t.lookups]
    return turn not in preparing or turn == min(preparing, key=lambda t: t.purpose != "answer")


def job_for(thread: Thread, turn: Turn) -> Job:
    if turn.status == "waiting":
        return Job(thread=thread.id, kind="timer", subject=turn.id, due=turn.waits_until)
    if turn.status == "looking":
        return Job(thread=thread.id, kind="lookup", subject=turn.id, serial=turn.run)
    return Job(thread=thread.id, kind="turn", subject=turn.id, serial=turn.run)


def reminder_lead(thread: Thread) -> float:
    return thread.brief.hold_seconds * _REMINDER_SHARE


def hold_alarm(thread: Thread) -> float | None:
    """When the reminder is due, or after it the release."""
    hold = thread.hold
    if thread.state != "held" or hold is None or hold.quiet_since is None:
        return None
    if hold.reminded_at is None:
        return hold.quiet_since + thread.brief.hold_seconds - reminder_lead(thread)
    # Counted from the reminder, so that downtime or a clock jump never skips the warning.
    return hold.reminded_at + reminder_lead(thread)
