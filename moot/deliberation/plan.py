"""The plan of a thread's research."""

from typing import Literal

from moot.evidence.records import Citation, Sentence
from moot.records import Part, Record

Concern = Literal["world", "owner", "both"]
Machine = Literal["no", "specification", "current state"]


class Step(Record):
    """One sub-question. Code searches for it, and a seat reads its answer if another needs it."""

    id: str
    """Such as `Q2`."""
    question: str
    """`#1` in it stands for the answer to `Q1`."""
    after: tuple[str, ...] = ()
    terms: str = ""
    """The planner's words for a search."""
    requirement: int | None = None
    """The index of the requirement that it serves. None for one that the owner added later."""
    is_private: bool = False
    """Whether it is about the owner's affairs, or holds an answer that came from them."""
    status: Literal["waiting", "searching", "reading", "done", "skipped", "dropped"] = "waiting"
    query: str = ""
    """The question with those answers put in, once it is begun."""
    passages: tuple[str, ...] = ()
    """Handles, best first."""
    findings: tuple[Sentence, ...] = ()
    """The answer that was read from the passages, if it was read and found."""
    has_private_answer: bool = False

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


class Plan(Part):
    requirements: tuple[str, ...]
    """What the owner asks. Until there is a plan, the whole question."""
    steps: tuple[Step, ...] = ()
    title: str = ""
    meaning: str = ""
    """A follow-up's question, as the planner worded it to stand alone."""
    concerns: Concern = "world"
    """Whose affairs the question is about. The owner's own are not searched for on the web."""
    machine: Machine = "no"
    """What the question needs to know of this computer."""
    is_wide: bool = False
    """Whether the steps can be split among the researchers."""
    reads_every_step: bool = False
    """For a thread that ends with its research, and so has no writer to answer the steps."""
    seconds: float = 0
    """Of the model's time for planning and reading, so that an interruption does not count."""

    @property
    def is_personal(self) -> bool:
        """Whether any of the question is about the owner. Then its words are private."""
        is_marked = any(s.is_private and s.requirement is not None for s in self.steps)
        return self.concerns != "world" or is_marked
