"""The owner's words to the seats: remarks, answers to their questions, and direct questions."""

from moot.deliberation import acting, events
from moot.deliberation.change import Change
from moot.deliberation.flow import is_editor_to_come, unless_reopened
from moot.deliberation.thread import Thread
from moot.deliberation.work import IN_A_ROUND, Turn
from moot.text.words import counted

MAX_OPEN_QUESTIONS = 50


def take_remark(change: Change, text: str) -> None:
    thread, waiting = change.thread, _awaiting_an_answer(change.thread)
    if not (waiting or is_editor_to_come(thread)):
        change.reply(
            "The conclusion is written or under way, so this changes nothing (0 seats reached). "
            "To reopen the thread, type `/onemoreround` and what to look into."
        )
        return
    _keep_remark(change, text, waiting)
    if thread.state in ("held", "concluding"):
        reply = "Kept for the editor. No round is open, so it reached 0 seats."
    elif reached := _seats_still_to_speak(thread):
        seats = counted(len(reached), "seat")
        reply = f"This reaches {seats} ({', '.join(reached)}) and the editor."
    else:
        reply = "This reaches 0 seats, and is kept for the editor."
    if waiting:
        reply += f" It answers {' and '.join(turn.seat for turn in waiting)}."
    elif any(action.status == "asking" for action in thread.evidence.actions):
        reply += " It allows no search: type `/allow` or `/refuse`."
    change.reply(reply)


def _awaiting_an_answer(thread: Thread) -> list[Turn]:
    return [turn for turn in thread.turns if acting.question_of(thread, turn)]


def _keep_remark(change: Change, text: str, answered: list[Turn]) -> None:
    """An answer is kept with its question, without which "Yes" would mean nothing."""
    thread = change.thread
    questions = (acting.question_of(thread, turn) for turn in answered)
    asked = " and ".join(f"“{action.input['question']}”" for action in questions if action)
    if any(entry.is_private for turn in answered for entry in turn.entries):
        # The question may quote a note, and the answer add to it.
        thread.discussion.private_remarks += (len(thread.discussion.remarks),)
    thread.discussion.remarks += (f"{text} (in answer to {asked})" if answered else text,)
    for turn in answered:
        acting.take_owner_answer(change, turn, text)


def _seats_still_to_speak(thread: Thread) -> list[str]:
    speaking = [turn for turn in thread.turns if turn.task in (*IN_A_ROUND, "answer")]
    names = {turn.seat for turn in speaking if thread.will_hear(turn)}
    if has_a_round_to_come := thread.discussion.round < thread.discussion.rounds:
        names |= {seat.name for seat in thread.bench.researchers}
    if not thread.bench.is_solo and (has_a_round_to_come or not thread.discussion.critic_called):
        names.add(thread.bench.critic.name)
    return [seat.name for seat in thread.bench.seats if seat.name in names]


def ask_seats(change: Change, event: events.SeatsAsked) -> None:
    thread = change.thread
    if sum(turn.task == "answer" for turn in thread.turns) >= MAX_OPEN_QUESTIONS:
        change.reply(f"{MAX_OPEN_QUESTIONS} questions are waiting already. Ask again later.")
        return
    answered = [turn for turn in _awaiting_an_answer(thread) if turn.seat in event.seats]
    if answered:
        _keep_remark(change, event.question, answered)
    asked = [seat for seat in event.seats if all(turn.seat != seat for turn in answered)]
    for seat in asked:
        change.put(change.add_turn(seat, "answer").but(asked=event.question))
    reply = [f"{turn.seat} was waiting for you, and takes this as the answer." for turn in answered]
    if asked:
        when = "once the sources are in" if thread.state == "grounding" else "next"
        reply.append(f"{' and '.join(asked)} will answer {when}.{unless_reopened(thread)}")
    change.reply(" ".join(reply))
