"""The workers, as the supervisor sees them. No call here waits."""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Protocol

from moot.deliberation.bench import Seat
from moot.deliberation.closing import Lesson
from moot.deliberation.effects import Job
from moot.deliberation.events import JobEvent, Replied
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.models.engine import Footprint
from moot.records import Record

LIBRARIAN = "moot:librarian"
MEASURING = "measuring"


def lane_of(node: str, server: str = "") -> str:
    """The supervisor's own node has no label."""
    return f"{node}/{server}"


class WorkerLost(Exception):
    """A worker's process died. Its work may be tried again."""


class Pulse(Record):
    """What a turn is doing."""

    doing: str = ""
    text: str = ""
    tokens: int = 0
    """How often the text has changed, which takes at least a token."""
    beats: int = 0
    """Goes up with every sign of life."""


Pulses = dict[str, Pulse]
"""By the key of each turn under way. A download is under MEASURING."""


class Workers(Protocol):
    """A future fails with MootError where trying again cannot help, or with anything else.

    A host is the process that holds a model for all the seats that share it on one node.
    """

    def host_of(self, seat: Seat) -> str: ...

    def measure(self, host: str) -> Future[Footprint]: ...

    def teach(self, seat: str, lessons: Sequence[Lesson]) -> Future[None]:
        """Give a seat its lessons, which it holds from then on."""

    def take_turn(
        self, host: str, key: str, thread: Thread, turn: Turn, share: int
    ) -> Future[Replied]:
        """Have the turn's seat make its next request."""

    def pulse(self, host: str) -> Future[Pulses]: ...

    def cancel(self, host: str, key: str) -> None:
        """Ask a turn to stop at its next token."""

    def unload(self, host: str) -> Future[None]:
        """A host's model, or for LIBRARIAN the checker's."""

    def kill(self, name: str) -> None:
        """End a host's or a seat's process. The next call starts a new one."""

    def dismiss(self) -> None:
        """End every worker's process. The next calls start new ones."""

    def errand(self, job: Job, thread: Thread) -> Future[JobEvent]:
        """Any job but a turn or a timer."""

    def errand_progress(self) -> Future[dict[str, str]]:
        """What is being done for each thread."""

    def count_queue(self, length: int) -> None: ...
