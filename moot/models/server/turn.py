"""One turn on a server: within the thinking budget, and from a prompt that was read whole."""

import random
from contextlib import closing
from dataclasses import dataclass, replace

from moot.models.request import PromptTooLong, Request, Watcher
from moot.models.server.connection import Connection
from moot.models.server.dialect import ChatCall, Dialect, Served
from moot.models.server.failures import Crowded
from moot.models.server.families import Sampling
from moot.models.server.output import Output, without_special_tokens

UNASKED_THOUGHT = 512
"""Tokens for the thinking of a model that cannot be kept from it."""
_CLOSING_TOKENS = 40
"""With which a server that keeps the budget itself may wind a thought up."""
_SPENT = 0.9
"""The share of a budget that is taken for all of it, since tokens can only be counted low."""
_SMALLEST_CONTEXT, _SMALLEST_DEFAULT = 512, 2048
_PADDING = 64
_CROWDED_ATTEMPTS = 4
_THOUGHT_SO_FAR = "\n\nYour thinking so far:\n{}"


@dataclass
class Habits:
    """What a model's turns have shown that its server did not say. Threads only ever add to it."""

    context: int = 0
    thinks_unasked: bool = False
    shares_context: bool = False


class Commentary:
    """Tells the watcher what goes on, also while the server says nothing."""

    def __init__(self, watch: Watcher) -> None:
        self._watch, self._last = watch, ("reading", "")

    def tell(self, doing: str, text: str = "") -> None:
        self._last = doing, text
        self._watch(doing, text)

    def tick(self, waiting_for: str) -> None:
        self._watch(*((waiting_for, "") if waiting_for else self._last))


@dataclass
class ServerTurn:
    connection: Connection
    server: Dialect
    served: Served
    habits: Habits
    commentary: Commentary
    request: Request

    def take(self, user: str) -> list[Output]:
        """What each request gave. The last one holds the post."""
        budget = self.request.thinking_tokens
        may_think, first = self._may_think(budget), self._ask(user, budget)
        is_unasked = bool(first.thought) and not may_think
        self.habits.thinks_unasked |= is_unasked
        is_crowded_out = first.finish == "length" and (is_unasked or not first.text)
        if not first.thought or (first.finish and not is_crowded_out):
            return [first]
        # The thought is wound up here, and the answer asked for anew.
        thought = _THOUGHT_SO_FAR.format(first.thought) + self.request.wrap_up if budget else ""
        return [first, self._ask(user + without_special_tokens(thought), 0)]

    @property
    def _must_think(self) -> bool:
        return self.served.must_think or self.habits.thinks_unasked

    def _may_think(self, budget: int) -> bool:
        return self._must_think or (budget > 0 and self.served.can_think is not False)

    def _ask(self, user: str, budget: int) -> Output:
        request, served = self.request, self.served
        allowed = budget or UNASKED_THOUGHT * self._must_think
        thinks = self._may_think(budget)
        system = request.prompt.system
        if budget and not served.family.thinks_with_system:
            system, user = "", f"{system}\n\n{user}"
        call = ChatCall(
            system=system,
            user=user,
            max_tokens=request.max_tokens + allowed,
            thinking_tokens=budget,
            wrap_up=request.wrap_up if budget else "",
            sampling=served.family.sampling if thinks else Sampling(request.temperature),
            seed=request.seed,
        )
        output = self._run_when_there_is_room(call)
        self._require_all_read(call, output)
        return output

    def _run_when_there_is_room(self, call: ChatCall) -> Output:
        for _ in range(_CROWDED_ATTEMPTS - 1):
            try:
                return self._run(call)
            except Crowded:
                self.habits.shares_context = True
        return self._run(call)

    def _run(self, call: ChatCall) -> Output:
        """Its `finish` is empty if the thought was stopped here."""
        while self.habits.shares_context:
            # At random, so that turns which failed together do not start together again.
            self.connection.pause(random.uniform(0.02, 0.5), "room in its server")
            if self.server.is_idle(self.served):
                break
        output = Output()
        self.commentary.tell("reading")
        with closing(self.server.chat(self.served, call)) as deltas:
            for delta in deltas:
                output.add(delta)
                if self._needs_winding_up(call, output):
                    return replace(output, finish="")
                if output.text:
                    self.commentary.tell("writing", output.text)
                else:
                    self.commentary.tell("thinking" if output.thought else "reading")
        if not output.finish:
            raise self.connection.hung_up()
        return output

    def _needs_winding_up(self, call: ChatCall, output: Output) -> bool:
        """A thought that runs on, or that the server broke off and that would go on in the post."""
        if not (budget := call.thinking_tokens):
            return False
        if not output.text:
            return output.thought_tokens > budget + _CLOSING_TOKENS
        is_spent = self.server.keeps_budget and output.thought_tokens >= _SPENT * budget
        return is_spent and call.wrap_up.strip() not in output.thought

    def _require_all_read(self, call: ChatCall, output: Output) -> None:
        """A server that makes room by dropping a part of the prompt shows it only in its counts."""
        read, context = output.prompt_tokens, self.served.context
        if context and read + output.completion_tokens >= context:
            raise PromptTooLong(f"The prompt and the reply filled a context of {context} tokens.")
        words = len(f"{call.system} {call.user}".split())
        is_round = read >= _SMALLEST_DEFAULT and 1 in (read.bit_count(), (read + 1).bit_count())
        if not (_SMALLEST_CONTEXT <= read < words or (is_round and not context)):
            return
        # Either may be chance. But only a server that cuts reads no more of a longer prompt.
        longer = replace(call, user=call.user + " so" * _PADDING, max_tokens=1, thinking_tokens=0)
        again = self._run(longer).prompt_tokens
        if abs(again - read) < _PADDING // 2 or read < again < words:
            self.habits.context = read
            raise PromptTooLong(f"The server read only {read} tokens of the prompt.")
