"""What the core asks of the world. Effects are committed with the state, then carried out."""

from typing import Literal

from moot.deliberation.closing import Lesson
from moot.records import Record


class Job(Record):
    """Work whose result comes back as an event with the same key. Repeating it is harmless."""

    thread: str
    kind: Literal["survey", "source", "turn", "act", "appoint", "review", "inspect", "timer"]
    subject: str = ""
    """The id of the action, turn or post that it is for."""
    serial: int = 0
    due: float = 0

    @property
    def key(self) -> str:
        return f"{self.thread}/{self.kind}/{self.subject}/{self.serial}/{self.due:.3f}"


class Start(Record):
    job: Job


class Stop(Record):
    """The job is done, or no longer wanted."""

    job: Job


class Say(Record):
    heading: str
    text: str
    mention: bool = False
    receipt: str | None = None
    """Comes back in a `Delivered` event."""
    choices: tuple[str, ...] = ()
    """Commands that answer it: `/conclude`, or `/allow A2` and `/refuse A2`."""


class Reply(Record):
    """The answer to the owner's message that caused this step."""

    text: str


class Show(Record):
    """Something that takes rendering."""

    what: Literal[
        "opening", "plan", "step", "grounding", "actions", "leave",
        "post", "comparison", "gate", "claims",
    ]  # fmt: skip
    ids: tuple[str, ...] = ()
    """Of the post, step or actions."""


class Learn(Record):
    lesson: Lesson


class Unlearn(Record):
    lesson_id: str


Effect = Start | Stop | Say | Reply | Show | Learn | Unlearn
