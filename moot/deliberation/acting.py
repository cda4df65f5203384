"""The actions that a seat chooses: each is committed, done, and answered before it goes on.

A seat that has seen anything private has no leave to use the web. Only the owner can give it, for
that very action.
"""

from moot.deliberation import research
from moot.deliberation.change import Change
from moot.deliberation.effects import Show
from moot.deliberation.events import Acted, ActionsChosen, LeaveGiven
from moot.deliberation.evidence import Action
from moot.deliberation.flow import duration, unless_reopened
from moot.deliberation.passages import publish, take_findings
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.evidence.records import Prose

_NO_ANSWER = "The owner cannot answer. Say what you assume, and carry on."


def take_choice(change: Change, turn: Turn, event: ActionsChosen) -> None:
    thread = change.thread
    # Choosing what to look up is no attempt at the post.
    usage = turn.usage and turn.usage.but(attempts=turn.usage.attempts - event.usage.attempts)
    turn = change.put(turn.but(entries=event.entries, is_writing=event.is_writing, usage=usage))
    is_private = thread.plan.concerns == "owner" or any(e.is_private for e in turn.entries)
    may_go_out = not is_private or thread.brief.trusts_queries
    for chosen in event.actions:
        action = chosen.but(
            seat=turn.seat, turn=turn.id, is_private=is_private, may_go_out=may_go_out
        )
        own = thread.actions_of(turn)
        same = (a for a in own if (a.name, a.arguments) == (action.name, action.arguments))
        if action.name == "write":
            action = action.but(status="done")
        elif thread.actions_left(turn) <= 0:
            action = action.but(status="done", outcome="Not done: the budget of actions is spent.")
        elif earlier := next(same, None):
            outcome = f"Not done again: it repeats {earlier.id}."
            action = action.but(status="done", outcome=outcome, handles=earlier.handles)
        elif action.name == "ask":
            action = _ask_owner(change, turn, action)
        change.add_action(action)
    _settle(change, turn)


def take_result(change: Change, action: Action, event: Acted) -> None:
    thread, turn = change.thread, change.thread.turn(action.turn)
    handles = take_findings(change, event.findings, action.seat, action.step)
    change.note(event.findings.notices, aloud=thread.state != "grounding")
    action = action.but(status="done", outcome=event.outcome, detail=event.detail, handles=handles)
    action = action.but(is_private=action.is_private or event.is_private)
    if event.is_withheld:
        is_owner_there = thread.brief.hold and not thread.work.is_owner_away
        action = action.but(status="asking" if turn and is_owner_there else "withheld")
    change.put(action)
    if turn and event.has_failed:
        # It chose to write on the strength of a result that did not come.
        turn = change.put(turn.but(is_writing=False))
    if action.status == "asking":
        change.effects.append(Show(what="leave", ids=(action.id,)))
    if turn:
        _settle(change, turn)
        return
    if not action.seat:
        research.take_first_search(change, action)
    is_for_an_open_step = action.step and thread.step(action.step).is_open
    if thread.state != "grounding" and not is_for_an_open_step:
        publish(thread, handles)
        change.effects.append(Show(what="actions", ids=(action.id,)))


def give_leave(change: Change, event: LeaveGiven) -> None:
    thread = change.thread
    held = {a.id: a for a in thread.evidence.actions if a.status in ("asking", "withheld")}
    held = {name: action for name, action in held.items() if action.name != "ask"}
    waited_on = [name for name, action in held.items() if action.status == "asking"]
    # Leave is for that very query, so a bare yes must not cover one that came in meanwhile.
    names = event.ids or (waited_on if len(waited_on) == 1 or not event.allowed else ())
    if not names or not held.keys() >= set(names):
        listed = "; ".join(f"{name}: {action.summary}" for name, action in held.items())
        change.reply(f"Name one of these. {listed}" if held else "No query is withheld.")
        return
    for action in (held[name] for name in names):
        if event.allowed:
            change.put(action.but(status="due", may_go_out=True))
        else:
            change.put(action.but(status="withheld", outcome="Withheld: the owner refused it."))
        turn = thread.turn(action.turn)
        if turn and action.status == "asking":
            _settle(change, turn)
        elif event.allowed:
            # Its seat has gone on without it, so what it finds is for all.
            change.put(thread.action(action.id).but(turn=""))
    said = f"{', '.join(names)}: {'allowed' if event.allowed else 'refused'}."
    change.reply(said + unless_reopened(thread) * event.allowed)


def question_of(thread: Thread, turn: Turn) -> Action | None:
    """The one to which it awaits the owner's answer."""
    asking = (action for action in thread.actions_of(turn) if action.status == "asking")
    return next((action for action in asking if action.name == "ask"), None)


def take_owner_answer(change: Change, turn: Turn, text: str) -> None:
    if question := question_of(change.thread, turn):
        change.put(question.but(status="done", outcome=f"The owner answered: {text}"))
        _settle(change, turn)


def stop_waiting(change: Change, turn: Turn) -> None:
    thread = change.thread
    waited = duration(thread.brief.answer_seconds)
    for action in thread.actions_of(turn):
        if action.status == "asking" and action.name == "ask":
            change.put(action.but(status="done", outcome=_NO_ANSWER))
            notice = f"{turn.seat} had no answer in {waited}, and goes on with a stated assumption."
            change.note([notice])
        elif action.status == "asking":
            change.put(action.but(status="withheld"))
            thread.work.is_owner_away = True
            notice = f"Nobody answered in {waited}, so no seat waits for leave until you write."
            change.note([notice])
    _settle(change, turn)


def _ask_owner(change: Change, turn: Turn, action: Action) -> Action:
    thread = change.thread
    if any(earlier.name == "ask" for earlier in thread.actions_of(turn)):
        return action.but(status="done", outcome="Not done: a turn may ask one question.")
    question = Prose.remark(action.input["question"])
    change.put(change.new_post(turn.but(usage=None), question, "question"))
    if thread.brief.hold:
        return action.but(status="asking")
    return action.but(status="done", outcome=_NO_ANSWER)


def _settle(change: Change, turn: Turn) -> None:
    """A turn goes on once every one of its actions has an outcome."""
    thread = change.thread
    own = thread.actions_of(turn)
    statuses = {action.status for action in own}
    if "due" in statuses:
        change.put(turn.but(status="acting"))
    elif "asking" in statuses:
        change.put(turn.but(status="waiting", waits_until=change.at + thread.brief.answer_seconds))
    else:
        change.requeue(turn)
        told = {entry.name for entry in turn.entries}
        if fresh := tuple(a.id for a in own if a.id not in told and a.name != "ask"):
            change.effects.append(Show(what="actions", ids=fresh))
