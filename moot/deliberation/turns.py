"""What becomes of a draft: a post, a second attempt, or a missing turn."""

from moot.deliberation import judging, research
from moot.deliberation.change import Change
from moot.deliberation.closing import Grading
from moot.deliberation.discussion import Comparison
from moot.deliberation.events import Drafted
from moot.deliberation.provenance import origins
from moot.deliberation.work import IN_A_ROUND, Turn
from moot.evidence.records import Prose
from moot.text.urls import find_urls

MAX_CRASHES = 3
UNCITED = "it cited no passage"
_UNFINISHED = {
    "reasoning": "it held only reasoning",
    "loop": "it repeated itself",
    "length": "it was cut off before its end",
}


def take_draft(change: Change, turn: Turn, draft: Drafted) -> None:
    """A refused draft stays out of the conversation, or the second attempt would copy it."""
    fault = find_fault(draft)
    if fault and not turn.refusal:
        discarded = (*turn.discarded, draft.raw)
        change.requeue(turn.but(refusal=fault, discarded=discarded, entries=draft.entries[:-1]))
    elif fault and not draft.is_dispensable:
        turn = turn.but(discarded=(*turn.discarded, draft.raw))
        give_up(change, turn, f"it was refused twice, because {fault}")
    else:
        prose = draft.prose
        if fault:
            prose = _gap(change, prose, fault)
        raw = f"{turn.raw}\n\n{draft.raw}".strip()
        turn = turn.but(entries=draft.entries, sections=(*turn.sections, prose), raw=raw)
        if draft.has_more:
            change.requeue(turn.but(refusal="", is_writing=True))
        else:
            _accept(change, turn, draft)


def _gap(change: Change, refused: Prose, fault: str) -> Prose:
    """A memo's section keeps its heading. The body of a report has none of moot's."""
    heading = refused.blocks[:1] if change.thread.brief.format == "memo" else ()
    name = f"The section “{heading[0].text}”" if heading else "The body of the report"
    change.note([f"{name} is missing: {fault}."])
    return Prose(blocks=heading).followed_by(Prose.remark(f"This section is missing: {fault}."))


def find_fault(draft: Drafted) -> str:
    """Why a draft cannot be a post, in words for both the model and the owner."""
    if fault := _UNFINISHED.get(draft.usage.stop_reason):
        return fault
    if draft.unchanged or draft.abstains:
        return ""
    if not draft.prose.has_content:
        return "it was empty"
    return UNCITED if draft.must_cite and not draft.prose.citations else ""


def take_crash(change: Change, turn: Turn, reason: str) -> None:
    if turn.crashes + 1 >= MAX_CRASHES:
        give_up(change, turn, f"{reason}, {MAX_CRASHES} times over")
    else:
        change.note([f"{turn.seat}'s turn is being redone: {reason}."])
        change.requeue(turn.but(crashes=turn.crashes + 1))


def give_up(change: Change, turn: Turn, reason: str, by_owner: bool = False) -> None:
    """Only the conclusion cannot be done without."""
    thread = change.thread
    if turn.task == "plan":
        research.go_on_without_a_plan(change, turn, reason)
    elif turn.task == "read":
        research.go_on_unread(change, turn, reason)
    elif turn.task in (*IN_A_ROUND, "answer"):
        change.report_missing(turn, reason, by_owner)
    elif turn.sections:
        # What is written stays, for a retry to go on from.
        change.requeue(turn.but(refusal="", crashes=0))
    else:
        change.drop_turn(turn)
    match turn.task:
        case "conclude":
            change.fail(f"The editor wrote no conclusion: {reason}.")
        case "revise":
            change.note([f"The editor's revision failed, so its first draft stands: {reason}."])
        case "compare":
            change.note([f"Contradictions were not looked for: {reason}."])
            thread.discussion.comparison = Comparison(is_made=False)
        case "judge":
            judging.note_the_encoder(change, turn, reason)
        case "grade":
            change.note([f"The requirements are ungraded: {reason}."])
            thread.closing.grades = (Grading(grade="ungraded"),) * len(thread.plan.requirements)


def _accept(change: Change, turn: Turn, draft: Drafted) -> None:
    thread, prose = change.thread, Prose()
    change.drop_turn(turn, is_posted=True)
    for section in turn.sections:
        prose = prose.followed_by(section)
    post = change.new_post(turn, prose, "answer" if turn.task == "answer" else "turn")
    challenged = (ref for sentence in prose.sentences for ref in origins(thread, sentence))
    recalled = tuple(find_urls(prose.words))
    post = post.but(raw=turn.raw, abstains=draft.abstains and len(turn.sections) == 1)
    change.put(post.but(challenges=tuple(dict.fromkeys(challenged)), recalled=recalled))
    # A direct answer branches off, since the seat may be in the middle of a round.
    if turn.task != "answer":
        change.remember(post, turn.entries)
    if turn.task == "conclude":
        thread.closing.conclusion_id = post.id
