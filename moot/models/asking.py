"""The two ways to ask a model, in the same words whichever back end runs it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from moot.models.request import (
    Budget,
    Completion,
    Conversation,
    Model,
    PromptTooLong,
    Request,
    Usage,
    Watcher,
)
from moot.models.schemas import describe, portable_schema, unfenced

__all__ = ["Decision", "decide", "describe", "room", "write"]

T = TypeVar("T", bound=BaseModel)

_UNFINISHED = {
    "length": "it was too long, and was cut off",
    "loop": "it kept repeating itself",
    "reasoning": "it was all reasoning, with no answer",
}
_ERRORS_SHOWN = 5


@dataclass(frozen=True)
class Decision(Generic[T]):
    value: T | None
    problem: str
    """Why the reply stayed unreadable, if there is no value."""
    text: str
    """The last reply, as it was written."""
    usage: Usage
    """Of all attempts."""
    notices: tuple[str, ...]


def room(
    model: Model, conversation: Conversation, reply_type: type[BaseModel] | None = None
) -> int:
    """Tokens left for thinking and the reply, once `write` or `decide` has added its words."""
    return model.room(_as_sent(conversation, reply_type))


def write(model: Model, conversation: Conversation, budget: Budget, watch: Watcher) -> Completion:
    """Markdown, which `watch` sees as it is written."""
    return model.complete(Request(conversation=_as_sent(conversation), budget=budget), watch)


def decide(
    model: Model,
    conversation: Conversation,
    reply_type: type[T],
    budget: Budget,
    watch: Watcher,
    *,
    described: bool = False,
) -> Decision[T]:
    """An instance of `reply_type`. A model whose reply is none is told why, and tries once more."""
    conversation = _as_sent(conversation, None if described else reply_type)
    request = Request(
        conversation=conversation, budget=budget, json_schema=portable_schema(reply_type)
    )
    replies = [model.complete(request, watch)]
    value, problem = _read(replies[0], reply_type)
    if value is None:
        with suppress(PromptTooLong):
            again = _sent_back(conversation, replies[0], problem).but(keep=False)
            replies.append(model.complete(request.but(conversation=again), watch))
            value, problem = _read(replies[1], reply_type)
    usage = reduce(Usage.plus, (reply.usage for reply in replies))
    notices = dict.fromkeys(notice for reply in replies for notice in reply.notices)
    return Decision(value, problem, replies[-1].text, usage, tuple(notices))


def _as_sent(conversation: Conversation, reply_type: type[BaseModel] | None = None) -> Conversation:
    if reply_type:
        form = describe(reply_type)
        texts = (conversation.system, *(message.text for message in conversation.messages))
        if not any(form in text for text in texts):
            conversation = conversation.extended(f"\n\n{form}")
    day = conversation.today
    dated = f"{conversation.system}\n\nToday is {day:%A}, {day.day} {day:%B %Y}."
    return conversation.but(system=dated.lstrip())


def _read(reply: Completion, reply_type: type[T]) -> tuple[T | None, str]:
    if problem := _UNFINISHED.get(reply.usage.stop_reason):
        return None, problem
    try:
        return reply_type.model_validate_json(unfenced(reply.text)), ""
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}".removeprefix(": ")
            for fault in error.errors()[:_ERRORS_SHOWN]
        )
        return None, "; ".join(faults)


def _sent_back(conversation: Conversation, reply: Completion, problem: str) -> Conversation:
    if reply.usage.stop_reason in _UNFINISHED or not reply.text.strip():
        # Shown again, a reply that ran away would take the room, and be copied.
        return conversation.extended(
            f"\n\nYour first reply could not be used: {problem}. Keep this one short."
        )
    return conversation.continued(
        reply.text, f"That reply could not be used: {problem}. Send the whole JSON object again."
    )
