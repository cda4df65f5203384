"""The editor's tasks: a conclusion in one piece, or one section of a report or memo."""

from collections.abc import Iterator, Sequence

from moot.deliberation.outline import FROM_PASSAGES
from moot.deliberation.plan import Section, SectionKind, SubQuestion
from moot.deliberation.provenance import disagreements, disputes, shared_sources
from moot.deliberation.thread import Thread, Turn
from moot.evidence.markup import defuse
from moot.evidence.records import Passage, Sentence
from moot.models.request import Move
from moot.prompts.discussion import how_to_cite, quotations, what_is_asked, with_way_out
from moot.prompts.layout import sentence_text
from moot.prompts.task import ABSTAIN, Task

_SENT_BACK = (
    "Your first draft came back. Write it again, whole. Drop each sentence that this names, or "
    "put it in its passage's own words. Add nothing that this does not ask for"
)
_SECTIONS: dict[SectionKind, str] = {
    "topic": "Write the section “{heading}” of a report, from the passages alone. Keep to that "
    "subject, and say what it means for the owner's case.",
    "findings": "Write the findings of a decision memo: a list of the facts in the passages that "
    "bear on the decision.",
    "options": "Weigh the options against what matters to the owner, from the findings above.",
    "copy": "From the findings above, say what to copy, what to adapt and what to avoid.",
    "answer": "Answer the question from the findings above. Put the answer in the first sentence. "
    "If it is a choice, name the one option that you recommend. Then give the deciding reasons, "
    "and say what would change your answer.",
    "product": "Say what product to build, in keeping with the recommendation above.",
    "risks": "List the main risks of the recommendation above, each with a way to lessen it.",
    "validation": "List cheap tests that would show whether the recommendation above is right.",
    "open": "List the questions that the findings above leave open.",
    "actions": "List the next steps to act on the recommendation above, in order.",
}
_COMPARING = (
    "Write the section “{heading}” of a report, from the passages alone. Give a paragraph to each "
    "of these, in turn: {options}. Say only what the passages state about it on that subject. "
    "Recommend nothing here."
)
_SUMMING_UP = "In short,"
"""Without it, a small model goes on quoting, and its answer comes last."""
_ANOTHER_ANSWER = "Another answer:"
_NO_HEADING = "(?!#)"
_RECOMMENDING = "I recommend"
_CHOOSING = (
    f"Choose from the findings above, among: {{options}}. Begin with “{_RECOMMENDING}” and your "
    "choice. Then give the deciding reasons for the owner's case, and last say what would change "
    "your choice."
)


def editor_notes(thread: Thread) -> list[str]:
    """What the editor must know beyond the discussion."""
    sections = {
        "Report both sides of these": [*disputes(thread), *disagreements(thread)],
        "Weigh agreement by its sources": shared_sources(thread),
        "The owner rejected these claims": [v.claim for v in thread.verdicts if not v.accepted],
        "Answer also what the owner added": [step.text for step in thread.added_steps],
        _SENT_BACK: thread.sent_back,
    }
    return [
        defuse("\n- ".join([f"{heading}:", *lines])) for heading, lines in sections.items() if lines
    ]


def conclusion_task(thread: Thread, turn: Turn, passages: Sequence[Passage]) -> Task:
    """Its length follows the question: so much for each thing that is asked or compared."""
    tokens = thread.bench.post_tokens
    parts = len(thread.requirements) + len(thread.added_steps)
    criteria = {step.criterion for step in thread.steps if step.option}
    words = tokens * min(parts + len(criteria) // 2, 6) // 4
    shape = "Begin with the answer itself, in a sentence or two. Then give the reasons."
    if parts > 1:
        shape = (
            "Begin with the short answer to every part, in two or three sentences. Then take each "
            "part under its own heading."
        )
    if criteria:
        shape += " Compare the options in a table."
    cite = how_to_cite(passages)
    if thread.discussion:
        cite += " If you take a claim from the discussion, you may give its id instead."
        shape += " Keep to what survived the objections, and do not mention the seats."
        shape += " A quotation outranks a seat's reading of it, so keep to its words."
    text = [
        *editor_notes(thread),
        *_found(thread, passages),
        what_is_asked(thread),
        f"Write the conclusion, for someone who has read none of this. {shape} Put a command in a "
        f"code block. If something is disputed or unknown, say so last. {cite} "
        f"Use at most {words} words.",
    ]
    cue = "" if criteria else _evidence_first(thread, thread.steps, passages)
    moves: tuple[Move, ...] = (Move(cue=cue, tokens=words * 5 // 2),)
    thinks = thread.bench.editor.reasoning and thread.bench.thinking_tokens
    if cue and parts > 1 and not thinks:
        moves = tuple(_part_by_part(thread, passages, words * 3 // 2 // parts))
    elif cue and not thinks:
        moves = tuple(_source_by_source(thread, thread.steps, passages, moves[0]))
    task = Task("\n\n".join(text), moves, remarks=(ABSTAIN, _ANOTHER_ANSWER))
    return with_way_out(task, thread, turn, passages)


def _evidence_first(
    thread: Thread, steps: Sequence[SubQuestion], passages: Sequence[Passage]
) -> str:
    """A model that has just said the evidence keeps to it. A cue is left out of the post."""
    found = " ".join(quotations(steps, passages))
    return found and f"{found}\n\n{_SUMMING_UP if thread.brief.language == 'en' else ''}"


def _part_by_part(thread: Thread, passages: Sequence[Passage], tokens: int) -> Iterator[Move]:
    """A model that answers several things at once, without thinking, runs them together."""
    parts = [
        (text, [step for step in thread.steps if step.requirement == index])
        for index, text in enumerate(thread.requirements)
    ]
    for text, steps in (*parts, *((step.text, [step]) for step in thread.added_steps)):
        if steps:
            yield Move(lead=f"## {defuse(text[0].upper() + text[1:])}")
            move = Move(tokens=tokens, lines=_NO_HEADING)
            yield from _source_by_source(thread, steps, passages, move)


def _source_by_source(
    thread: Thread, steps: Sequence[SubQuestion], passages: Sequence[Passage], move: Move
) -> Iterator[Move]:
    """Left to itself, such a model also drops a second source's answer, or blends the two."""
    if any(not verdict.accepted for verdict in thread.verdicts):
        # An answer that is put in its mouth could be the very one that the owner rejected.
        yield move.but(cue=_evidence_first(thread, steps, passages))
        return
    first = [step.but(findings=_from_one_source(step)) for step in steps]
    shown = {passage.handle for passage in passages}
    further = [
        found
        for step in steps
        for found in step.findings
        if found not in _from_one_source(step) and found.citations[0].passage in shown
    ]
    move = move.but(cue=_evidence_first(thread, first, passages))
    yield move.but(sentences=len(steps) + 1) if further else move
    # Asked to word it anew, the model copies some other passage. It is checked like the rest.
    lead = _ANOTHER_ANSWER if thread.brief.language == "en" else ""
    for found in further:
        yield Move(lead=f"{lead} {sentence_text(found)}".lstrip())


def _from_one_source(step: SubQuestion) -> tuple[Sentence, ...]:
    return tuple(f for f in step.findings if f.citations[0].source == step.citations[0].source)


def section_task(thread: Thread, section: Section, passages: Sequence[Passage]) -> Task:
    from_passages = section.kind in FROM_PASSAGES
    words = thread.bench.post_tokens // (3 if from_passages or section.kind == "answer" else 6)
    cite = how_to_cite(passages)
    if not from_passages:
        cite = (
            "End each sentence that rests on a finding with that finding's id, in square brackets."
        )
    options = list(dict.fromkeys(defuse(step.option) for step in thread.steps if step.option))
    instruction, moves = _SECTIONS[section.kind], [Move(tokens=2 * words)]
    if options and section.kind == "topic" and thread.sub_question(section.steps[0]).option:
        instruction = _COMPARING
        moves = [Move(lead=option, tokens=3 * words // 2 // len(options)) for option in options]
    elif options and section.kind == "answer" and thread.brief.language == "en":
        instruction = _CHOOSING + " Answer all else that is asked too." * (
            len(thread.requirements) > 1
        )
        moves = [Move(lead=_RECOMMENDING, tokens=3 * words // 2)]
    instruction = instruction.format(heading=defuse(section.heading), options=", ".join(options))
    needs_notes = section.kind == "answer" or thread.verdicts or thread.sent_back
    text = [
        *(editor_notes(thread) if needs_notes else ()),
        # Reminded of the whole question, each section would answer all of it.
        *([] if section.kind == "topic" else [what_is_asked(thread)]),
        f"{instruction} Write no heading, and do not repeat the question or what is written "
        f"already. {cite} Use about {words} words.",
    ]
    return Task("\n\n".join(text), tuple(moves))


def _found(thread: Thread, passages: Sequence[Passage]) -> list[str]:
    """What reading gave for each step, so that a chain of hops need not be found again."""
    shown = {passage.handle for passage in passages}
    lines = [
        f"{defuse(step.text)} {_answer_to(thread, step, passages)}"
        for step in thread.steps
        if step.status == "done" and shown.issuperset(step.cited)
    ]
    notes = ["\n- ".join(["The research found:", *lines])] if lines else []
    several = (step for step in thread.steps if len(step.findings) > 1)
    if any(len({citation.source for citation in step.citations}) > 1 for step in several):
        notes.append(
            "Where sources give different answers, or a name stands for different things, give "
            "each answer and say what it holds for."
        )
    return notes


def _answer_to(thread: Thread, step: SubQuestion, passages: Sequence[Passage]) -> str:
    """A link in a chain by its answer. Any other by its quotation, since a reader may be wrong."""
    if step.option or any(step.id in later.after for later in thread.steps):
        return " ".join(map(sentence_text, step.findings)) or "Not found."
    return " ".join(quotations([step], passages)) or "Not found."
