"""Which file does which task."""

from collections.abc import Callable

from moot.deliberation.events import Replied, Unreadable
from moot.deliberation.work import Task
from moot.models.request import PromptTooLong
from moot.tasks import (
    answer,
    compare,
    conclude,
    grade,
    judge,
    objections,
    plan,
    read,
    revise,
    round_post,
    trial,
)
from moot.tasks.desk import Desk, UnreadableError

TASKS: dict[Task, tuple[Callable[[Desk], Replied], str]] = {
    "plan": (plan.perform, "planning"),
    "read": (read.perform, "answering a step"),
    "round": (round_post.perform, "researching"),
    "object": (objections.perform, "testing claims"),
    "answer": (answer.perform, "answering you"),
    "compare": (compare.perform, "comparing"),
    "conclude": (conclude.perform, "concluding"),
    "revise": (revise.perform, "answering doubts"),
    "trial": (trial.perform, "on trial as the judge"),
    "judge": (judge.perform, "judging"),
    "grade": (grade.perform, "grading"),
}
"""With what the owner is told that the seat is doing."""


def perform(desk: Desk) -> Replied:
    """The turn's next request, as an event that lacks only its key and time."""
    try:
        event = TASKS[desk.turn.task][0](desk)
    except (UnreadableError, PromptTooLong) as error:
        event = Unreadable(reason=str(error))
    return event.but(usage=desk.usage, notices=tuple(dict.fromkeys(desk.notices)))
