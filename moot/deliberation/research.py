"""The first searches, which code makes: the question, and each step of the plan.

A step that another waits for is read, and its short answer is put into the next. The whole
question's own passages are kept, so a bad plan costs time and never evidence.
"""

import json
import re

from moot.deliberation.change import Change
from moot.deliberation.effects import Show
from moot.deliberation.events import Findings, Planned, StepRead, Surveyed
from moot.deliberation.evidence import Action
from moot.deliberation.passages import publish, take_findings, within
from moot.deliberation.plan import Step
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.sequences import in_turn
from moot.text.words import counted, shorten

ANSWER_TO = re.compile(r"#(\d+)")
MACHINE_BLOCK_IS = "The machine block is"
_OUT_OF_TIME = "The time for research, the bench's `research_minutes`, ran out."
_ALWAYS_THE_MACHINE = re.compile(
    r"\b(?:model|memor(?:y|ies)|quanti[sz]|quants?\b|inferenc)\w*", re.IGNORECASE
)


def take_survey(change: Change, event: Surveyed) -> None:
    evidence = change.thread.evidence
    take_findings(change, event.findings)
    evidence.is_surveyed, evidence.overview = True, event.overview
    evidence.reaches_web, evidence.unread_notes = event.reaches_web, event.unread_notes
    change.note(event.findings.notices, aloud=False)
    if event.unread_notes:
        files = counted(event.unread_notes, "file")
        notice = f"{files} among your notes could not be read. `moot notes unread` says why."
        change.note([notice], aloud=False)
    if not change.thread.plan.steps:
        change.add_turn(change.thread.bench.editor.name, "plan")


def take_plan(change: Change, turn: Turn, event: Planned) -> None:
    thread, plan, parent = change.thread, change.thread.plan, change.thread.brief.parent
    _spend(change, turn)
    plan.requirements, plan.title, plan.meaning = event.requirements, event.title, event.meaning
    plan.concerns = "owner" if parent and parent.is_private else event.concerns
    plan.is_wide, plan.machine = event.is_wide, event.machine
    is_personal = plan.concerns == "owner"
    plan.steps = tuple(step.but(is_private=step.is_private or is_personal) for step in event.steps)
    _settle_machine_block(change)
    change.effects.append(Show(what="plan"))
    # Each requirement's first step goes before any one's second.
    firsts = {step.requirement: step.id for step in reversed(plan.steps)}.values()
    for step in sorted(plan.steps, key=lambda step: step.id not in firsts)[thread.bench.steps :]:
        skip(change, step, f"The bench's `steps` allows {thread.bench.steps}.")
    is_public = plan.concerns == "world" and not any(step.is_private for step in plan.steps)
    # Its steps that are about the world go out, and that is enough.
    if is_public or plan.concerns == "owner":
        _search(change, thread.question, "web", may_go_out=is_public)
    _search(change, thread.question, "notes")


def go_on_without_a_plan(change: Change, turn: Turn, reason: str) -> None:
    """Nobody has said that the question is not about the owner's notes, so it stays with them."""
    thread, parent = change.thread, change.thread.brief.parent
    change.note([f"The question is researched as a whole, without a plan: {reason}."])
    # A follow-up's own words are too few to search by.
    question = thread.plan.requirements[0] + (f" ({parent.question})" if parent else "")
    whole = Planned(
        requirements=thread.plan.requirements,
        steps=(Step(id="Q1", question=question, requirement=0),),
        concerns="owner" if _has_notes(thread) else "world",
        machine="specification",
    )
    take_plan(change, turn, whole)


def advance(change: Change) -> None:
    """Begin each step that waits for no other, and have each read whose searches are done."""
    thread = change.thread
    for step in thread.plan.steps:
        is_ready = step.status == "waiting" and not any(thread.step(a).is_open for a in step.after)
        is_late = thread.plan.seconds > thread.bench.research_minutes * 60
        # What the owner added is always done.
        if is_ready and is_late and step.requirement is not None:
            skip(change, step, _OUT_OF_TIME)
        elif is_ready:
            _begin(change, step)
        step = thread.step(step.id)
        is_due = any(a.status == "due" and a.step in (step.id, None) for a in _own(thread))
        if step.status == "searching" and not is_due:
            _read_or_finish(change, step)


def add_step(change: Change, question: str) -> Step:
    """One of the owner's own. No planner has said whose affairs it is about."""
    thread = change.thread
    is_private = thread.plan.is_personal or _has_notes(thread)
    name = f"Q{len(thread.plan.steps) + 1}"
    return change.put(Step(id=name, question=" ".join(question.split()), is_private=is_private))


def take_first_search(change: Change, action: Action) -> None:
    thread = change.thread
    if action.step:
        step = thread.step(action.step)
        change.put(step.but(passages=_found_for(thread, step.id)))
    else:
        thread.evidence.leads = _found_for(thread, None)


def take_answer(change: Change, turn: Turn, event: StepRead) -> None:
    _spend(change, turn)
    step = change.thread.step(turn.subject)
    _finish(change, step.but(findings=event.findings, has_private_answer=event.is_private))


def go_on_unread(change: Change, turn: Turn, reason: str) -> None:
    change.note([f"The passages for {turn.subject} were found but not read: {reason}."])
    take_answer(change, turn, StepRead(findings=()))


def skip(change: Change, step: Step, why: str) -> None:
    change.put(step.but(status="skipped"))
    change.note([f"{step.id}, “{shorten(step.text, 120)}”, was not researched. {why}"])


def take_source(change: Change, findings: Findings) -> None:
    thread = change.thread
    thread.evidence.unread_sources = thread.evidence.unread_sources[1:]
    publish(thread, handles := take_findings(change, findings))
    change.note(findings.notices)
    if handles:
        change.say("Source added", f"The panel gets {counted(len(handles), 'passage')} of it.")


def what_gave_nothing(thread: Thread) -> list[str]:
    """Notices of the notes, and of each named source, if no search found a passage there."""
    used = {passage.source for passage in thread.passages}
    notices = [
        f"No passage of {source.locator} was close enough to the question to be shown."
        for source in thread.sources
        if source.locator in thread.brief.sources and source.id not in used
    ]
    outcomes = {search.outcome for search in thread.evidence.searches if search.service == "notes"}
    nothing = "The first searches found nothing close to this question in your notes."
    return [*notices, *[nothing] * (outcomes == {"nothing"})]


def _has_notes(thread: Thread) -> bool:
    """Or anything else that is private, whether or not a search has found it."""
    return bool(thread.evidence.overview) or any(source.is_private for source in thread.sources)


def _settle_machine_block(change: Change) -> None:
    thread, plan = change.thread, change.thread.plan
    why = f"the question is {'not ' * (plan.machine == 'no')}taken to be about this computer"
    if thread.brief.context is not None:
        why = "you said so"
    elif plan.machine == "no" and (word := _ALWAYS_THE_MACHINE.search(thread.question)):
        plan.machine, why = "specification", f'the question mentions "{word[0]}"'
    change.note([f"{MACHINE_BLOCK_IS} {'on' if thread.context else 'off'}: {why}."], aloud=False)


def _begin(change: Change, step: Step) -> None:
    thread = change.thread
    earlier = [thread.step(name) for name in step.after]
    is_private = step.is_private or any(e.is_private or e.has_private_answer for e in earlier)
    query, terms = (_filled_in(thread, step, text) for text in (step.question, step.terms))
    change.put(step.but(status="searching", query=query, is_private=is_private))
    # The planner's terms may leave out the answer that the step waited for.
    has_terms = terms and (not step.after or ANSWER_TO.search(step.terms))
    if not step.is_private or step.requirement is None:
        _search(change, terms if has_terms else query, "web", step.id, not is_private)
    for text in dict.fromkeys(filter(None, (query, terms))):
        _search(change, text, "notes", step.id)


def _search(
    change: Change, query: str, where: str, step: str | None = None, may_go_out: bool = False
) -> None:
    if where == "web" and not change.thread.evidence.reaches_web:
        return
    action = Action(
        id="",
        name="search",
        arguments=json.dumps({"query": query, "where": where}, ensure_ascii=False),
        summary=f"search the {where} for “{query}”",
        step=step,
        may_go_out=may_go_out,
    )
    change.add_action(action)


def _own(thread: Thread) -> list[Action]:
    return [action for action in thread.evidence.actions if not action.seat]


def _found_for(thread: Thread, step_id: str | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(in_turn(a.handles for a in _own(thread) if a.step == step_id)))


def _read_or_finish(change: Change, step: Step) -> None:
    thread = change.thread
    is_a_link = any(step.id in later.after for later in thread.steps)
    if step.passages and (is_a_link or step.requirement is None or thread.plan.reads_every_step):
        change.put(step.but(status="reading"))
        change.add_turn(thread.bench.editor.name, "read", step.id)
    else:
        _finish(change, step)


def _filled_in(thread: Thread, step: Step, text: str) -> str:
    """An answer that was not found is described by its question, so the search can still go on."""

    def answer(match: re.Match[str]) -> str:
        if f"Q{match[1]}" not in step.after:
            return match[0]
        earlier = thread.step(f"Q{match[1]}")
        answers = " / ".join(found.text.rstrip(".。") for found in earlier.findings)
        return answers or f"({earlier.text.rstrip('?？')})"

    return ANSWER_TO.sub(answer, text)


def _spend(change: Change, turn: Turn) -> None:
    change.drop_turn(turn)
    change.thread.plan.seconds += turn.usage.seconds if turn.usage else 0


def _finish(change: Change, step: Step) -> None:
    thread = change.thread
    change.put(step.but(status="done"))
    if thread.state != "grounding":
        room = thread.bench.evidence_characters // 4
        publish(thread, within(thread, [*step.cited, *step.passages], room))
        change.effects.append(Show(what="step", ids=(step.id,)))
