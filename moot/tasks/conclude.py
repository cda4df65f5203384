"""The editor's conclusion: in one piece, or section by section in one conversation."""

from functools import partial
from typing import NamedTuple

from moot.deliberation.events import Drafted, Replied
from moot.deliberation.provenance import disagreements, disputes, shared_sources
from moot.deliberation.thread import Thread
from moot.evidence.markup import defuse
from moot.evidence.records import Block, Prose
from moot.tasks.desk import Desk
from moot.tasks.drafting import WAY_OUT, draft
from moot.tasks.layout import owner
from moot.tasks.loop import research
from moot.tasks.memory import Memory


class Section(NamedTuple):
    heading: str
    instruction: str
    length: float
    """In words, as a share of the bench's `post_tokens`."""


_FOR_THE_OWNER = (
    "for the owner, who has read none of this. Begin with the answer itself, to every part of the "
    "question. If the question takes something false for granted, say so first."
)
_TABLE = "one table, in which each cell is short and cites its passage"
_CARE = (
    "Put a command in a code block, and a warning before the command that it concerns. Where "
    "sources differ, give both sides and say which is later."
)
_ANSWER = Section(
    "",
    f"Write the conclusion {_FOR_THE_OWNER} Then give the reasons, briefly. If options are "
    f"compared, use {_TABLE}. {_CARE} End with what was not found, if that matters. {WAY_OUT}",
    1 / 2,
)
_SHORT_ANSWER = Section(
    "", f"Answer every part of the question, and do not mention the seats. {WAY_OUT}", 1 / 2
)
_REPORT = (
    Section(
        "",
        f"Write the opening of a report {_FOR_THE_OWNER} Then give the deciding reasons, and what "
        f"would change the answer. The details come later. {WAY_OUT}",
        1 / 4,
    ),
    Section(
        "",
        f"Write the body of the report, under headings of your own. If options are compared, begin "
        f"with {_TABLE}. {_CARE} End with what was not found. Do not repeat the opening.",
        3 / 4,
    ),
)
_MEMO_OPENING = (
    Section(
        "Recommendation", f"It opens a decision memo {_FOR_THE_OWNER} Give the reasons.", 1 / 6
    ),
    Section("Sourced findings", f"List the facts that bear on the decision. {_CARE}", 1 / 3),
)
_OPTIONS = (Section("Options", f"Weigh them by what matters to the owner, in {_TABLE}.", 1 / 4),)
_PRODUCT = (
    Section("What to copy, adapt or avoid", "Say so of what the findings show.", 1 / 4),
    Section("Product recommendation", "Say what product to build.", 1 / 6),
)
_MEMO_ENDING = (
    Section("Risks and mitigations", "List the main risks, each with a way to lessen it.", 1 / 8),
    Section("Validation plan", "List cheap tests of the recommendation.", 1 / 8),
    Section("Open questions", "List only what no passage and no seat has answered.", 1 / 8),
    Section("Next actions", "List the next steps, in order.", 1 / 8),
)
_FEWEST_WORDS = 40


def perform(desk: Desk) -> Replied:
    return research(desk, _goal(desk.thread), partial(_write_section, desk))


def _outline(thread: Thread) -> tuple[Section, ...]:
    if thread.brief.format == "memo":
        middle = _PRODUCT if thread.bench.name == "product" else _OPTIONS
        return (*_MEMO_OPENING, *middle, *_MEMO_ENDING)
    if thread.brief.format == "report":
        return _REPORT
    return (_SHORT_ANSWER if thread.bench.is_terse else _ANSWER,)


def _goal(thread: Thread) -> str:
    parts = ["You will write the one text that the owner reads."]
    if not (thread.bench.is_solo or thread.bench.is_terse):
        parts.append(
            "Pick among the seats' claims with the passages in view, and do not blend them: a "
            "passage outranks a seat's reading of it. Keep every finding and warning that bears on "
            "the owner's case, and each objection that was not refuted. Do not mention the seats."
        )
    if headings := [section.heading for section in _outline(thread) if section.heading]:
        parts.append(f"You will be asked for one section at a time: {'; '.join(headings)}.")
    if thread.brief.format != "answer":
        parts.append("If options are compared, look up what a cell of your table would lack.")
    asks = [*thread.plan.requirements, *(step.text for step in thread.added_steps)]
    lists = {
        "It must answer": asks if len(asks) > 1 else [],
        "Report both sides of these": [*disputes(thread), *disagreements(thread)],
        "Weigh agreement by its sources": shared_sources(thread),
        "The owner rejected": [v.claim for v in thread.review.verdicts if not v.accepted],
    }
    if thread.bench.is_terse:
        # There is no room for them, and moot lists them under the conclusion.
        del lists["Report both sides of these"], lists["Weigh agreement by its sources"]
    parts += [defuse("\n- ".join([f"{name}:", *lines])) for name, lines in lists.items() if lines]
    return "\n".join([*parts, *map(owner, thread.discussion.briefs.values())])


def _write_section(desk: Desk, memory: Memory) -> Drafted:
    thread, outline, place = desk.thread, _outline(desk.thread), len(desk.turn.sections)
    heading, instruction, length = outline[place]
    if heading:
        instruction = (
            f"Write only the section “{heading}”, without its heading, and repeat nothing that "
            f"you have written. {instruction}"
        )
    words = max(int(thread.bench.post_tokens * length), _FEWEST_WORDS)
    drafted = draft(desk, memory, instruction, words, thought=1 / 4 if place else 1)
    return drafted.but(
        prose=_under(heading, drafted.prose),
        # It is asked once: a conclusion marked as the editor's own is worth more than none.
        must_cite=drafted.must_cite and not place and not desk.turn.refusal,
        has_more=place + 1 < len(outline),
        is_dispensable=place > 0,
    )


def _under(heading: str, prose: Prose) -> Prose:
    """A model may write the heading too, and then that one stands."""
    if heading and [s.text for s in prose.in_block(0)] == [heading]:
        title = Block(kind="heading", level=1, text=heading)
        prose = Prose(blocks=(title, *prose.blocks[1:]), sentences=prose.sentences[1:])
    blocks = [b.but(level=b.level + bool(heading)) if b.level else b for b in prose.blocks]
    if heading and blocks and blocks[0].kind == "heading" and blocks[0].text == heading:
        return prose.but(blocks=(blocks[0].but(level=1), *blocks[1:]))
    above = Prose(blocks=(Block(kind="heading", level=1, text=heading),) * bool(heading))
    return above.followed_by(prose.but(blocks=tuple(blocks)))
