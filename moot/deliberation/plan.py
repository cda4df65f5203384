"""The plan of a thread's research, and the outline of a long conclusion, as they are stored."""

from collections.abc import Sequence
from typing import Literal

from moot.evidence.records import Citation, Prose, Sentence
from moot.records import Record


class SubQuestion(Record):
    """One step of the plan. It is searched for, and then answered from what was found."""

    id: str
    """Such as `Q2`."""
    question: str
    """`#1` in it stands for the answer to `Q1`."""
    after: tuple[str, ...] = ()
    synonyms: str = ""
    """Other words in which a source might say it."""
    requirement: int | None = None
    """The index of the requirement that it serves. None for one that the owner added later."""
    option: str = ""
    criterion: str = ""
    """With `option`, where it fills a cell of a comparison."""
    status: Literal["waiting", "searching", "reading", "done", "skipped", "dropped"] = "waiting"
    query: str = ""
    """The question with those answers put in, once it is begun."""
    passages: tuple[str, ...] = ()
    """Handles, best first."""
    likely: tuple[str, ...] = ()
    """Those of them that the ranking models take to hold the answer."""
    answering: tuple[str, ...] = ()
    silent: tuple[str, ...] = ()
    """Of those that `notes.reader` judged: the ones that answer it, and the rest."""
    to_read: tuple[str, ...] = ()
    """Passages that are still to be read one by one, after the best were read together."""
    findings: tuple[Sentence, ...] = ()
    """Each answer that was read from the passages, with its quotation."""

    @property
    def text(self) -> str:
        return self.query or self.question

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "searching", "reading")

    @property
    def citations(self) -> list[Citation]:
        return [citation for found in self.findings for citation in found.citations]

    @property
    def cited(self) -> list[str]:
        """The handles of the passages that its findings quote."""
        return list(dict.fromkeys(citation.passage for citation in self.citations))


def last_steps(steps: Sequence[SubQuestion]) -> list[SubQuestion]:
    """Those that none of the others waits for."""
    waited_for = {name for step in steps for name in step.after}
    return [step for step in steps if step.id not in waited_for]


class Proposal(Record):
    """A plan as a model wrote it, once it has been checked against the question."""

    requirements: tuple[str, ...]
    steps: tuple[SubQuestion, ...]
    title: str = ""
    meaning: str = ""


SectionKind = Literal[
    "answer",
    "table",
    "topic",
    "findings",
    "options",
    "copy",
    "product",
    "risks",
    "validation",
    "open",
    "actions",
]


class Section(Record):
    """One part of a report or memo."""

    id: str
    kind: SectionKind
    heading: str = ""
    steps: tuple[str, ...] = ()
    """The sub-questions from whose passages it is written."""
    prose: Prose | None = None
    """None until it is written, and only a remark if it could not be."""
    raw: str = ""
    awaits_check: bool = False
