"""The workers, as the supervisor sees them. No call here waits."""

from concurrent.futures import Future
from typing import Protocol

from moot.deliberation.effects import Job
from moot.deliberation.events import Draft, JobEvent
from moot.deliberation.thread import Thread
from moot.models.engine import Footprint
from moot.models.spec import ModelSpec
from moot.prompts.assignment import Assignment
from moot.records import Record

LIBRARIAN = "moot:librarian"


def lane_of(node: str, server: str = "") -> str:
    """The supervisor's own node has no label."""
    return f"{node}/{server}"


class WorkerLost(Exception):
    """A worker's process died. Its work may be tried again."""


class Pulse(Record):
    """What a seat is doing."""

    doing: str = ""
    text: str = ""
    beats: int = 0
    """Goes up with every sign of life."""


class Workers(Protocol):
    """A future fails with MootError where trying again cannot help, or with anything else."""

    def measure(self, seat: str, model: ModelSpec) -> Future[Footprint]: ...

    def take_turn(self, key: str, assignment: Assignment, share: int) -> Future[Draft]: ...

    def pulse(self, seat: str) -> Future[Pulse]: ...

    def cancel(self, seat: str, key: str) -> None:
        """Ask a seat to stop at its next token."""

    def unload(self, seat: str) -> Future[None]:
        """A seat's model, or for LIBRARIAN the checker's."""

    def kill(self, seat: str) -> None:
        """End a seat's process. The next call starts a new one."""

    def dismiss(self) -> None:
        """End every worker's process. The next calls start new ones."""

    def errand(self, job: Job, thread: Thread) -> Future[JobEvent]:
        """Any job but a turn or a timer."""

    def errand_progress(self) -> Future[dict[str, str]]:
        """What is being done for each thread."""

    def count_queue(self, length: int) -> None: ...
