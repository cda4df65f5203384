"""How far each requirement and step was met.

The critic judges whether the conclusion says the answer. Code sees to it that an answer which is
denied, rejected or without any source does not count.
"""

import shlex
from collections.abc import Sequence

from moot.deliberation.closing import Grading, Outcome, Requirement
from moot.deliberation.plan import Step
from moot.deliberation.provenance import is_rejected
from moot.deliberation.thread import Thread
from moot.evidence.records import Sentence
from moot.text.words import shorten


def assess_requirements(thread: Thread) -> tuple[Requirement, ...]:
    assessed = []
    for index, text in enumerate(thread.plan.requirements):
        grade = grading_of(thread, index).grade
        if _is_answered(thread, index):
            assessed.append(Requirement(text=text, outcome="answered", grade=grade))
        else:
            outcome = _unanswered(thread, [s for s in thread.steps if s.requirement == index])
            follow_up = _follow_up(thread, text)
            assessed.append(
                Requirement(text=text, outcome=outcome, grade=grade, follow_up=follow_up)
            )
    return tuple(assessed)


def grading_of(thread: Thread, index: int) -> Grading:
    grades = thread.closing.grades or ()
    return grades[index] if index < len(grades) else Grading(grade="ungraded")


def outcome_of(thread: Thread, step: Step) -> tuple[Outcome, str | None]:
    """With the answer, if there is one: the conclusion's, or else what reading found."""
    said: Sequence[Sentence] = step.findings
    is_a_link = any(step.id in later.after for later in thread.steps)
    if thread.gate and step.requirement is not None and not (is_a_link and said):
        if thread.gate.requirements[step.requirement].outcome != "answered":
            return _unanswered(thread, [step]), None
        answers = _answers(thread, step.requirement)
        own = [claim for claim in answers if set(claim.handles) & set(step.cited or step.passages)]
        said = (own or answers or said)[:1]
        if not said:
            return "answered", None
    if said:
        return "answered", " / ".join(dict.fromkeys(sentence.statement for sentence in said))
    return _unanswered(thread, [step]), None


def _answers(thread: Thread, index: int) -> list[Sentence]:
    return [thread.claim(name)[1] for name in grading_of(thread, index).claims]


def _is_answered(thread: Thread, index: int) -> bool:
    conclusion = thread.conclusion
    claims = conclusion.claims if conclusion and not conclusion.abstains else []
    has_a_source = any(
        not thread.source(citation.source).panel_output_of
        for claim in claims
        if claim.verdict != "contradicted" and not is_rejected(thread, claim)
        for citation in claim.citations
    )
    answers = _answers(thread, index)
    is_struck = any(c.verdict == "contradicted" or is_rejected(thread, c) for c in answers)
    # The encoder doubts whatever applies a passage, so only a model's doubt undoes an answer.
    doubts = [c.flagged and c.check is not None and c.check.by != "encoder" for c in answers]
    is_sound = has_a_source and not is_struck and not (answers and all(doubts))
    return is_sound and grading_of(thread, index).grade == "pass"


def _unanswered(thread: Thread, steps: Sequence[Step]) -> Outcome:
    """A requirement to which the plan gave no step was searched for with the whole question."""
    searched = {s.step for s in thread.evidence.searches if s.outcome in ("found", "nothing")}
    done = [s for s in steps if s.status == "done" and (s.passages or s.id in searched)]
    return "inconclusive" if done or (not steps and None in searched) else "not researched"


def _follow_up(thread: Thread, text: str) -> str:
    if thread.brief.channel == "zulip":
        return f"/followup {shorten(text, 300)}"
    return f"moot ask {shlex.quote(text)} --follow {thread.id} --source URL_OR_FILE"
