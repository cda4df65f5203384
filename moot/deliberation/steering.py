"""What the owner's messages do. Each gets exactly one reply."""

from moot.deliberation import events, preparation, replanning
from moot.deliberation.change import Change
from moot.deliberation.flow import begin_conclusion, begin_gate, begin_round, editor_is_busy, reopen
from moot.deliberation.states import CLOSED, IN_REVIEW, allows
from moot.deliberation.thread import Turn
from moot.deliberation.turns import give_up
from moot.deliberation.verdicts import decide, number_claims
from moot.text.words import counted

MAX_OPEN_QUESTIONS = 50


def steer(change: Change, event: events.OwnerEvent) -> None:
    thread = change.thread
    if thread.hold and thread.hold.quiet_since is not None:
        thread.hold = thread.hold.but(quiet_since=change.at, reminded_at=None)
    match event:
        case _ if type(event) is events.OwnerEvent:
            pass
        case events.ClaimsRequested():
            number_claims(change, event.rebuild)
        case _ if thread.filing and thread.state != "filed":
            change.reply(f"This draft is being filed. To finish: `moot approve {thread.id}`.")
        case events.Decided():
            decide(change, event)
        case _ if thread.state in CLOSED:
            change.reply(
                f"This thread is {thread.state}, so that changes nothing (0 seats reached). "
                "Open a new one with `/research title :: question`."
            )
        case events.RetryRequested():
            _retry(change)
        case events.CancelRequested(seat=None):
            change.fire("cancel", "You cancelled it.")
            thread.turns = []
            change.reply("Cancelled. What was written stays in the run directory.")
        case _ if thread.state == "failed":
            change.reply("This thread failed, so that changes nothing. Type `/retry` first.")
        case events.CancelRequested(seat=str(seat)):
            _cancel_seat(change, seat)
        case events.Remarked():
            _remark(change, event.text)
        case events.SeatsAsked():
            _ask_seats(change, event)
        case events.RoundRequested():
            _one_more_round(change, event.brief)
        case events.SourceAdded():
            replanning.add_source(change, event.source)
        case events.StepAdded():
            replanning.add_step(change, event.question)
        case events.StepsDropped():
            replanning.drop_steps(change, event.ids)
        case events.ContextSwitched():
            thread.context = event.on
            thread.brief = thread.brief.but(context=event.on)
            change.reply(f"The machine block is {'on' if event.on else 'off'} for later turns.")
        case events.ConcludeRequested():
            _conclude(change)


def _remark(change: Change, text: str) -> None:
    thread = change.thread
    editor_to_come = thread.state != "concluding" or (
        thread.conclusion is None
        and not thread.outline
        and not any(t.purpose == "conclude" and t.status == "running" for t in thread.turns)
    )
    if thread.state in (*IN_REVIEW, "gating") or not editor_to_come:
        change.reply(
            "The conclusion is written or under way, so this changes nothing (0 seats reached). "
            "To reopen the thread, type `/onemoreround` and what to look into."
        )
        return
    waiting = [turn for turn in thread.turns if turn.status == "waiting"]
    _keep_remark(change, text, waiting)
    if thread.state in ("held", "concluding"):
        change.reply("Kept for the editor. No round is open, so it reached 0 seats.")
        return
    reached = _seats_still_to_speak(change)
    reply = f"This reaches {counted(len(reached), 'seat')}"
    reply += (
        f" ({', '.join(reached)}) and the editor." if reached else ", and is kept for the editor."
    )
    if waiting:
        reply += f" It answers {' and '.join(turn.seat for turn in waiting)}."
    change.reply(reply)


def _keep_remark(change: Change, text: str, answered: list[Turn]) -> None:
    """An answer is kept with its question, without which "Yes" would mean nothing."""
    asked = " and ".join(f"“{turn.question}”" for turn in answered)
    change.thread.remarks.append(f"{text} (in answer to {asked})" if answered else text)
    for turn in answered:
        change.requeue(turn, reply=text)


def _seats_still_to_speak(change: Change) -> list[str]:
    thread = change.thread
    speaking = [turn for turn in thread.turns if turn.purpose in ("round", "answer")]
    names = {turn.seat for turn in speaking if turn.status != "running"}
    if thread.round < thread.rounds:
        names |= {seat.name for seat in thread.bench.researchers}
    if not thread.bench.is_solo and (thread.round < thread.rounds or not thread.critic_called):
        names.add(thread.bench.critic.name)
    return [seat.name for seat in thread.bench.seats if seat.name in names]


def _ask_seats(change: Change, event: events.SeatsAsked) -> None:
    thread = change.thread
    if sum(turn.purpose == "answer" for turn in thread.turns) >= MAX_OPEN_QUESTIONS:
        change.reply(f"{MAX_OPEN_QUESTIONS} questions are waiting already. Ask again later.")
        return
    answered = [t for t in thread.turns if t.status == "waiting" and t.seat in event.seats]
    if answered:
        _keep_remark(change, event.question, answered)
    asked = [seat for seat in event.seats if all(turn.seat != seat for turn in answered)]
    for seat in asked:
        change.add_turn(
            seat, "answer", asked=event.question, preparation=preparation.for_answer(event.question)
        )
    reply = [f"{turn.seat} was waiting for you, and takes this as the answer." for turn in answered]
    if asked:
        when = "once the sources are in" if thread.state == "grounding" else "next"
        reply.append(f"{' and '.join(asked)} will answer {when}.")
    if asked and (thread.conclusion or editor_is_busy(thread)):
        reply.append("The conclusion stays as it is unless you ask for `/onemoreround`.")
    change.reply(" ".join(reply))


def _one_more_round(change: Change, brief: str) -> None:
    thread = change.thread
    thread.rounds += 1
    thread.round_briefs[thread.rounds] = brief
    if not allows(thread.state, "reopen"):
        change.reply(f"Queued as round {thread.rounds}.")
        return
    reopened = "" if thread.state == "held" else "The thread is open again. "
    reopen(change)
    begin_round(change)
    change.reply(f"{reopened}Round {thread.round} starts now.")


def _conclude(change: Change) -> None:
    thread = change.thread
    if not (allows(thread.state, "conclude") or thread.state == "grounding"):
        change.reply("The conclusion is already written or under way. `/status` says which.")
        return
    if thread.bench.is_solo and thread.state == "grounding":
        change.reply("The research is still under way, so there is nothing to conclude from.")
        return
    if not (thread.research or thread.bench.is_solo):
        change.reply("No researcher has posted yet, so there is nothing to conclude from.")
        return
    if not (thread.critic_called or thread.bench.is_solo):
        thread.critic_called = True
        change.add_turn(thread.bench.critic.name, "round")
    unspoken = [turn for turn in thread.turns if turn.purpose == "round"]
    for turn in unspoken:
        change.report_missing(turn, "the owner concluded early")
    dropped = [f"{turn.seat} in round {turn.round}" for turn in unspoken]
    for number in range(thread.round + 1, thread.rounds + 1):
        dropped.append(f"all of round {number}")
        change.note([f"Round {number} was not held: the owner concluded early."], aloud=False)
        thread.round_briefs.pop(number, None)
    thread.rounds = thread.round
    begin_conclusion(change)
    change.reply("The editor concludes now." + (f" Dropped: {', '.join(dropped)}." * bool(dropped)))


def _cancel_seat(change: Change, seat: str) -> None:
    turns = [turn for turn in change.thread.turns if turn.seat == seat]
    if not turns:
        change.reply(f"{seat} has no turn running or queued. `/cancel` alone stops the thread.")
        return
    change.reply(f"{seat}'s turn is stopped.")
    give_up(change, max(turns, key=lambda turn: turn.status == "running"), "the owner stopped it")


def _retry(change: Change) -> None:
    thread = change.thread
    if allows(thread.state, "gate again"):
        begin_gate(change, "gate again")
        change.reply("The gate runs again.")
    elif allows(thread.state, "resume"):
        change.fire("resume")
        if not thread.research:
            _requeue_missing(change)
        change.reply("Carrying on from where it failed.")
    elif not thread.missing:
        change.reply(
            "No turn is missing and the gate has not failed, so there is nothing to retry."
        )
    else:
        if allows(thread.state, "reopen") and any(not post.asked for post in thread.missing):
            reopen(change)
        change.reply(f"Rerunning {_requeue_missing(change)}.")


def _requeue_missing(change: Change) -> str:
    thread, missing = change.thread, change.thread.missing
    thread.posts = [post for post in thread.posts if post.kind != "missing"]
    for post in missing:
        if post.role == "critic" and post.round == thread.round and not post.asked:
            # It is called again once the researchers' posts are there for it to see.
            thread.critic_called = False
            continue
        change.add_turn(
            post.seat, "answer" if post.asked else "round", round=post.round, asked=post.asked
        )
    return ", ".join(f"{post.seat} in round {post.round}" for post in missing)
