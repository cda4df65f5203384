"""A seat: the actor that holds one agent's lessons, and runs its tasks on its model."""

from collections.abc import Sequence

from moot.deliberation.closing import Lesson
from moot.deliberation.events import Replied
from moot.deliberation.thread import Thread
from moot.deliberation.work import Turn
from moot.models.request import Model
from moot.tasks.desk import Desk
from moot.tasks.table import perform


class SeatActor:
    """Its research is committed with the thread after each request, so it survives this process."""

    def __init__(self, name: str, lessons: Sequence[Lesson] = ()) -> None:
        self._name, self._lessons = name, lessons

    def __repr__(self) -> str:
        return self._name

    def learn(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons

    def take_turn(self, thread: Thread, turn: Turn, model: Model) -> Replied:
        # The model's host watches the request, since it is there that a turn is stopped.
        return perform(Desk(thread, turn, model, lambda *_: None, self._lessons))
