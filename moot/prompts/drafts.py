"""Reading what a model wrote for an assignment."""

import re

from moot.deliberation.events import Draft
from moot.deliberation.thread import ClaimRef, Grade, Lookup
from moot.evidence.markup import abstains, read_post
from moot.evidence.records import Sentence
from moot.models.request import Completion
from moot.prompts.assignment import Assignment
from moot.prompts.tasks import ASK, READ, SEARCH, UNCHANGED
from moot.text.urls import find_urls
from moot.text.words import coverage, shorten

_GRADES: dict[str, Grade] = {"yes": "pass", "partly": "partial", "no": "fail"}
_QUOTES_THE_CLAIM = 0.7
_MAX_LINE = 500


def read_draft(assignment: Assignment, completion: Completion) -> Draft:
    raw = completion.text.strip()
    saw = tuple(block.post for block in assignment.blocks if block.post)
    draft = Draft(
        raw=raw,
        usage=completion.usage,
        saw=saw,
        had_passages=assignment.has_sources and bool(assignment.passages),
    )
    if assignment.requirements_to_grade:
        return draft.but(grades=_read_grades(raw, assignment.requirements_to_grade))
    word, _, rest = raw.partition("\n")[0].partition(":")
    if rest := shorten(rest, _MAX_LINE):
        if f"{word}:" == ASK:
            return draft.but(question=rest)
        if f"{word}:" in (SEARCH, READ):
            action = "search" if f"{word}:" == SEARCH else "read"
            return draft.but(lookup=Lookup.model_validate({"action": action, "target": rest}))
    shown = " ".join([assignment.opening, *(block.text for block in assignment.blocks)])
    sentences = read_post(
        raw, assignment.passages, assignment.remarks, shown + assignment.task, assignment.language
    )
    if not assignment.has_sources:
        sentences = tuple(
            s.but(mark="hypothesis") if s.mark == "inference" else s for s in sentences
        )
    if completion.usage.stop_reason == "limit":
        draft = draft.but(
            notices=(f"A post by {assignment.seat} ends early, at the bench's `post_tokens`.",)
        )
    said = " ".join(sentence.text for sentence in sentences if sentence.mark != "remark")
    return draft.but(
        sentences=sentences,
        abstains=bool(sentences) and abstains(sentences[0].text),
        unchanged=raw.lower().startswith(UNCHANGED.partition(":")[0].lower()) and "\n" not in raw,
        challenges=_challenges(assignment.claims, sentences),
        recalled=tuple(find_urls(said)),
    )


def _read_grades(text: str, count: int) -> tuple[Grade, ...]:
    """Anything but one clear grade is no grade."""
    grades: list[Grade] = []
    for number in range(1, count + 1):
        found = re.findall(rf"\bR{number}\W{{1,6}}(yes|partly|no)\b(?!\s*(?:/|or\b))", text, re.I)
        given = {word.lower() for word in found}
        grades.append(_GRADES[given.pop()] if len(given) == 1 else "ungraded")
    return tuple(grades)


def _challenges(claims: tuple[ClaimRef, ...], said: tuple[Sentence, ...]) -> tuple[ClaimRef, ...]:
    """For each sentence that names a seat, the claim of that seat which it quotes."""
    found = []
    for sentence in said:
        scored = [
            (coverage(shorten(claim.text, 200), sentence.text), claim)
            for claim in claims
            if claim.seat in sentence.text
        ]
        score, claim = max(scored, key=lambda pair: pair[0], default=(0, None))
        if claim and score >= _QUOTES_THE_CLAIM:
            found.append(claim)
    return tuple(dict.fromkeys(found))
