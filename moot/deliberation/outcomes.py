"""How far each requirement and sub-question was met, by what the conclusion says and cites.

The critic judges whether the conclusion says the answer. Code sees to it that a supported sentence
quotes a passage that was found for that very question.
"""

import shlex
from collections.abc import Iterable, Sequence

from moot.deliberation.plan import SubQuestion
from moot.deliberation.thread import Grade, Outcome, Post, Requirement, Thread
from moot.evidence.records import Sentence
from moot.text.words import shorten, terms


def assess_requirements(thread: Thread, conclusion: Post) -> tuple[Requirement, ...]:
    grades = thread.grades or []
    assessed = []
    for index, text in enumerate(thread.requirements):
        grade: Grade = grades[index] if index < len(grades) else "ungraded"
        steps = _steps_of(thread, index)
        backing = answers(thread, conclusion, steps, or_unclaimed=grade == "pass")
        if _only_echoes(thread, conclusion) and grade != "ungraded":
            grade = "fail"
        # Where reading found nothing, only the critic's full word makes an answer of a quotation.
        is_found = thread.bench.guided or any(step.findings for step in steps)
        outcome: Outcome = "not researched"
        if backing and (grade == "pass" or (is_found and grade != "fail")):
            outcome = "answered"
        elif any(_was_researched(thread, step) for step in steps):
            outcome = "inconclusive"
        follow_up = None if outcome == "answered" else _follow_up(thread, text)
        assessed.append(Requirement(text=text, outcome=outcome, grade=grade, follow_up=follow_up))
    return tuple(assessed)


def outcome_of(thread: Thread, step: SubQuestion) -> tuple[Outcome, str | None]:
    """With the answer, if there is one. Until there is a conclusion, by what reading found."""
    conclusion, gate = thread.conclusion, thread.gate
    said: Sequence[Sentence] = step.findings
    if conclusion:
        said = answers(thread, conclusion, [step])
        verdict = (
            gate.requirements[step.requirement] if gate and step.requirement is not None else None
        )
        if verdict and _steps_of(thread, step.requirement) == [step]:
            said = said or answers(thread, conclusion, [step], or_unclaimed=True)
            is_answered = verdict.outcome == "answered" and said
            return verdict.outcome, said[0].statement if is_answered else None
        said = said[:1] if step.findings else []
    if said and step.status == "done":
        return "answered", " / ".join(dict.fromkeys(sentence.statement for sentence in said))
    return "inconclusive" if _was_researched(thread, step) else "not researched", None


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
        found |= {p.handle for p in thread.passages if thread.source(p.source).kind == "machine"}
    quoted = [c for step in steps for finding in step.findings for c in finding.citations]
    claims = [
        claim
        for claim in post.claims
        if _is_sound(thread, claim) and any(c.passage in found for c in claim.citations)
    ]
    return sorted(claims, key=lambda s: not any(a.overlaps(b) for a in s.citations for b in quoted))


def panel_answer(thread: Thread, index: int) -> Sentence | None:
    """A researcher's supported claim that quotes what reading gave as the requirement's answer."""
    steps = _steps_of(thread, index)
    waited_for = {name for step in steps for name in step.after}
    last = [step for step in steps if step.id not in waited_for]
    deciding = {h for step in last for h in (step.likely if thread.bench.guided else step.cited)}
    claims = (claim for post in thread.research for claim in answers(thread, post, last))
    return next((s for s in claims if deciding.intersection(c.passage for c in s.citations)), None)


def _steps_of(thread: Thread, index: int | None) -> list[SubQuestion]:
    return [step for step in thread.steps if step.requirement == index]


def _is_sound(thread: Thread, claim: Sentence) -> bool:
    verdict = thread.verdict_on(claim)
    is_independent = any(not thread.source(c.source).panel_output_of for c in claim.citations)
    return is_independent and not claim.flagged and (verdict is None or verdict.accepted)


def _only_echoes(thread: Thread, conclusion: Post) -> bool:
    """A conclusion that only says some of the question's words over again answers nothing."""
    said = _terms_of(claim.statement for claim in conclusion.claims)
    return bool(said) and said < terms(thread.brief.question) and not _affirms(thread, said)


def _affirms(thread: Thread, said: frozenset[str]) -> bool:
    """The answer to "Is it open on Sundays?" or "Is it red or blue?" is in the question's words."""
    quotes = (c.quote for step in thread.steps for found in step.findings for c in found.citations)
    read = _terms_of(found.text for step in thread.steps for found in step.findings)
    return bool(read) and read <= terms(thread.brief.question) and said <= _terms_of(quotes)


def _terms_of(texts: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(terms, texts))


def _was_researched(thread: Thread, step: SubQuestion) -> bool:
    is_whole = step.text == thread.brief.question
    searches = (s for s in thread.searches if s.step == step.id or (is_whole and s.step is None))
    was_asked = any(search.outcome in ("found", "nothing") for search in searches)
    return step.status == "done" and (was_asked or bool(step.passages))


def _follow_up(thread: Thread, text: str) -> str:
    if thread.brief.channel == "zulip":
        return f"/followup {shorten(text, 300)}"
    return f"moot ask {shlex.quote(text)} --follow {thread.id} --source URL_OR_FILE"
