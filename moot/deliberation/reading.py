"""What is read for one sub-question, and which of the answers are kept.

Its best passages are read together. A model then gives the first answer that it meets, so each
other source that seems to have one is read alone: it may disagree, or mean something else.
"""

import re
from itertools import takewhile

from moot.deliberation.passages import within
from moot.deliberation.plan import SubQuestion
from moot.deliberation.thread import Thread
from moot.evidence.prose import is_a_name
from moot.evidence.records import Passage, Prose, Sentence
from moot.text.words import terms

_MOST_READ_TOGETHER = _MOST_READ_ALONE = 4
_ABOUT_THE_PASSAGE = re.compile(r"(?:The|This) passages? (?:discuss|describe|is about|does not)")
"""Given one passage with no answer in it, a small model sums it up instead."""


def reading_for(thread: Thread, step: SubQuestion) -> list[str]:
    """The few passages from which a sub-question is answered first."""
    handles = step.likely if thread.bench.guided else step.passages
    room = max(thread.bench.evidence_characters // 3, 1400)
    return within(thread, handles, room)[:_MOST_READ_TOGETHER]


def second_opinions(thread: Thread, step: SubQuestion) -> tuple[str, ...]:
    """Of each source that gave no answer so far, the best passage that seems to hold one.

    A chain of hops gets none: it follows one thing, and its last step is asked about that.
    """
    if is_a_link(thread, step) or earlier_steps(thread, step):
        return ()
    heard, best = {citation.source for citation in step.citations}, dict[str, str]()
    for passage in map(thread.passage, step.answering):
        is_new = not (passage.source in heard or thread.source(passage.source).panel_output_of)
        if is_new and _names_the_subject(passage, step):
            best.setdefault(passage.source, passage.handle)
    was_alone = list(best.values()) == reading_for(thread, step)
    return () if was_alone else tuple(best.values())[:_MOST_READ_ALONE]


def with_findings(thread: Thread, step: SubQuestion, reply: Prose) -> tuple[Sentence, ...]:
    """The step's answers, once this reply has been read."""
    found = [claim for claim in reply.claims if claim.citations]
    if is_a_link(thread, step):
        # A sentence after the name only explains it, and would be put into the next step too.
        found[1:] = [claim for claim in found[1:] if is_a_name(claim.text.rstrip(".。"))]
    if not step.to_read:
        return tuple(found)
    further = (claim for claim in found[:1] if not _ABOUT_THE_PASSAGE.match(claim.text))
    return (*step.findings, *(claim for claim in further if _is_new(claim, step)))


def is_a_link(thread: Thread, step: SubQuestion) -> bool:
    """Whether another step waits for its answer."""
    return any(step.id in later.after for later in thread.plan)


def earlier_steps(thread: Thread, step: SubQuestion) -> list[SubQuestion]:
    """Those before it that answered a part of the same requirement."""
    return [other for other in built_on(thread, step) if other.findings]


def built_on(thread: Thread, step: SubQuestion) -> list[SubQuestion]:
    """The steps whose answers it may need.

    A planner often writes "that town" for `#1`, so this goes beyond what a step waits for.
    """
    before = takewhile(lambda other: other.id != step.id, thread.steps)
    chain_of = None if step.option else step.requirement
    return [
        other
        for other in before
        if other.id in step.after or (chain_of is not None and other.requirement == chain_of)
    ]


def _names_the_subject(passage: Passage, step: SubQuestion) -> bool:
    """To `notes.reader`, the census of any town answers a question about this one."""
    names = terms(" ".join(word for word in step.text.split()[1:] if word != word.lower()))
    return 2 * len(names & terms(f"{passage.trail} {passage.text}")) >= len(names)


def _is_new(answer: Sentence, step: SubQuestion) -> bool:
    """Whether it is neither a part of a known answer, nor one of them with more words."""

    def repeats(known: Sentence) -> bool:
        new, old = (terms(sentence.text) - terms(step.text) for sentence in (answer, known))
        # A bare yes or no has no words of its own.
        return new <= old or old <= new if new and old else answer.text == known.text

    return not any(map(repeats, step.findings))
