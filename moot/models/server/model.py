"""A model behind a server."""

import re
import time
from contextlib import suppress
from dataclasses import replace

from moot.errors import MootError
from moot.models.engine import Footprint
from moot.models.request import (
    Commentary,
    Completion,
    Conversation,
    PromptTooLong,
    Request,
    Usage,
    Watcher,
)
from moot.models.server.connection import Connection, server_root
from moot.models.server.dialect import Dialect, Served
from moot.models.server.output import Output, without_special_tokens
from moot.models.server.payloads import quoted
from moot.models.server.recognition import recognise
from moot.models.server.turn import UNASKED_THOUGHT, Habits, ServerTurn
from moot.models.spec import ModelSpec

_GLANCE_SECONDS = 3
"""For a question that cannot be cancelled, and whose answer moot can do without."""
_FRESH_SECONDS = 5
"""Less than it takes the owner to start a server anew, with the larger context that it needs."""
_TEMPLATE_TOKENS, _MESSAGE_TOKENS = 160, 10
_BYTES_PER_TOKEN = 3
"""Errs on the safe side, for a server that offers no tokenizer. A digit is often a token."""
_ALWAYS_READ = 2048
"""No server's default context is smaller."""
_CRAMPED = 8192


def server_footprint(spec: ModelSpec, budget: int) -> Footprint:
    """A server that does not answer is taken to have one slot. Its turn will say what is wrong."""
    slots = spec.slots or (served.slots if (served := ServerModel(spec).glance()) else 0)
    return Footprint(need=0, budget=budget, lane=server_root(spec.source), width=slots or 1)


class ServerModel:
    """Several threads may take turns with it at once: each has a connection of its own.

    `timeout` is the longest that the server may be silent, and `patience` the longest that it may
    be busy, by default the same.
    """

    def __init__(
        self, spec: ModelSpec, timeout: float = _GLANCE_SECONDS, patience: float | None = None
    ) -> None:
        self.notices: list[str] = []
        self.kind: type[Dialect] | None = None
        self.served: Served | None = None
        """What the server said last."""
        self._spec, self._habits, self._fresh_until = spec, Habits(), 0.0
        self._timeout, self._patience = timeout, timeout if patience is None else patience

    @property
    def context(self) -> int:
        return self._context(self.served) if self.served else self._spec.context

    def glance(self) -> Served | None:
        """What the server says at once, without loading the model."""
        with suppress(MootError, ConnectionError):
            self._meet(Connection(self._spec, _GLANCE_SECONDS), may_load=False)
        return self.served

    def require_listed(self) -> None:
        """Some servers answer to any name, with whichever model they have."""
        connection = Connection(self._spec, self._timeout, self._patience)
        server, served = self._meet(connection, may_load=False)
        if not served.is_listed:
            raise server.no_such_model(served.id)

    def room(self, conversation: Conversation) -> int:
        """`complete` has the last word, since it can wait for a server that is not ready."""
        served = self.served if time.monotonic() < self._fresh_until else self.glance()
        if not (served and served.is_loaded and self.kind):
            return self._spec.context
        server = self.kind(Connection(self._spec, _GLANCE_SECONDS), [])
        return self._room(server, served, conversation)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started, commentary = time.monotonic(), Commentary(watch)
        connection = Connection(self._spec, self._timeout, self._patience, commentary.tick)
        commentary.tell("loading its model")
        # Asked for each turn: the server may have dropped the model, or been started anew.
        server, served = self._meet(connection, may_load=True)
        needed = request.budget.max_tokens + request.budget.thinking_tokens
        try:
            if self._room(server, served, request.conversation) < needed:
                raise PromptTooLong(f"The prompt leaves fewer than {needed} tokens of context.")
            turn = ServerTurn(connection, server, served, self._habits, commentary, request)
            schema_fault, outputs = turn.take(), turn.outputs
        finally:
            self.notices = self._remarks(server, served)
        notices = dict.fromkeys(connection.notices)
        if schema_fault:
            notices[
                f"{self._spec.label} was asked without its server enforcing a schema, and moot "
                f"checked the reply's form itself. {schema_fault}"
            ] = None
        is_blind = not (served.context or outputs[-1].prompt_tokens)
        if is_blind and _estimate(_text(request.conversation)) > _ALWAYS_READ:
            notices[
                f"The server of {self._spec.label} reports neither its context nor what it read, "
                f"so moot cannot tell if it cuts a prompt. It needs {self.context:,} tokens of "
                "context; if it has fewer, set the model's `context`."
            ] = None
        usage = self._usage(outputs, time.monotonic() - started)
        return Completion(text=outputs[-1].text, usage=usage, notices=tuple(notices))

    def close(self) -> None:
        """No connection outlives its turn, and the server unloads its own models."""

    def _meet(self, connection: Connection, may_load: bool) -> tuple[Dialect, Served]:
        server = recognise(connection, self.kind)
        # Which model is first may change in the middle of a thread.
        known = self.served.id if self.served and server.lists(self.served.id) else ""
        name = self._spec.source.partition("#")[2] or known or server.first_model()
        served = server.describe(name, self._spec.context, may_load)
        served = replace(served, aliases=f"{served.aliases} {self._spec.family}")
        if not served.family.has_off_switch:
            served = replace(served, must_think=True)
        self.kind, self.served = type(server), served
        self.notices = self._remarks(server, served)
        self._fresh_until = time.monotonic() + _FRESH_SECONDS
        return server, served

    def _context(self, served: Served) -> int:
        return min(filter(None, (self._spec.context, served.context, self._habits.context)))

    def _room(self, server: Dialect, served: Served, conversation: Conversation) -> int:
        text = _text(conversation)
        used = server.count_tokens(served, text) or _estimate(text)
        unasked = UNASKED_THOUGHT * (served.must_think or self._habits.thinks_unasked)
        markup = _TEMPLATE_TOKENS + _MESSAGE_TOKENS * len(conversation.messages)
        return self._context(served) - used - markup - unasked

    def _remarks(self, server: Dialect, served: Served) -> list[str]:
        label, habits = self._spec.label, self._habits
        notices = [served.notice]
        if not served.is_listed:
            notices.append(
                f"The server of {label} does not list '{quoted(served.id)}', so another model may "
                "be answering. `moot doctor` names those that it has."
            )
        if habits.context:
            notices.append(
                f"The server of {label} read only {habits.context:,} tokens of a longer prompt. "
                f"That reply was dropped, and prompts are now fitted. {server.more_context}"
            )
        elif (context := self._context(served)) < min(self._spec.context, _CRAMPED):
            notices.append(
                f"{label} has only {context:,} tokens of context on {server.name}. "
                f"{server.more_context}"
            )
        if habits.thinks_unasked:
            notices.append(f"{label} thinks even when asked not to, which makes its turns slower.")
        if habits.shares_context:
            notices.append(
                f"The slots of {label}'s server share a context too small for turns side by "
                f"side, so they go one by one. {server.more_context}"
            )
        return list(filter(None, notices))

    def _usage(self, outputs: list[Output], seconds: float) -> Usage:
        last = outputs[-1]
        read = sum(output.prompt_tokens for output in outputs)
        cached = min(read, sum(output.cached_tokens for output in outputs))
        stop_reason = last.finish if last.finish in ("length", "loop") else "stop"
        return Usage(
            model=self._spec.label,
            prompt_tokens=read,
            evaluated_tokens=read - cached,
            cached_tokens=cached,
            completion_tokens=sum(o.completion_tokens or o.pieces for o in outputs),
            seconds=round(seconds, 2),
            stop_reason="reasoning" if last.thought and not last.text else stop_reason,
            attempts=1,
        )


def _text(conversation: Conversation) -> str:
    texts = (conversation.system, *(message.text for message in conversation.messages))
    return without_special_tokens("\n".join(texts))


def _estimate(text: str) -> int:
    rest, digits = re.subn(r"[0-9]", "", text)
    return digits + len(rest.encode()) // _BYTES_PER_TOKEN
