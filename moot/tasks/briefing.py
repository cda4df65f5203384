"""Bringing a seat's conversation up to date. What all seats share comes first."""

from collections.abc import Sequence

from moot.deliberation.bench import Bench
from moot.deliberation.evidence import Action
from moot.deliberation.passages import machine_handles, most_useful
from moot.deliberation.plan import Step
from moot.deliberation.thread import Thread
from moot.deliberation.verdicts import relevant_lessons
from moot.evidence.markup import defuse
from moot.tasks.desk import Desk
from moot.tasks.layout import owner, parent_text, sentence_text
from moot.tasks.memory import ROLE, Memory
from moot.text.logins import without_logins
from moot.text.urls import is_url
from moot.text.words import shorten

_PUBLIC_PART = "The owner's question is partly personal, and comes later. Its public part is:"
_FOR_THE_QUESTION, _FOR_A_STEP, _AT_MOST = 1 / 4, 1 / 8, 3 / 4
"""Shares of `evidence_characters` for what the first searches found."""


def brief(desk: Desk, memory: Memory, steps: Sequence[Step], public_only: bool) -> bool:
    """`steps` are those whose passages the seat gets. Returns whether anything was held back."""
    thread, seat, parent = desk.thread, desk.seat, desk.thread.brief.parent
    hides_question = public_only and thread.plan.is_personal
    if hides_question:
        public = [f"- {defuse(step.question)}" for step in steps if not step.is_private]
        memory.tell("\n".join([_PUBLIC_PART, *public]), "public part")
    else:
        if parent:
            memory.tell(parent_text(parent), "parent", parent.is_private)
        memory.tell(owner(thread.question), "question", thread.plan.is_personal)
    if not thread.context:
        machine = {source.id for source in thread.sources if source.kind == "machine"}
        memory.forget([passage.handle for passage in thread.passages if passage.source in machine])
    memory.show(machine_handles(thread))
    first = most_useful(thread, steps, _first_room(thread.bench, len(steps)))
    later = [name for name in thread.discussion.transcript if name.startswith("S")]
    held = [h for h in (*first, *later) if public_only and thread.source_of(h).is_private]
    memory.show(handle for handle in (*first, *later) if handle not in held)
    for step in steps:
        is_private = step.is_private or step.has_private_answer
        if step.findings and not (public_only and is_private):
            found = " ".join(map(sentence_text, step.findings))
            memory.tell(f"A first reading: {defuse(step.text)} {found}", step.id, is_private)
    for post in thread.published_for(desk.turn):
        memory.show_post(post)
    memory.tell("\n".join([f"You are {seat.name}. {seat.prompt}", *seat.skills]), ROLE)
    private = _private_matter(desk, knows_of_notes=bool(held) or memory.is_private)
    for name, text in private.items() if not public_only else ():
        memory.tell(text, name, is_private=True)
    for number, remark in enumerate(thread.discussion.remarks):
        is_private = number in thread.discussion.private_remarks or thread.plan.is_personal
        if public_only and is_private:
            held.append(remark)
        else:
            memory.tell(owner(remark), f"remark {number}", is_private)
    for action in thread.actions_of(desk.turn):
        _report(memory, action)
    return public_only and bool(held or private or hides_question)


def sources_named(thread: Thread) -> str:
    urls = [without_logins(source) for source in thread.brief.sources if is_url(source)]
    return f"The owner named these sources: {defuse(' '.join(urls))}" if urls else ""


def _first_room(bench: Bench, steps: int) -> int:
    """Characters for what the first searches found. A seat that can look for itself needs fewer."""
    if not bench.actions:
        return bench.evidence_characters
    share = min(_FOR_THE_QUESTION + _FOR_A_STEP * steps, _AT_MOST)
    # Six seats would each read it all at every request.
    return int(bench.evidence_characters * (share if bench.is_solo else share / 2))


def _private_matter(desk: Desk, knows_of_notes: bool) -> dict[str, str]:
    thread = desk.thread
    earlier = [lesson for lesson in desk.lessons if lesson.thread != thread.id]
    matter = {
        f"lesson {lesson.id}": defuse(
            f"In an earlier thread the owner rejected your claim “{lesson.claim}” {lesson.reason}"
        )
        for lesson in relevant_lessons(earlier, thread.question)
    }
    # Where no note bears on a public question, their folders' names are not worth the web.
    is_wanted = knows_of_notes or thread.plan.is_personal or not thread.evidence.reaches_web
    if thread.evidence.overview and thread.bench.actions and is_wanted:
        matter["overview"] = defuse(thread.evidence.overview)
    return matter


def _report(memory: Memory, action: Action) -> None:
    if not memory.has(action.id):
        handles = f" See {', '.join(action.handles)}." * bool(action.handles)
        text = (
            f"{action.id}, {shorten(action.summary, 80)}: {action.outcome}{handles} {action.detail}"
        )
        memory.tell(f"<result> {defuse(text.strip())} </result>", action.id, action.is_private)
        memory.show(action.handles, again=True)
