"""Working through the plan: search for a sub-question, read the answer, put it into the next.

Code drives the hops, and a model gets one small job at a time. Each step is stored as it ends,
and the whole question's own passages are kept, so a bad plan costs time and never evidence.
"""

import re
from collections.abc import Mapping, Sequence

from moot.deliberation import reading
from moot.deliberation.change import Change
from moot.deliberation.effects import Show
from moot.deliberation.events import Draft, Findings, Grounded
from moot.deliberation.passages import handles_of, shared, take_findings, within
from moot.deliberation.plan import Proposal, SubQuestion
from moot.deliberation.reading import built_on, earlier_steps
from moot.deliberation.thread import Thread, Turn
from moot.evidence.records import Excerpt
from moot.sequences import in_turn
from moot.text.words import counted, shorten, terms

ANSWER_TO = re.compile(r"#(\d+)")
_OUT_OF_TIME = "The time for research, the bench's `research_minutes`, ran out."
_MEANINGS_FOLLOWED = 3
_STEPS_AT_ONCE = 4
"""Enough to fill a batch. A step that has begun is finished, even if the time runs out."""
_PANEL_CORE_SHARE = 0.5
"""Of `evidence_characters`. The rest is for what each researcher digs up."""
_SOLO_SHARE, _SHARE_FOR_A_STEP = 1 / 4, 1 / 8


def take_grounds(change: Change, event: Grounded) -> None:
    thread = change.thread
    handles = take_findings(change, event.findings)
    machine = thread.machine_handles
    thread.leads = [handle for handle in handles if handle not in machine]
    thread.context = event.context if thread.brief.context is None else thread.brief.context
    thread.grounded, thread.unread_notes = True, event.unread_notes
    change.note(event.findings.notices, aloud=False)
    if event.unread_notes:
        files = counted(event.unread_notes, "file")
        notice = f"{files} among your notes could not be read. `moot notes unread` says why."
        change.note([notice], aloud=False)
    change.add_turn(thread.bench.editor.name, "plan")


def advance(change: Change) -> None:
    """Search for the next step that waits for no other, while earlier ones are being read.

    Searches go one at a time, so that passages are numbered in the order in which they began.
    """
    thread = change.thread
    is_planning = any(turn.purpose == "plan" for turn in thread.turns)
    statuses = [step.status for step in thread.plan]
    if is_planning or "searching" in statuses or statuses.count("reading") >= _STEPS_AT_ONCE:
        return
    waiting = [step for step in thread.plan if step.status == "waiting"]
    if _is_out_of_time(thread):
        # What the owner added, or had searched again by adding a source, is always done.
        late = [step for step in waiting if step.requirement is not None and not step.query]
        for step in late:
            skip(change, step, _OUT_OF_TIME)
        waiting = [step for step in waiting if step not in late]
    for step in waiting:
        if not any(earlier.is_open for earlier in built_on(thread, step)):
            change.update_step(step, status="searching", query=_filled_in(thread, step))
            return


def add_step(change: Change, question: str) -> SubQuestion:
    """One of the owner's own."""
    thread = change.thread
    step = SubQuestion(id=f"Q{len(thread.plan) + 1}", question=" ".join(question.split()))
    thread.plan.append(step)
    return step


def take_search(change: Change, step: SubQuestion, findings: Findings) -> None:
    thread = change.thread
    handles = take_findings(change, findings, step=step.id)
    change.note(findings.notices, aloud=thread.state != "grounding")
    likely = handles_of(thread, findings.likely)
    passages = tuple(dict.fromkeys([*handles, *step.passages]))
    step = change.update_step(
        step,
        passages=passages,
        likely=tuple(likely),
        answering=tuple(handles_of(thread, findings.answering)),
        silent=tuple(handles_of(thread, findings.silent)),
    )
    # A very small model answers whatever it is asked, so it reads only what holds an answer.
    if likely or (handles and not thread.bench.guided):
        change.update_step(step, status="reading")
        change.add_turn(thread.bench.editor.name, "read", subject=step.id)
    else:
        _finish(change, step)


def take_reply(change: Change, turn: Turn, draft: Draft) -> None:
    thread = change.thread
    change.drop_turn(turn)
    if turn.usage:
        thread.research_usage.append(turn.usage)
        thread.research_seconds += turn.usage.seconds
    if turn.purpose == "plan":
        _adopt(change, draft.proposal, "its reply was no plan")
        return
    step = thread.sub_question(turn.subject)
    step = change.update_step(step, findings=reading.with_findings(thread, step, draft.prose))
    to_read = step.to_read[1:] if step.to_read else reading.second_opinions(thread, step)
    if to_read and not _is_out_of_time(thread):
        change.update_step(step, to_read=to_read)
        change.add_turn(turn.seat, "read", subject=step.id)
        return
    if to_read:
        change.note([f"Other sources may answer {step.id} differently. {_OUT_OF_TIME}"])
    _finish(change, step)


def go_on_without(change: Change, turn: Turn, reason: str) -> None:
    change.drop_turn(turn)
    if turn.purpose == "plan":
        _adopt(change, None, reason)
    else:
        step = change.thread.sub_question(turn.subject)
        which = "Further" if step.to_read else "The"
        change.note([f"{which} passages for {step.id} were found but not read: {reason}."])
        _finish(change, step)


def skip(change: Change, step: SubQuestion, why: str) -> None:
    change.update_step(step, status="skipped")
    change.note([f"{step.id}, “{shorten(step.text, 120)}”, was not researched. {why}"])


def take_source(
    change: Change, findings: Findings, by_step: Mapping[str, Sequence[Excerpt]]
) -> None:
    thread = change.thread
    del thread.unread_sources[0]
    handles = take_findings(change, findings)
    for step in thread.plan:
        more = handles_of(thread, by_step.get(step.id, ()))
        step = change.update_step(step, passages=tuple(dict.fromkeys([*step.passages, *more])))
        # Otherwise the panel would still be told that its answer was not found.
        if more and step.status == "done" and not step.findings:
            change.update_step(step, status="waiting")
    change.note(findings.notices)
    if thread.state == "grounding":
        thread.leads[:0] = handles
    else:
        _publish(thread, handles)
    if handles:
        change.say("Source added", f"The panel gets {counted(len(handles), 'passage')} of it.")


def choose_core(thread: Thread) -> list[str]:
    """The passages that every seat starts with.

    A lone seat reads as much as its plan calls for, since reading is most of its time.
    """
    bench = thread.bench
    alone = min(_SOLO_SHARE + _SHARE_FOR_A_STEP * len(thread.steps), 1)
    share = 1 if bench.guided else alone if bench.is_solo else _PANEL_CORE_SHARE
    return most_useful(thread, int(bench.evidence_characters * share))


def most_useful(thread: Thread, room: int) -> list[str]:
    """Passages that answered a sub-question, then each search's best, then each one's second."""
    quoted = in_turn(step.cited for step in thread.steps)
    core = within(thread, quoted, thread.bench.evidence_characters)
    # A question that asks several things at once matches each of them only loosely.
    gaps = [""] * (len(thread.requirements) - 1)
    leads = [entry for handle in thread.leads for entry in (*gaps, handle)]
    ranks = in_turn([*(step.passages for step in thread.steps), leads])
    room = max(room, sum(len(thread.passage(handle).text) for handle in core))
    return within(thread, [*core, *filter(None, ranks)], room)


def second_query(thread: Thread, step: SubQuestion) -> str:
    """For what a step's own words miss. It stays on this machine, and may be empty.

    Of several asks, a step repeats the subject that they share, which drowns what sets it apart.
    So the owner's ask is searched for bare, with the answers so far and the planner's synonyms.
    One ask is searched for less the words of its answered steps, which would find those again.
    """
    if step.requirement is None or step.option:
        return ""
    answered = earlier_steps(thread, step)
    answers = [found.text for earlier in answered for found in earlier.findings]
    synonyms = " ".join(dict.fromkeys(word.strip(",;") for word in step.synonyms.split()))
    fresh = _beyond(synonyms, step.text)
    if len(thread.requirements) > 1:
        return " ".join([thread.requirements[step.requirement], *answers, *fresh])
    if answers:
        asked = " ".join(earlier.question for earlier in answered)
        return " ".join(_beyond(" ".join([thread.question, *answers]), asked))
    return " ".join([step.text, *fresh]) if fresh else ""


def _beyond(text: str, known: str) -> list[str]:
    """The words of the text, less the content words that are known."""
    old = terms(known)
    return [word for word in text.split() if not (terms(word) and terms(word) <= old)]


def rests_on_private_sources(thread: Thread, step: SubQuestion) -> bool:
    """Whether an answer that was put into it, at any remove, came from a note or a file."""
    quoted = (citation for earlier in thread.leading_to(step) for citation in earlier.citations)
    return any(thread.source(citation.source).kind != "web" for citation in quoted)


def what_gave_nothing(thread: Thread) -> list[str]:
    """Notices of the notes, and of each named source, if no search found a passage there."""
    used = {passage.source for passage in thread.passages}
    notices = [
        f"No passage of {source.locator} was close enough to the question to be shown."
        for source in thread.sources
        if source.locator in thread.brief.sources and source.id not in used
    ]
    outcomes = {search.outcome for search in thread.searches if search.service == "notes"}
    return [
        *notices,
        *["Your notes hold nothing close to this question."] * (outcomes == {"nothing"}),
    ]


def _adopt(change: Change, proposal: Proposal | None, why_none: str) -> None:
    thread, limit = change.thread, change.thread.bench.steps
    if proposal is None:
        change.note([f"The question is researched as a whole, without a plan: {why_none}."])
        proposal = _as_asked(thread)
    thread.requirements, thread.plan = proposal.requirements, list(proposal.steps)
    thread.subject, thread.meaning = proposal.title, proposal.meaning
    change.effects.append(Show(what="plan"))
    # Each requirement's first step goes before any one's second.
    firsts = {step.requirement: step.id for step in reversed(thread.plan)}.values()
    for step in sorted(thread.plan, key=lambda step: step.id not in firsts)[limit:]:
        skip(change, step, f"The bench's `steps` allows {limit}.")


def _as_asked(thread: Thread) -> Proposal:
    """A follow-up's own words are too few to search by."""
    earlier = f" ({parent.question})" if (parent := thread.brief.parent) else ""
    steps = (
        SubQuestion(id=f"Q{index + 1}", question=text + earlier, requirement=index)
        for index, text in enumerate(thread.requirements)
    )
    return Proposal(requirements=thread.requirements, steps=tuple(steps))


def _filled_in(thread: Thread, step: SubQuestion) -> str:
    """An answer that was not found is described by its question, so the search can still go on."""

    def answer(match: re.Match[str]) -> str:
        if f"Q{match[1]}" not in step.after:
            return match[0]
        earlier = thread.sub_question(f"Q{match[1]}")
        answers = list(dict.fromkeys(found.text.rstrip(".。") for found in earlier.findings))
        return " / ".join(answers[:_MEANINGS_FOLLOWED]) or f"({earlier.text.rstrip('?？')})"

    return ANSWER_TO.sub(answer, step.question)


def _is_out_of_time(thread: Thread) -> bool:
    return thread.research_seconds > thread.bench.research_minutes * 60


def _finish(change: Change, step: SubQuestion) -> None:
    thread = change.thread
    change.update_step(step, status="done", to_read=())
    if thread.state != "grounding":
        room = thread.bench.evidence_characters // 4
        _publish(thread, within(thread, [*step.cited, *step.passages], room))
        change.effects.append(Show(what="step", step=step.id))


def _publish(thread: Thread, handles: Sequence[str]) -> None:
    """After the discussion so far, since prompts only grow."""
    known = shared(thread)
    thread.transcript += [handle for handle in handles if handle not in known]
