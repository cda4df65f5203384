"""A report or memo: an outline from the plan, written section by section, and joined.

No turn holds all the evidence, so the whole may be longer than any model's context. What rests on
the findings is written after them and from them, so that the parts agree.
"""

from collections.abc import Iterator
from itertools import groupby

from moot.deliberation.change import Change
from moot.deliberation.comparison import capitalised, comparison
from moot.deliberation.gate import has_omissions, is_at_fault, resting_on_rejected
from moot.deliberation.plan import Section, SectionKind, SubQuestion, last_steps
from moot.deliberation.provenance import traced
from moot.deliberation.thread import Thread, Turn
from moot.evidence.records import Block, Prose, Sentence
from moot.models.request import Usage
from moot.text.urls import find_urls
from moot.text.words import similarity

FROM_PASSAGES: tuple[SectionKind, ...] = ("topic", "findings")
"""The other kinds are written from what these say."""

_WRITING_ORDER: tuple[SectionKind, ...] = (*FROM_PASSAGES, "options", "copy", "answer")
_MEMO_OPENING: dict[SectionKind, str] = {"answer": "Recommendation", "findings": "Sourced findings"}
_PRODUCT: dict[SectionKind, str] = {
    "copy": "What to copy, adapt or avoid",
    "product": "Product recommendation",
}
_MEMO_ENDING: dict[SectionKind, str] = {
    "risks": "Risks and mitigations",
    "validation": "Validation plan",
    "open": "Open questions",
    "actions": "Next actions",
}
_REPEATS = 0.7


def advance(change: Change) -> None:
    """Have the next sections written, side by side, or join them all into the conclusion."""
    thread = change.thread
    if not thread.outline:
        sections = _memo(thread) if thread.brief.format == "memo" else _report(thread)
        thread.outline = [s.but(id=f"O{number}") for number, s in enumerate(sections, 1)]
    for section in thread.outline:
        if section.kind == "table" and section.prose is None:
            _fill(change, section.id, comparison(thread))
    unwritten = [section for section in thread.outline if section.prose is None]
    first = min((_rank(section.kind) for section in unwritten), default=None)
    # What is written from the sections must not take over a claim that its source lacks.
    are_checked = not any(section.awaits_check for section in thread.outline)
    for section in unwritten:
        if _rank(section.kind) == first and (section.kind in FROM_PASSAGES or are_checked):
            change.add_turn(thread.bench.editor.name, "section", subject=section.id)
    if are_checked and not unwritten:
        _join(change)


def is_unfinished(thread: Thread) -> bool:
    return thread.outline_usage is not None or any(s.prose is None for s in thread.outline)


def take_section(change: Change, turn: Turn, prose: Prose, raw: str) -> None:
    thread = change.thread
    if (section := thread.section(turn.subject)).kind != "answer":
        prose = _without_repeats(thread, prose, section.heading)
    _fill(change, turn.subject, prose, raw)
    _count(thread, turn)


def take_review(change: Change, section_id: str, sentences: tuple[Sentence, ...]) -> None:
    prose = change.thread.written(section_id).but(sentences=sentences)
    _update(change.thread, section_id, prose=prose, awaits_check=False)


def go_on_without(change: Change, turn: Turn, reason: str) -> None:
    """For any section but the answer, without which there is no conclusion."""
    thread, section = change.thread, change.thread.section(turn.subject)
    change.drop_turn(turn)
    _count(thread, turn)
    change.note([f"The section “{section.heading}” is missing: {reason}."])
    _update(thread, section.id, prose=Prose.remark(f"This section is missing: {reason}."), raw="")


def needs_revision(thread: Thread) -> bool:
    """A changed source alone sends no long text back: it is shown, and rewriting takes long."""
    assert thread.gate is not None and thread.conclusion is not None
    is_refused = thread.gate.failures or resting_on_rejected(thread, thread.conclusion)
    return bool(is_refused) or has_omissions(thread)


def revise(change: Change) -> None:
    """The sections at fault are written again, and with them the answer and what rests on it."""
    thread = change.thread
    for section in thread.outline:
        is_from_the_answer = _rank(section.kind) >= _rank("answer")
        if (
            section.kind == "table"
            or is_from_the_answer
            or is_at_fault(thread, section.prose or Prose())
        ):
            _update(thread, section.id, prose=None)
    advance(change)


def _report(thread: Thread) -> Iterator[Section]:
    yield Section(id="", kind="answer")
    yield from _comparison(thread)
    topics = [
        Section(id="", kind="topic", heading=heading, steps=tuple(step.id for step in steps))
        for heading, steps in _topics(thread).items()
        if any(step.passages for step in steps)
    ]
    # The answer is written from the sections, so the question's own passages need one too.
    yield from topics or [Section(id="", kind="findings", heading="Findings")]


def _memo(thread: Thread) -> Iterator[Section]:
    every = tuple(step.id for step in thread.steps)
    for kind, heading in _MEMO_OPENING.items():
        yield Section(id="", kind=kind, heading=heading, steps=every if kind == "findings" else ())
    if thread.bench.name == "product":
        yield from (Section(id="", kind=kind, heading=text) for kind, text in _PRODUCT.items())
    else:
        yield Section(id="", kind="options", heading="Options")
    yield from _comparison(thread)
    yield from (Section(id="", kind=kind, heading=text) for kind, text in _MEMO_ENDING.items())


def _comparison(thread: Thread) -> Iterator[Section]:
    if any(step.option and step.findings for step in thread.steps):
        yield Section(id="", kind="table")


def _topics(thread: Thread) -> dict[str, list[SubQuestion]]:
    """One for each criterion, and for each other sub-question with those that lead up to it."""
    topics: dict[str, list[SubQuestion]] = {}
    for step in last_steps(thread.steps):
        heading = capitalised(step.criterion or step.text)
        topics.setdefault(heading, []).extend([step, *thread.leading_to(step)])
    return topics


def _without_repeats(thread: Thread, prose: Prose, heading: str) -> Prose:
    """Less its own heading, and each sentence that another section has with the same quotations."""
    others = (s.prose for s in thread.outline if s.prose and s.kind != "table")
    said = [claim for other in others for claim in other.claims]
    kept = [s for s in prose.sentences if s.cell or not any(_repeats(s, claim) for claim in said)]
    kept = [s for s in kept if s.cell or s.text.rstrip(":").casefold() != heading.casefold()]
    filled = {index: list(group) for index, group in groupby(kept, lambda s: s.block)}
    whole = Prose()
    for index, block in enumerate(prose.blocks):
        if index in filled or block.kind != "paragraph" or not prose.in_block(index):
            inside = tuple(sentence.but(block=0) for sentence in filled.get(index, ()))
            whole = whole.followed_by(Prose(blocks=(block,), sentences=inside))
    is_emptied = prose.claims and not (whole.claims or any(b.kind == "code" for b in whole.blocks))
    return Prose.remark("This adds nothing to the other sections.") if is_emptied else whole


def _repeats(sentence: Sentence, earlier: Sentence) -> bool:
    """Like things are said in like words, so a sentence that quotes something else is new."""
    is_quoted = all(any(map(c.overlaps, earlier.citations)) for c in sentence.citations)
    return is_quoted and similarity(sentence.statement, earlier.statement) >= _REPEATS


def _join(change: Change) -> None:
    thread, whole = change.thread, Prose()
    for section in thread.outline:
        prose = section.prose or Prose()
        if section.heading:
            heading = Block(kind="heading", level=1, text=section.heading)
            whole = whole.followed_by(Prose(blocks=(heading,)))
        lowered = (b.but(level=b.level + 1) if b.kind == "heading" else b for b in prose.blocks)
        whole = whole.followed_by(prose.but(blocks=tuple(lowered)))
    editor = thread.bench.editor.name
    turn = Turn(id="", seat=editor, purpose="conclude", round=max(thread.round, 1))
    post = change.add_post(
        turn.but(usage=thread.outline_usage),
        # A section that stays through a revision stands in two posts, and an id names one claim.
        change.identify(whole),
        kind="turn",
        saw=tuple(post.id for post in thread.discussion),
        recalled=tuple(find_urls(whole.words)),
        raw="\n\n".join(section.raw for section in thread.outline if section.raw),
    )
    thread.conclusion_id, thread.outline_usage = post.id, None


def _fill(change: Change, section_id: str, prose: Prose, raw: str = "") -> None:
    prose = change.identify(traced(change.thread, prose))
    _update(change.thread, section_id, prose=prose, raw=raw, awaits_check=bool(prose.citations))


def _update(thread: Thread, section_id: str, **changes: object) -> None:
    thread.outline = [s.but(**changes) if s.id == section_id else s for s in thread.outline]


def _count(thread: Thread, turn: Turn) -> None:
    usage = turn.usage or Usage(model=thread.bench.editor.model.label)
    thread.outline_usage = thread.outline_usage.plus(usage) if thread.outline_usage else usage


def _rank(kind: SectionKind) -> int:
    return _WRITING_ORDER.index(kind) if kind in _WRITING_ORDER else len(_WRITING_ORDER)
