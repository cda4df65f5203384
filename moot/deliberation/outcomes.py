"""How far each requirement and sub-question was met, by what the conclusion says and cites.

The critic judges whether the conclusion says the answer. Code sees to it that a supported sentence
quotes a passage that was found for that very question.
"""

import re
import shlex
from collections.abc import Sequence

from moot.deliberation.plan import SubQuestion, last_steps
from moot.deliberation.provenance import rejected_origins
from moot.deliberation.thread import Grade, Outcome, Post, Requirement, Thread
from moot.evidence.records import Sentence
from moot.text.words import coverage, shorten, terms

_TAKES_UP = 0.75
_ASKS_FOR_A_FACT = re.compile(
    r"(?:\w+ )?(?:who|whom|whose|when|where|what|which|how (?:many|much))\b(?!.* or )",
    re.IGNORECASE,
)


def assess_requirements(thread: Thread, conclusion: Post) -> tuple[Requirement, ...]:
    grades = thread.grades or []
    assessed = []
    for index, text in enumerate(thread.requirements):
        grade: Grade = grades[index] if index < len(grades) else "ungraded"
        steps = _steps_of(thread, index)
        is_echo = _only_echoes(thread, conclusion, steps)
        if is_echo and grade != "ungraded":
            grade = "fail"
        # Where reading found nothing, only the critic's full word makes an answer of a quotation.
        is_found = thread.bench.guided or any(step.findings for step in steps)
        is_said = grade == "pass" or (is_found and grade != "fail" and not is_echo)
        said = answers(thread, conclusion, steps, or_unclaimed=grade == "pass") if is_said else []
        if said and not _is_beside_the_point(thread, steps, said):
            assessed.append(Requirement(text=text, outcome="answered", grade=grade))
        else:
            outcome, follow_up = _unanswered(thread, steps), _follow_up(thread, text)
            assessed.append(
                Requirement(text=text, outcome=outcome, grade=grade, follow_up=follow_up)
            )
    return tuple(assessed)


def outcome_of(thread: Thread, step: SubQuestion) -> tuple[Outcome, str | None]:
    """With the answer, if there is one. Until there is a conclusion, by what reading found."""
    conclusion = thread.conclusion
    said = _concluded(thread, conclusion, step)[:1] if conclusion else step.findings
    if said:
        return "answered", " / ".join(dict.fromkeys(sentence.statement for sentence in said))
    return _unanswered(thread, [step]), None


def _concluded(thread: Thread, conclusion: Post, step: SubQuestion) -> list[Sentence]:
    """What the conclusion says in answer to one step, the surest first."""
    steps, said = _steps_of(thread, step.requirement), answers(thread, conclusion, [step])
    if thread.gate and step.requirement is not None and steps == [step]:
        if thread.gate.requirements[step.requirement].outcome != "answered":
            return []
        return said or answers(thread, conclusion, steps, or_unclaimed=True)
    if not step.findings or _only_echoes(thread, conclusion, steps):
        return []
    # Searches overlap, so a sentence that quotes only another step's answer belongs to that one.
    return [claim for claim in said if _quotes(claim, [step]) or not _quotes(claim, thread.steps)]


def answers(
    thread: Thread, post: Post, steps: Sequence[SubQuestion], or_unclaimed: bool = False
) -> list[Sentence]:
    """The post's supported claims that quote what was found for these steps, the surest first.

    With `or_unclaimed`, a passage that was found for no step at all counts too.
    """
    if post.abstains and len(thread.requirements) == 1:
        return []
    guided = thread.bench.guided
    found = {h for step in steps for h in (step.likely if guided else step.passages)}
    if or_unclaimed and not guided:
        claimed = {handle for step in thread.plan for handle in step.passages}
        found |= {passage.handle for passage in thread.passages} - claimed
    if thread.context:
        found.update(thread.machine_handles)
    rejected = rejected_origins(thread)
    claims = [
        claim
        for claim in post.claims
        if claim.id not in rejected
        and _is_sound(thread, claim)
        and any(citation.passage in found for citation in claim.citations)
    ]
    return sorted(claims, key=lambda claim: not _quotes(claim, steps))


def panel_answer(thread: Thread, index: int) -> Sentence | None:
    """A researcher's supported claim that quotes what reading gave as the requirement's answer."""
    last = last_steps(_steps_of(thread, index))
    deciding = {h for step in last for h in (step.likely if thread.bench.guided else step.cited)}
    claims = (claim for post in thread.research for claim in answers(thread, post, last))
    return next((s for s in claims if deciding.intersection(c.passage for c in s.citations)), None)


def _steps_of(thread: Thread, index: int | None) -> list[SubQuestion]:
    return [step for step in thread.steps if step.requirement == index]


def _quotes(claim: Sentence, steps: Sequence[SubQuestion]) -> bool:
    return any(a.overlaps(b) for a in claim.citations for step in steps for b in step.citations)


def _is_sound(thread: Thread, claim: Sentence) -> bool:
    verdict = thread.verdict_on(claim)
    is_independent = any(not thread.source(c.source).panel_output_of for c in claim.citations)
    return is_independent and not claim.flagged and (verdict is None or verdict.accepted)


def _is_beside_the_point(
    thread: Thread, steps: Sequence[SubQuestion], said: Sequence[Sentence]
) -> bool:
    """A small model takes any fact on the subject for the answer, and passes it when it grades.

    So `notes.reader` may overrule it, within what that knows: one fact, from one source.
    It errs too, so it yields to a supported sentence that takes up the question's own words.
    """
    quoted = [citation for claim in said for citation in claim.citations]
    if not thread.bench.has_small_grader or len({c.source for c in quoted}) > 1:
        return False
    first = [step for step in steps if not step.after]
    return bool(first) and all(
        _ASKS_FOR_A_FACT.match(step.text)
        and {*step.cited, *(citation.passage for citation in quoted)} <= set(step.silent)
        and all(coverage(step.text, claim.statement) < _TAKES_UP for claim in said)
        for step in first
    )


def _only_echoes(thread: Thread, conclusion: Post, steps: Sequence[SubQuestion]) -> bool:
    """Some of the question's words, said over again, answer nothing but a choice among them.

    It is a choice if the plan ends in several steps, or if reading gave such an answer too.
    """

    def is_echo(sentences: Sequence[Sentence]) -> bool:
        said = terms(" ".join(sentence.statement for sentence in sentences))
        return bool(said) and said < terms(thread.question)

    last = last_steps(steps)
    is_choice = len(last) > 1 or any(is_echo(step.findings) for step in last)
    return is_echo(conclusion.claims) and not is_choice


def _unanswered(thread: Thread, steps: Sequence[SubQuestion]) -> Outcome:
    return "inconclusive" if any(_was_researched(thread, s) for s in steps) else "not researched"


def _was_researched(thread: Thread, step: SubQuestion) -> bool:
    is_whole = step.text == thread.brief.question
    searches = (s for s in thread.searches if s.step == step.id or (is_whole and s.step is None))
    was_asked = any(search.outcome in ("found", "nothing") for search in searches)
    return step.status == "done" and (was_asked or bool(step.passages))


def _follow_up(thread: Thread, text: str) -> str:
    if thread.brief.channel == "zulip":
        return f"/followup {shorten(text, 300)}"
    return f"moot ask {shlex.quote(text)} --follow {thread.id} --source URL_OR_FILE"
