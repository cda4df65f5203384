"""The owner's changes to the plan and to the sources of an open thread."""

from moot.deliberation import research
from moot.deliberation.change import Change
from moot.deliberation.flow import unless_reopened

MAX_SOURCES = 50
MAX_STEPS = 60


def add_source(change: Change, source: str) -> None:
    thread = change.thread
    is_read = (
        source in (known.locator for known in thread.sources) or not thread.evidence.is_surveyed
    )
    if source in thread.evidence.unread_sources or (is_read and source in thread.brief.sources):
        change.reply("That is a source of this thread already.")
        return
    if len(thread.brief.sources) >= MAX_SOURCES:
        change.reply(f"This thread has {MAX_SOURCES} sources, which is the limit.")
        return
    thread.brief = thread.brief.but(sources=tuple(dict.fromkeys([*thread.brief.sources, source])))
    thread.evidence.unread_sources += (source,)
    change.reply(f"It is being read.{unless_reopened(thread)}")


def add_step(change: Change, question: str) -> None:
    thread = change.thread
    if not thread.plan.steps:
        change.reply("The plan is still being made. Add to it once it is shown.")
    elif len(thread.plan.steps) >= MAX_STEPS:
        change.reply(f"The plan has {MAX_STEPS} sub-questions, which is the limit.")
    else:
        step = research.add_step(change, question)
        change.reply(f"Added as {step.id}. It is researched next.{unless_reopened(thread)}")


def drop_steps(change: Change, ids: tuple[str, ...]) -> None:
    thread = change.thread
    if unknown := [name for name in ids if all(step.id != name for step in thread.steps)]:
        change.reply(f"The plan has no {unknown[0]}. `/plan` lists it. Nothing was dropped.")
        return
    dropped = list(ids)
    for step in thread.steps:
        if step.id not in dropped and step.is_open and set(step.after) & set(dropped):
            dropped.append(step.id)
        if step.id in dropped:
            change.put(step.but(status="dropped"))
    for turn in thread.turns:
        if turn.task == "read" and turn.subject in dropped:
            change.drop_turn(turn)
    for action in thread.evidence.actions:
        if action.status == "due" and action.step in dropped:
            change.put(action.but(status="done", outcome="Not done: the owner dropped its step."))
    reply = f"Dropped {', '.join(ids)}"
    if waiting := dropped[len(ids) :]:
        reply += f", and with that {', '.join(waiting)}, which waited for an answer"
    change.reply(f"{reply}.{unless_reopened(thread)}")
