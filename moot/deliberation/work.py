"""What the seats still have to do, what each remembers of its research, and who judges."""

from typing import Literal

from moot.evidence.records import Prose
from moot.models.request import Usage
from moot.records import Part, Record

Task = Literal[
    "plan", "read", "round", "object", "answer", "compare",
    "conclude", "revise", "trial", "judge", "grade",
]  # fmt: skip
"""Each is a file in `moot.tasks`."""

IN_A_ROUND: tuple[Task, ...] = ("round", "object")


class Entry(Record):
    """One part of a seat's conversation. Passages and posts are kept by name, not by text."""

    kind: Literal["told", "said", "passage", "post", "dropped"] = "told"
    """`said` is the seat's own reply. `dropped` gave way when the window filled."""
    name: str = ""
    """Of what it shows, so that nothing is shown twice."""
    text: str = ""
    is_private: bool = False


class Turn(Record):
    """A seat's piece of work. It takes one request or, with actions between them, many."""

    id: str
    seat: str
    task: Task
    subject: str = ""
    """The id of the step, post or trial case that it is for."""
    claims: tuple[str, ...] = ()
    """The ids of the sentences to judge."""
    round: int
    asked: str = ""
    """The owner's direct question."""
    status: Literal["queued", "running", "acting", "waiting"] = "queued"
    run: int = 0
    """Counts the times that it was handed out, so that a late result is recognised."""
    crashes: int = 0
    entries: tuple[Entry, ...] = ()
    """Its conversation so far. Until it has one, the seat's memory stands in."""
    is_writing: bool = False
    """Whether the seat has chosen to stop researching."""
    sections: tuple[Prose, ...] = ()
    """Of a memo or report: those that are written."""
    raw: str = ""
    refusal: str = ""
    """Why its last attempt was refused."""
    discarded: tuple[str, ...] = ()
    waits_until: float = 0
    usage: Usage | None = None


class Spent(Record):
    """The cost of a turn that made no post."""

    seat: str
    task: Task
    usage: Usage


class Work(Part):
    turns: tuple[Turn, ...] = ()
    turns_made: int = 0
    memories: dict[str, tuple[Entry, ...]] = {}  # noqa: RUF012 (pydantic copies it)
    """By seat: the conversation that its next turn goes on from."""
    spent: tuple[Spent, ...] = ()
    is_owner_away: bool = False
    """Since a request to use the web went unanswered, no seat waits until the owner writes."""


class Judge(Part):
    who: Literal["undecided", "on trial", "model", "encoder"] = "undecided"
    answers: dict[str, bool] = {}  # noqa: RUF012 (pydantic copies it)
    """By sentence of the trial: whether the model took it to hold."""
