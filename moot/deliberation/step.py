"""The pure core: `step(thread, event) -> (thread, effects)`."""

from moot.deliberation import acting, events, flow, judging, research, review, revising, turns
from moot.deliberation.bench import Bench
from moot.deliberation.brief import Brief
from moot.deliberation.change import Change
from moot.deliberation.effects import Effect, Job, Show, Start, Stop
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.plan import Plan
from moot.deliberation.states import WORKING
from moot.deliberation.steering import steer
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn


def new_thread(thread_id: str, brief: Brief, bench: Bench, at: float) -> Thread:
    """It starts with the event `Opened`."""
    plan = Plan(requirements=(" ".join(brief.question.split()),))
    thread = Thread(id=thread_id, created_at=at, updated_at=at, brief=brief, bench=bench, plan=plan)
    thread.discussion.rounds = 0 if bench.is_solo else brief.rounds
    return thread


def step(thread: Thread, event: events.Event) -> tuple[Thread, list[Effect]]:
    """Never changes `thread`. Raises MootError, for approval and rejection only, to refuse."""
    before = wanted_jobs(thread) if thread.history else []
    change = Change(thread, event.at)
    match event:
        case events.JobEvent():
            job = next((job for job in before if job.key == event.key), None)
            if job is None:
                return thread, []
            _finish_job(change, job, event)
        case events.OwnerEvent():
            steer(change, event)
        case events.Opened() if not thread.history:
            change.thread.history = (("grounding", event.at),)
            change.note(thread.opening_notices, aloud=False)
            change.effects.append(Show(what="opening"))
        case events.Delivered():
            hold = thread.discussion.hold
            if hold and str(hold.number) == event.receipt and hold.quiet_since is None:
                change.thread.discussion.hold = hold.but(quiet_since=event.at)
        case events.ClockJumped():
            flow.follow_clock(change, event.seconds)
        case events.ApprovalBegan():
            review.begin_approval(change, event)
        case events.ApprovalAbandoned() if thread.state != "filed":
            change.thread.review.filing = None
        case events.Filed():
            review.finish_approval(change, event)
        case events.Rejected():
            review.reject(change, event)
    flow.advance(change)
    change.thread.updated_at = event.at
    after = wanted_jobs(change.thread)
    return change.thread, [
        *(Stop(job=job) for job in before if job not in after),
        *change.effects,
        *(Start(job=job) for job in after if job not in before),
    ]


def _finish_job(change: Change, job: Job, event: events.JobEvent) -> None:
    thread = change.thread
    turn = thread.turn(job.subject)
    match event:
        case events.Surveyed():
            research.take_survey(change, event)
        case events.SourceRead():
            research.take_source(change, event.findings)
        case events.Acted():
            acting.take_result(change, thread.action(job.subject), event)
        case events.TurnStarted() if turn:
            change.put(turn.but(status="running"))
        case events.Replied() if turn:
            change.note(event.notices)
            usage = turn.usage.plus(event.usage) if turn.usage else event.usage
            _take_reply(change, change.put(turn.but(usage=usage, crashes=0)), event)
        case events.TurnCrashed() if turn:
            turns.take_crash(change, turn, event.reason)
        case events.TimerFired() if turn:
            acting.stop_waiting(change, turn)
        case events.TimerFired():
            flow.ring_hold_alarm(change)
        case events.Appointed():
            judging.take_appointment(change, event)
        case events.Reviewed():
            judging.take_review(change, thread.post(job.subject), event)
        case events.Inspected():
            thread.closing.inspection = event.inspection
        case events.JobFailed():
            _take_failure(change, job, event)


def _take_reply(change: Change, turn: Turn, event: events.Replied) -> None:
    """What each task's event does to the thread."""
    match event:
        case events.Unreadable():
            turns.give_up(change, turn, f"its reply could not be read ({event.reason})")
        case events.Planned():
            research.take_plan(change, turn, event)
        case events.StepRead():
            research.take_answer(change, turn, event)
        case events.ActionsChosen():
            acting.take_choice(change, turn, event)
        case events.Drafted():
            turns.take_draft(change, turn, event)
        case events.Compared():
            change.drop_turn(turn)
            change.thread.discussion.comparison = event.comparison
        case events.Tried():
            change.drop_turn(turn)
            change.thread.judge.answers |= event.answers
        case events.Judged():
            judging.take_rulings(change, turn, event.sentences)
        case events.Graded():
            change.drop_turn(turn)
            change.thread.closing.grades = event.grades
        case events.Revised():
            revising.take_revision(change, turn, event)


def _take_failure(change: Change, job: Job, event: events.JobFailed) -> None:
    thread, reason = change.thread, event.reason
    turn, is_working = thread.turn(job.subject), thread.state in WORKING
    if job.kind == "act":
        findings = events.Findings(notices=(reason,))
        failed = events.Acted(
            at=event.at, key=job.key, outcome=reason, findings=findings, has_failed=True
        )
        acting.take_result(change, thread.action(job.subject), failed)
    elif job.kind == "source":
        research.take_source(change, events.Findings(notices=(reason,)))
    elif turn and (turn.task in ("answer", "read") or not is_working):
        turns.give_up(change, turn, reason.rstrip("."))
    elif is_working:
        change.fail(reason)
    else:
        # Only the check of a late direct answer gets here, and the draft must not suffer.
        change.note([f"An answer could not be checked. {reason}"])
        for post in thread.posts:
            if post.id == job.subject or (job.kind == "appoint" and post.stage == "written"):
                change.put(post.but(stage="checked"))
        if job.kind == "appoint":
            thread.judge.who = "undecided"
