"""The owner's words to the seats: remarks, answers to their questions, and direct questions."""

from moot.deliberation import events, preparation
from moot.deliberation.change import Change
from moot.deliberation.flow import unless_reopened
from moot.deliberation.states import IN_REVIEW
from moot.deliberation.thread import Turn
from moot.text.words import counted

MAX_OPEN_QUESTIONS = 50


def take_remark(change: Change, text: str) -> None:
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


def ask_seats(change: Change, event: events.SeatsAsked) -> None:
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
        reply.append(f"{' and '.join(asked)} will answer {when}.{unless_reopened(thread)}")
    change.reply(" ".join(reply))
