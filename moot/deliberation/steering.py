"""What the owner's messages do. Each gets exactly one reply."""

from moot.deliberation import acting, events, interventions, remarks, replanning
from moot.deliberation.change import Change
from moot.deliberation.states import CLOSED
from moot.deliberation.verdicts import decide, number_claims


def steer(change: Change, event: events.OwnerEvent) -> None:
    thread = change.thread
    thread.work.is_owner_away = False
    if (hold := thread.discussion.hold) and hold.quiet_since is not None:
        thread.discussion.hold = hold.but(quiet_since=change.at, reminded_at=None)
    match event:
        case _ if type(event) is events.OwnerEvent:
            pass
        case events.ClaimsRequested():
            number_claims(change, event.rebuild)
        case _ if thread.review.filing and thread.state != "filed":
            change.reply(f"This draft is being filed. To finish: `moot approve {thread.id}`.")
        case events.Decided():
            decide(change, event)
        case _ if thread.state in CLOSED:
            change.reply(
                f"This thread is {thread.state}, so that changes nothing (0 seats reached). "
                "Open a new one with `/research title :: question`."
            )
        case events.RetryRequested():
            interventions.retry(change)
        case events.ResumeRequested():
            interventions.resume(change)
        case events.CancelRequested(seat=None):
            change.close("cancel", "You cancelled it.")
            change.reply("Cancelled. What was written stays in the run directory.")
        case _ if thread.state == "failed":
            change.reply("This thread failed, so that changes nothing. Type `/retry` first.")
        case events.CancelRequested(seat=str(seat)):
            interventions.cancel_seat(change, seat)
        case events.Remarked():
            remarks.take_remark(change, event.text)
        case events.SeatsAsked():
            remarks.ask_seats(change, event)
        case events.LeaveGiven():
            acting.give_leave(change, event)
        case events.RoundRequested():
            interventions.one_more_round(change, event.brief)
        case events.SourceAdded():
            replanning.add_source(change, event.source)
        case events.StepAdded():
            replanning.add_step(change, event.question)
        case events.StepsDropped():
            replanning.drop_steps(change, event.ids)
        case events.ContextSwitched():
            thread.brief = thread.brief.but(context=event.on)
            change.reply(f"The machine block is {'on' if event.on else 'off'} for later turns.")
        case events.ConcludeRequested():
            interventions.conclude(change)
