"""One turn on a server: within its thinking budget and schema, from a prompt read whole."""

import json
import random
import time
from contextlib import closing
from dataclasses import dataclass, field, replace

from moot.models.request import Commentary, Conversation, PromptTooLong, Request
from moot.models.server.connection import Connection
from moot.models.server.dialect import ChatCall, Dialect, Served
from moot.models.server.failures import BadRequest, Crowded
from moot.models.server.families import Sampling
from moot.models.server.output import Output, is_json, without_special_tokens
from moot.models.server.payloads import Json
from moot.models.template import WRAP_UP

UNASKED_THOUGHT = 512
"""Tokens for the thinking of a model that cannot be kept from it."""
_CLOSING_TOKENS = 40
"""With which a server that keeps the budget itself may wind a thought up."""
_SPENT = 0.9
"""The share of a budget that is taken for all of it, since tokens can only be counted low."""
_SMALLEST_CONTEXT, _SMALLEST_DEFAULT = 512, 2048
_PADDING = 64
_CROWDED_ATTEMPTS = 4
_SCHEMA_FAILURES = 2
"""After this many turns in a row that went well only without their schema, none is sent."""
_THOUGHT_SO_FAR = "\n\nYour thinking so far:\n{}"


@dataclass
class Habits:
    """What a model's turns have shown that its server did not say."""

    context: int = 0
    thinks_unasked: bool = False
    shares_context: bool = False
    refused: set[str] = field(default_factory=set)
    """Options."""
    schema_failures: int = 0
    schema_fault: str = ""


@dataclass
class ServerTurn:
    connection: Connection
    server: Dialect
    served: Served
    habits: Habits
    commentary: Commentary
    request: Request
    outputs: list[Output] = field(default_factory=list)
    """What each request gave. The last one holds the reply."""

    def take(self) -> str:
        """Returns why a schema was not enforced, if it was not."""
        schema, habits = json.loads(self.request.json_schema or "null"), self.habits
        if not schema or habits.schema_failures >= _SCHEMA_FAILURES:
            self._think_and_answer(None)
            return habits.schema_fault if schema else ""
        try:
            reply = self._think_and_answer(schema)
        except BadRequest as error:
            fault = str(error)
        else:
            if reply.finish == "length" or (reply.finish != "loop" and is_json(reply.text)):
                habits.schema_failures = 0
                return ""
            fault = f"With one, its reply {'ran on' if reply.finish == 'loop' else 'was not JSON'}."
        if is_json(self._think_and_answer(None).text):
            habits.schema_failures, habits.schema_fault = habits.schema_failures + 1, fault
        return fault

    def _think_and_answer(self, schema: Json | None) -> Output:
        conversation, budget = self.request.conversation, self.request.budget.thinking_tokens
        may_think = self._may_think(budget)
        is_apart = self._thinks_apart(schema)
        first = self._ask(conversation, budget, None if is_apart else schema, is_apart)
        if not is_apart and self._thinks_apart(schema):
            return self._think_and_answer(schema)  # The server has only now shown that it must.
        is_unasked = bool(first.thought) and not may_think
        self.habits.thinks_unasked |= is_unasked
        is_crowded_out = first.finish == "length" and (is_unasked or not first.text)
        is_unfinished = first.thought and (is_crowded_out or not first.finish)
        # Ollama applies a schema only after a thought, so a model that answers at once escapes it.
        has_escaped = schema and budget and may_think and not (first.thought or is_json(first.text))
        if not (is_apart or is_unfinished or (has_escaped and first.finish == "stop")):
            return first
        # The thought is wound up here, and the answer asked for anew.
        if budget and first.thought:
            conversation = conversation.extended(_THOUGHT_SO_FAR.format(first.thought) + WRAP_UP)
        return self._ask(conversation, 0, schema)

    def _thinks_apart(self, schema: Json | None) -> bool:
        """Whether the thought needs a request of its own, without the schema."""
        thinks = self.request.budget.thinking_tokens and self.served.can_think is not False
        return bool(schema and thinks) and not self.server.thinks_under_schema(self.habits.refused)

    @property
    def _must_think(self) -> bool:
        return self.served.must_think or self.habits.thinks_unasked

    def _may_think(self, budget: int) -> bool:
        return self._must_think or (budget > 0 and self.served.can_think is not False)

    def _ask(
        self,
        conversation: Conversation,
        thinking: int,
        schema: Json | None,
        only_thought: bool = False,
    ) -> Output:
        budget, family = self.request.budget, self.served.family
        call = ChatCall(
            messages=_messages(conversation, has_system=not thinking or family.thinks_with_system),
            max_tokens=budget.max_tokens + (thinking or UNASKED_THOUGHT * self._must_think),
            thinking_tokens=thinking,
            sampling=family.sampling if self._may_think(thinking) else Sampling(budget.temperature),
            seed=budget.seed,
            schema=schema,
        )
        output = self._run_when_there_is_room(call, only_thought)
        self._require_all_read(call, output)
        if schema and output.finish == "stop" and not output.text and is_json(output.thought):
            # LM Studio takes the JSON of some families for their reasoning.
            output = output.as_reply()
        self.outputs.append(output)
        return output

    def _run_when_there_is_room(self, call: ChatCall, only_thought: bool) -> Output:
        for _ in range(_CROWDED_ATTEMPTS - 1):
            try:
                return self._run(call, only_thought)
            except Crowded:
                self.habits.shares_context = True
        return self._run(call, only_thought)

    def _run(self, call: ChatCall, only_thought: bool = False) -> Output:
        """Its `finish` is empty if it was stopped here, at the end of its thought."""
        while self.habits.shares_context:
            # At random, so that turns which failed together do not start together again.
            self.connection.pause(random.uniform(0.02, 0.5), "room in its server")
            if self.server.is_idle(self.served):
                break
        output, progress, heard_at = Output(), None, 0.0
        self.commentary.tell("reading")
        with closing(self.server.chat(self.served, call, self.habits.refused)) as deltas:
            for delta in deltas:
                output.add(delta)
                # Empty chunks and a proxy's keep-alive lines are no sign that the model works.
                if progress != (progress := (output.pieces, output.progress)):
                    heard_at = time.monotonic()
                elif not output.finish and time.monotonic() - heard_at > self.connection.timeout:
                    raise self.connection.silent()
                is_answering = output.text and (output.thought_tokens or output.text[0] == "{")
                if self._needs_winding_up(call, output) or (only_thought and is_answering):
                    return replace(output, finish="")
                if output.finish == "loop":
                    break
                if output.text:
                    self.commentary.tell("writing", output.text)
                else:
                    self.commentary.tell("thinking" if output.thought_tokens else "reading")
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
        return is_spent and WRAP_UP.strip() not in output.thought

    def _require_all_read(self, call: ChatCall, output: Output) -> None:
        """A server that makes room by dropping a part of the prompt shows it only in its counts."""
        read, context = output.prompt_tokens, self.served.context
        if context and read + output.completion_tokens >= context:
            raise PromptTooLong(f"The prompt and the reply filled a context of {context} tokens.")
        words = sum(len(message["content"].split()) for message in call.messages)
        is_round = read >= _SMALLEST_DEFAULT and 1 in (read.bit_count(), (read + 1).bit_count())
        if not (_SMALLEST_CONTEXT <= read < words or (is_round and not context)):
            return
        # Either may be chance. But only a server that cuts reads no more of a longer prompt.
        *earlier, last = call.messages
        padded = [*earlier, last | {"content": last["content"] + " so" * _PADDING}]
        longer = replace(call, messages=padded, max_tokens=1, thinking_tokens=0, schema=None)
        again = self._run(longer).prompt_tokens
        if abs(again - read) < _PADDING // 2 or read < again < words:
            self.habits.context = read
            raise PromptTooLong(f"The server read only {read} tokens of the prompt.")


def _messages(conversation: Conversation, has_system: bool) -> list[Json]:
    system, said = conversation.system, [(each.role, each.text) for each in conversation.messages]
    if system and not has_system:
        system, said[0] = "", ("user", f"{system}\n\n{said[0][1]}")
    every = [("system", system), *said] if system else said
    return [{"role": role, "content": without_special_tokens(text)} for role, text in every]
