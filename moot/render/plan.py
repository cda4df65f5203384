"""The plan, and what its research found, as Markdown."""

from moot.deliberation.outcomes import outcome_of
from moot.deliberation.passages import most_useful
from moot.deliberation.plan import Step
from moot.deliberation.thread import Thread
from moot.render.inert import inert
from moot.render.markdown import bullets
from moot.render.quotations import passage_text, quotation
from moot.render.references import cited_place, source_reference
from moot.text.words import counted

_PENDING = {"waiting": "", "searching": "searching", "reading": "reading"}


def plan(thread: Thread) -> str:
    if not thread.plan.steps:
        return "The plan is still being made."
    parts = [f"Understood as: {inert(thread.plan.meaning)}"] if thread.plan.meaning else []
    parts.append("The answer must cover:\n" + bullets(map(inert, thread.plan.requirements)))
    parts.append("Sub-questions:\n" + bullets(step_line(thread, step) for step in thread.steps))
    if thread.brief.hold:
        parts.append("To change it: `/plan add your question` or `/plan drop Q2`.")
    return "\n\n".join(parts)


def step_line(thread: Thread, step: Step) -> str:
    line = f"**{step.id}** {inert(step.text)}"
    if step.is_open:
        facts = [f"after {', '.join(step.after)}" * bool(step.after), _PENDING[step.status]]
        return f"{line} ({', '.join(filter(None, facts))})" if any(facts) else line
    outcome, answer = outcome_of(thread, step)
    is_left_to_the_seats = step.passages and not (thread.gate or thread.plan.reads_every_step)
    status = counted(len(step.passages), "passage") if is_left_to_the_seats else outcome
    return f"{line} → {inert(answer)}" if answer else f"{line} ({status})"


def outcome_lines(thread: Thread) -> list[str]:
    """Each sub-question, with how it ended."""
    lines = []
    for step in thread.steps:
        outcome, answer = outcome_of(thread, step)
        line = f"**{step.id}** {inert(step.text)} → **{outcome}**"
        lines.append(f"{line}: {inert(answer)}" if answer else line)
    return lines


def findings_of(thread: Thread, step: Step) -> str:
    cited = dict.fromkeys(step.citations)
    quotations = bullets(quotation(thread, c, cited_place(thread, c)) for c in cited)
    return f"{step_line(thread, step)}\n{quotations}".rstrip()


def gathered(thread: Thread) -> str:
    """The plan with its answers, and then the passages, the most useful first."""
    parts = [bullets(step_line(thread, step) for step in thread.steps)]
    for passage in map(
        thread.passage, most_useful(thread, thread.steps, thread.bench.evidence_characters)
    ):
        steps = [step.id for step in thread.steps if passage.handle in step.passages]
        facts = [source_reference(thread.source(passage.source)), inert(passage.heading)]
        facts.append(f"for {', '.join(steps)}" * bool(steps))
        heading = f"**{passage.handle}** {' · '.join(filter(None, facts))}"
        parts.append(f"{heading}\n{passage_text(passage.text)}")
    return "\n\n".join(parts)
