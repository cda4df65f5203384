"""Having a model take a turn, and reading what it wrote."""

import re
from typing import Literal

from moot.deliberation.events import Draft
from moot.deliberation.thread import Lookup
from moot.errors import MootError
from moot.evidence.prose import Shown, read_prose
from moot.evidence.quoting import likest, quote
from moot.evidence.records import Citation
from moot.models.request import Completion, Model, Prompt, PromptTooLong, Watcher
from moot.prompts.assignment import Assignment, fit
from moot.prompts.grading import read_grades
from moot.prompts.hops import NOT_FOUND
from moot.prompts.mending import MENDED, NO_SUPPORT
from moot.prompts.plan_reply import read_plan
from moot.prompts.task import ABSTAIN, ASK, MORE, READ, SEARCH, UNSURE
from moot.text.urls import find_urls
from moot.text.words import shorten, terms

_MAX_LINE = 500
_TAKEN, _ENOUGH_TAKEN = 0.6, 4
"""The share of an answer's words, less the question's, that its passage must hold; or how many."""
_ON_THE_SUBJECT = 1 / 3
_VERDICT = re.compile(r"^[^\W\d]{1,4}[,，] ?")
"""Such as "Yes, ", which is the reader's own word in any language."""
_ACTIONS: dict[str, Literal["search", "read", "more"]] = {
    SEARCH: "search",
    READ: "read",
    MORE: "more",
}


def write_draft(model: Model, assignment: Assignment, watch: Watcher) -> Draft:
    too_long: set[Prompt] = set()
    while True:
        try:
            fitted, trim = fit(assignment, lambda p: 0 if p in too_long else model.room(p))
        except MootError as error:
            raise MootError(" ".join([str(error), *model.notices])) from error
        try:
            completion = model.complete(fitted.request, watch)
        except PromptTooLong:
            too_long.add(fitted.prompt)
            continue
        draft = read_draft(fitted, completion)
        notices = (*draft.notices, *model.notices, *completion.notices, trim)
        return draft.but(notices=tuple(filter(None, notices)))


def read_draft(assignment: Assignment, completion: Completion) -> Draft:
    raw = completion.text.strip()
    draft = Draft(
        raw=raw,
        usage=completion.usage,
        saw=tuple(part.post for part in assignment.parts if part.post),
        had_passages=assignment.has_sources and bool(assignment.passages),
    )
    if assignment.purpose == "plan":
        plan = read_plan(raw, assignment.question, assignment.language, assignment.is_follow_up)
        return draft.but(proposal=plan)
    if assignment.purpose == "grade":
        grades, gaps = read_grades(raw, assignment.requirements_to_grade)
        return draft.but(grades=grades, admitted_gaps=gaps)
    if assignment.purpose == "read":
        return draft if _opens_with(raw, NOT_FOUND) else _with_findings(draft, assignment)
    if assignment.purpose == "mend":
        is_whole = completion.usage.stop_reason not in ("length", "reasoning")
        said = raw.partition(MENDED)[2].lstrip("*_ \n").partition("\n")[0]
        if is_whole and not _opens_with(said, NO_SUPPORT):
            return draft.but(prose=_with_prose(draft.but(raw=said), assignment).prose)
        return draft
    word, _, rest = raw.partition("\n")[0].strip("*` ").partition(":")
    if rest := shorten(rest.strip("* "), _MAX_LINE):
        if f"{word}:" == ASK:
            return draft.but(question=rest)
        if action := _ACTIONS.get(f"{word}:"):
            return draft.but(lookup=Lookup(action=action, target=rest))
    if completion.usage.stop_reason == "limit":
        notice = f"A post by {assignment.seat} ends early, at the bench's `post_tokens`."
        draft = draft.but(notices=(notice,))
    is_unchanged = any(_opens_with(raw, line.partition(":")[0]) for line in assignment.unchanged)
    return _with_prose(draft, assignment).but(
        abstains=_opens_with(raw, ABSTAIN) or _opens_with(raw, UNSURE),
        unchanged=is_unchanged and "\n" not in raw,
    )


def _with_findings(draft: Draft, assignment: Assignment) -> Draft:
    """An answer is kept only if its own words stand in the passage: the next hop builds on it."""
    prose, asked = _with_prose(draft, assignment).prose, terms(assignment.question)
    held = {p.handle: terms(f"{p.trail} {p.text}") for p in assignment.passages}
    found = []
    for claim in prose.claims:
        cited = claim.citations or _unnamed_source(claim.text, draft, assignment)
        backing = [c for c in cited if _is_taken(claim.text, asked, held[c.passage])]
        # A model that was led into "Answer:" may still go on to say that there is none.
        if backing and not _opens_with(claim.text, NOT_FOUND):
            found.append(claim.but(mark="cited", citations=tuple(backing)))
    return draft.but(prose=prose.but(sentences=tuple(found)))


def _unnamed_source(answer: str, draft: Draft, assignment: Assignment) -> list[Citation]:
    """For a reply that neither names a passage nor calls itself a guess, the one with its words."""
    if "[" in draft.raw or not (like := likest(answer, assignment.passages)):
        return []
    return quote(like[0], answer, assignment.language, about=assignment.question)


def _is_taken(answer: str, asked: frozenset[str], held: frozenset[str]) -> bool:
    said = terms(_VERDICT.sub("", answer))
    if own := said - asked:
        if not _figures(own) <= _figures(held):
            return False
        return len(own & held) > _TAKEN * len(own) or len(own & held) >= _ENOUGH_TAKEN
    # A yes or a no adds no word, and the question's need not all be the passage's.
    return len(said & held) > _ON_THE_SUBJECT * len(said)


def _figures(stems: frozenset[str]) -> set[str]:
    bare = (re.sub("[.,]", "", stem) for stem in stems)
    return {figure for figure in bare if figure.isdecimal()}


def _with_prose(draft: Draft, assignment: Assignment) -> Draft:
    words = " ".join(
        [assignment.opening, *(part.text for part in assignment.parts), assignment.task]
    )
    prose = read_prose(
        draft.raw,
        Shown(
            passages=assignment.passages,
            claims=assignment.claims,
            openers=dict(assignment.objections),
            remarks=assignment.remarks,
            words=words,
            question=assignment.question,
            language=assignment.language,
        ),
    )
    if not assignment.has_sources:
        guesses = (
            s.but(mark="hypothesis") if s.mark == "inference" else s for s in prose.sentences
        )
        prose = prose.but(sentences=tuple(guesses))
    said = " ".join(claim.text for claim in prose.claims)
    return draft.but(prose=prose, recalled=tuple(find_urls(said)))


def _opens_with(reply: str, line: str) -> bool:
    return reply.lower().lstrip('“"* ').startswith(line.lower().rstrip("."))
