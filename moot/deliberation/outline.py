"""A report or memo: an outline from the plan, written a section at a time, and joined.

No turn holds all the evidence, so the whole may be longer than any model's context. What rests on
the findings is written after them and from them, so that the parts agree.
"""

from collections.abc import Iterator
from itertools import groupby

from moot.deliberation.change import Change
from moot.deliberation.gate import dead_sources, has_omissions, resting_on_rejected
from moot.deliberation.plan import Section, SectionKind, SubQuestion
from moot.deliberation.provenance import traced
from moot.deliberation.thread import Thread, Turn
from moot.evidence.records import Block, Prose, Sentence
from moot.models.request import Usage
from moot.text.urls import find_urls
from moot.text.words import similarity

FROM_PASSAGES: tuple[SectionKind, ...] = ("topic", "findings")
"""The other kinds are written from what these say."""

_WRITING_ORDER: tuple[SectionKind, ...] = ("table", *FROM_PASSAGES, "options", "copy", "answer")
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
_NOT_FOUND = "not found"


def advance(change: Change) -> None:
    """Have the next section written, or join them all into the conclusion."""
    thread = change.thread
    if not thread.outline:
        sections = _memo(thread) if thread.brief.format == "memo" else _report(thread)
        thread.outline = [s.but(id=f"O{number}") for number, s in enumerate(sections, 1)]
        for section in thread.outline:
            if section.kind == "table":
                _update(thread, section.id, prose=change.identify(traced(thread, _table(thread))))
    if unwritten := [section for section in thread.outline if section.prose is None]:
        change.add_turn(thread.bench.editor.name, "section", subject=min(unwritten, key=_rank).id)
    else:
        _join(change)


def is_unfinished(thread: Thread) -> bool:
    return thread.outline_usage is not None or any(s.prose is None for s in thread.outline)


def take_section(change: Change, turn: Turn, prose: Prose, raw: str) -> None:
    thread = change.thread
    if next(s.kind for s in thread.outline if s.id == turn.subject) != "answer":
        prose = _without_repeats(thread, prose)
    _update(thread, turn.subject, prose=change.identify(traced(thread, prose)), raw=raw)
    _count(thread, turn)


def go_on_without(change: Change, turn: Turn, reason: str) -> None:
    thread = change.thread
    change.drop_turn(turn)
    _count(thread, turn)
    section = next(section for section in thread.outline if section.id == turn.subject)
    if section.kind == "answer":
        change.fail(f"The editor wrote no conclusion: {reason}.")
        return
    change.note([f"The section “{section.heading}” is missing: {reason}."])
    _update(thread, section.id, prose=Prose.remark(f"This section is missing: {reason}."))


def needs_revision(thread: Thread) -> bool:
    """A flag alone does not send a long text back: it is shown, and rewriting takes long."""
    assert thread.gate is not None and thread.conclusion is not None
    is_at_fault = thread.gate.failures or resting_on_rejected(thread, thread.conclusion)
    return bool(is_at_fault) or has_omissions(thread)


def revise(change: Change) -> None:
    """The sections at fault are written again, and with them the answer."""
    thread, dead = change.thread, dead_sources(change.thread)
    for section in thread.outline:
        prose = section.prose or Prose()
        is_at_fault = resting_on_rejected(thread, prose) or any(
            citation.source in dead for citation in prose.citations
        )
        if section.kind == "table":
            _update(thread, section.id, prose=change.identify(traced(thread, _table(thread))))
        elif is_at_fault or section.kind == "answer":
            _update(thread, section.id, prose=None)
    advance(change)


def _report(thread: Thread) -> Iterator[Section]:
    yield Section(id="", kind="answer")
    yield from _comparison(thread)
    for heading, steps in _topics(thread).items():
        if any(step.passages for step in steps):
            yield Section(id="", kind="topic", heading=heading, steps=tuple(s.id for s in steps))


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
    waited_for = {name for step in thread.steps for name in step.after}

    def with_earlier(step: SubQuestion) -> list[SubQuestion]:
        earlier = (with_earlier(thread.sub_question(name)) for name in step.after)
        return [step, *(each for chain in earlier for each in chain)]

    for step in thread.steps:
        if step.id not in waited_for:
            topics.setdefault(_capitalised(step.criterion or step.text), []).extend(
                with_earlier(step)
            )
    return topics


def _table(thread: Thread) -> Prose:
    """Each cell is what the editor read from the passages for that option and criterion."""
    cells = {(step.criterion, step.option): step for step in thread.steps if step.option}
    criteria, options = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    dead, sentences = dead_sources(thread), list[Sentence]()
    for row, criterion in enumerate(criteria, 1):
        name = _capitalised(criterion)
        sentences.append(Sentence(text=name, mark="remark", block=row))
        for column, option in enumerate(options, 1):
            step, place = cells.get((criterion, option)), {"block": row, "cell": column}
            found = [
                finding.but(**place, subject=f"{name}, {option}")
                for finding in (step.findings if step else ())
                if not any(citation.source in dead for citation in finding.citations)
            ]
            rejected = resting_on_rejected(thread, Prose(sentences=tuple(found)))
            found = [finding for finding in found if finding not in rejected]
            sentences += found[:2] or [Sentence(text=_NOT_FOUND, mark="remark").but(**place)]
    header = Block(kind="header", columns=("", *options))
    return Prose(blocks=(header, *[Block(kind="row")] * len(criteria)), sentences=tuple(sentences))


def _without_repeats(thread: Thread, prose: Prose) -> Prose:
    """Less each sentence that another section has already."""
    others = (s.prose for s in thread.outline if s.prose and s.kind != "table")
    said = [claim.statement for other in others for claim in other.claims]
    kept = [
        sentence
        for sentence in prose.sentences
        if sentence.cell or all(similarity(sentence.statement, text) < _REPEATS for text in said)
    ]
    filled = {index: list(group) for index, group in groupby(kept, lambda s: s.block)}
    whole = Prose()
    for index, block in enumerate(prose.blocks):
        if index in filled or block.kind != "paragraph" or not prose.in_block(index):
            inside = tuple(sentence.but(block=0) for sentence in filled.get(index, ()))
            whole = whole.followed_by(Prose(blocks=(block,), sentences=inside))
    return whole if whole.claims else Prose.remark("This adds nothing to the other sections.")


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


def _update(thread: Thread, section_id: str, **changes: object) -> None:
    thread.outline = [s.but(**changes) if s.id == section_id else s for s in thread.outline]


def _count(thread: Thread, turn: Turn) -> None:
    usage = turn.usage or Usage(model=thread.bench.editor.model.label)
    thread.outline_usage = thread.outline_usage.plus(usage) if thread.outline_usage else usage


def _rank(section: Section) -> int:
    order = _WRITING_ORDER
    return order.index(section.kind) if section.kind in order else len(order)


def _capitalised(text: str) -> str:
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
