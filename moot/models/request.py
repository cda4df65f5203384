"""What a model is asked, and what it gives back, whichever back end runs it."""

from collections.abc import Callable
from datetime import date
from typing import Literal, Protocol, Self

from pydantic import Field, model_validator

from moot.errors import MootError
from moot.records import Record


class Message(Record):
    role: Literal["user", "assistant"]
    text: str


class Conversation(Record):
    system: str
    messages: tuple[Message, ...]
    """They alternate. The first and the last are the user's."""
    today: date
    """The thread's, so that midnight changes nothing."""
    shared: int = Field(default=0, ge=0)
    """How many leading characters of the first message other conversations with this system text
    have in common with this one. The model reads those once."""
    keep: bool = False
    """Whether it will go on, with a reply and another message. Its state is then kept."""
    aside: int = Field(default=0, ge=0)
    """How many characters at the end are for this request alone, and absent when it goes on."""

    @model_validator(mode="after")
    def _alternates(self) -> Self:
        roles = [message.role for message in self.messages]
        if roles != ["user", "assistant"] * (len(roles) // 2) + ["user"]:
            raise ValueError("messages must alternate, and begin and end with the user's")
        if self.shared > len(self.messages[0].text):
            raise ValueError("more is shared than the first message holds")
        return self

    def extended(self, text: str) -> Self:
        """With more text at the end of the last message, for this request alone."""
        last = Message(role="user", text=self.messages[-1].text + text)
        return self.but(messages=(*self.messages[:-1], last), aside=self.aside + len(text))

    def continued(self, reply: str, text: str) -> Self:
        """With the model's reply, and the user's next message."""
        exchange = Message(role="assistant", text=reply), Message(role="user", text=text)
        return self.but(messages=(*self.messages, *exchange), aside=0)


class Budget(Record):
    max_tokens: int
    """Room for the reply."""
    thinking_tokens: int = 0
    """Room for reasoning; 0 switches it off."""
    temperature: float = 0.0
    seed: int = 0


class Request(Record):
    conversation: Conversation
    budget: Budget
    json_schema: str = ""
    """As JSON text. Empty for free Markdown."""


class Usage(Record):
    model: str
    prompt_tokens: int = 0
    evaluated_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0.0
    stop_reason: str = ""
    attempts: int = 0

    def plus(self, later: "Usage") -> "Usage":
        return later.but(
            prompt_tokens=self.prompt_tokens + later.prompt_tokens,
            evaluated_tokens=self.evaluated_tokens + later.evaluated_tokens,
            cached_tokens=self.cached_tokens + later.cached_tokens,
            completion_tokens=self.completion_tokens + later.completion_tokens,
            seconds=round(self.seconds + later.seconds, 2),
            attempts=self.attempts + later.attempts,
        )


class Completion(Record):
    text: str
    """What the model wrote, less its reasoning."""
    usage: Usage
    """Its stop reason is `stop`; `length` if it was cut off; `loop` if runaway white space or
    repetition was stopped; or `reasoning` if nothing else was written."""
    notices: tuple[str, ...] = ()
    """What the owner should know about this turn."""


class PromptTooLong(MootError):
    """Raised by `complete` if a prompt proves too long, although `room` let it pass."""


class Cancelled(Exception):
    """Raised by a `Watcher` to stop a turn."""


Watcher = Callable[[str, str], None]
"""Called often with what the model is doing and the reply so far. It may raise `Cancelled`."""
WAITING = "waiting for"
"""How that begins when a server keeps the model from working."""


class Commentary:
    """Tells a watcher what goes on, also while no token comes."""

    def __init__(self, watch: Watcher) -> None:
        self._watch, self._doing, self._text = watch, "reading", ""

    def tell(self, doing: str, text: str = "") -> None:
        self._doing, self._text = doing, text
        self._watch(doing, text)

    def tick(self, doing: str = "") -> None:
        """A sign of life, with what it does meanwhile if that is something else."""
        self._watch(doing or self._doing, self._text)


class Model(Protocol):
    """A loaded model."""

    notices: list[str]
    """What the owner should know about how it was loaded."""

    def room(self, conversation: Conversation) -> int:
        """Tokens of context left after this conversation, by the model's own tokenizer."""

    def complete(self, request: Request, watch: Watcher) -> Completion: ...

    def close(self) -> None: ...
