"""What a model is asked, and what it gives back, whichever back end runs it."""

from collections.abc import Callable
from datetime import date
from typing import Protocol

from moot.errors import MootError
from moot.records import Record


class Prompt(Record):
    system: str
    shared: tuple[str, ...]
    """Blocks that only grow from turn to turn. State is saved where the last one ends."""
    tail: str
    today: date
    """For templates that print the date. It is the thread's, so that midnight changes nothing."""


class Move(Record):
    """One step of a post. A back end that cannot be steered ignores moves."""

    cue: str = ""
    """Put in the model's mouth and left out of the post."""
    lead: str = ""
    """Put in the model's mouth and kept."""
    choices: tuple[str, ...] = ()
    """The model picks one, which is kept."""
    way_out: str = ""
    """One more choice, after which nothing else is written in this move."""
    tokens: int = 0
    """No new sentence begins after this many."""
    sentences: int = 100
    cite: bool = True
    only_if_new: bool = False
    """Left out if the post has said as much already."""
    new_paragraph: bool = True
    new_line: bool = False
    """Goes before `new_paragraph`."""
    lines: str = ""
    """A pattern. The move ends before the first line that does not begin with it."""


class Quotable(Record):
    """A real sentence of a passage, or a claim of the discussion, that a post may cite."""

    handle: str
    text: str


class Request(Record):
    prompt: Prompt
    moves: tuple[Move, ...]
    quotables: tuple[Quotable, ...] = ()
    takes_handles: bool = True
    """Whether the model may write handles by itself. If not, it picks among likely ones."""
    opens_with_handles: bool = False
    """Whether a line may begin with one. Otherwise a small model starts by copying a passage."""
    exits: tuple[str, ...] = ()
    """A reply that begins with one of these ends with its first line."""
    stops: tuple[str, ...] = ()
    """A sentence that begins with one of these starts another prompt, and ends the reply."""
    max_tokens: int
    """Room for the post, citations included."""
    thinking_tokens: int = 0
    """Room for reasoning; 0 switches it off."""
    wrap_up: str = ""
    """Ends reasoning that has used its room. Cut off without a word, it goes on in the post."""
    temperature: float = 0.0
    seed: int = 0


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
    """The post, as Markdown with the handles of `moot.evidence.markup`, without reasoning."""
    usage: Usage
    """Its stop reason is `stop`; `limit` if it was ended between sentences; `length` if it was
    cut off; or `reasoning` if nothing else was written."""
    notices: tuple[str, ...] = ()
    """What the owner should know about this turn."""


class PromptTooLong(MootError):
    """Raised by `complete` if a prompt proves too long, although `room` let it pass."""


class Cancelled(Exception):
    """Raised by a `Watcher` to stop a turn."""


Watcher = Callable[[str, str], None]
"""Called often with what the model is doing and the post so far. It may raise `Cancelled`."""
WAITING = "waiting for"
"""How that begins when a server keeps the model from working."""


class Model(Protocol):
    """A loaded model."""

    notices: list[str]
    """What the owner should know about how it was loaded."""

    def room(self, prompt: Prompt) -> int:
        """Tokens of context left after this prompt, by the model's own tokenizer."""

    def complete(self, request: Request, watch: Watcher) -> Completion: ...

    def close(self) -> None: ...
