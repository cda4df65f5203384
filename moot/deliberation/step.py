"""The pure core: `step(thread, event) -> (thread, effects)`."""

from moot.deliberation import events, flow, lookups, mending, outline, research, review, turns
from moot.deliberation.bench import Bench
from moot.deliberation.change import Change
from moot.deliberation.effects import Effect, Job, Show, Start, Stop
from moot.deliberation.jobs import wanted_jobs
from moot.deliberation.states import WORKING
from moot.deliberation.steering import steer
from moot.deliberation.thread import Brief, Post, Thread


def new_thread(thread_id: str, brief: Brief, bench: Bench, at: float) -> Thread:
    """It starts with the event `Opened`."""
    return Thread(
        id=thread_id,
        created_at=at,
        updated_at=at,
        brief=brief,
        bench=bench,
        requirements=(" ".join(brief.question.split()),),
        rounds=0 if bench.is_solo else brief.rounds,
    )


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
            change.thread.history.append(("grounding", event.at))
            change.note(thread.opening_notices, aloud=False)
            change.effects.append(Show(what="opening"))
        case events.Delivered():
            hold = thread.hold
            if hold and str(hold.number) == event.receipt and hold.quiet_since is None:
                change.thread.hold = hold.but(quiet_since=event.at)
        case events.ClockJumped():
            flow.follow_clock(change, event.seconds)
        case events.ApprovalBegan():
            review.begin_approval(change, event)
        case events.ApprovalAbandoned() if thread.state != "filed":
            change.thread.filing = None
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
    turn = next((turn for turn in thread.turns if turn.id == job.subject), None)
    match event:
        case events.Grounded():
            research.take_grounds(change, event)
        case events.Searched():
            research.take_search(change, thread.sub_question(job.subject), event.findings)
        case events.SourceRead():
            research.take_source(change, event.findings, dict(event.by_step))
        case events.TurnStarted() if turn:
            change.update_turn(turn, status="running")
        case events.Drafted() if turn:
            turns.take_draft(change, turn, event.draft)
        case events.TurnCrashed() if turn:
            turns.take_crash(change, turn, event.reason)
        case events.LookedUp() if turn:
            lookups.take_lookups(change, turn, event.findings)
        case events.TimerFired() if turn:
            turns.stop_waiting(change, turn)
        case events.TimerFired():
            flow.ring_hold_alarm(change)
        case events.Reviewed():
            change.note(event.notices)
            if isinstance(post := thread.written(job.subject), Post):
                mending.take_review(change, post, event)
            else:
                outline.take_review(change, job.subject, event.sentences)
        case events.Compared():
            change.note(event.notices)
            thread.conflicts, thread.disputes = list(event.conflicts), list(event.disputes)
            change.effects.append(Show(what="comparison"))
        case events.Inspected():
            thread.inspection = event.inspection
        case events.JobFailed() if job.kind == "search":
            research.skip(change, thread.sub_question(job.subject), event.reason)
        case events.JobFailed() if job.kind == "source":
            unread = events.Findings(notices=(event.reason,))
            research.take_source(change, unread, {})
        case events.JobFailed() if turn and job.kind == "lookup":
            failed = events.Findings(notices=(event.reason,))
            lookups.take_lookups(change, turn, [failed] * len(turn.owed_lookups))
        case events.JobFailed() if turn and turn.purpose in ("answer", "read", "mend"):
            turns.give_up(change, turn, event.reason.rstrip("."))
        case events.JobFailed() if thread.state in WORKING:
            change.fail(event.reason)
        case events.JobFailed():
            # Only the check of a late direct answer gets here, and the draft must not suffer.
            change.note([f"An answer could not be checked. {event.reason}"])
            change.update_post(thread.post(job.subject), checked=True)
