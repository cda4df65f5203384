"""What every OpenAI-compatible server understands. Each known server adds its own ways."""

import re
from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import ClassVar

from moot.errors import MootError
from moot.models.server.connection import Connection
from moot.models.server.failures import BadRequest, BadSchema
from moot.models.server.families import Family, Sampling, effort_for, family_of
from moot.models.server.payloads import Json, field, items, number, quoted, string

_NOT_FOR_CHAT = re.compile(r"(?i)embed|rerank")
_NAMES_SHOWN = 12
_NO_EFFORT = "reasoning_effort: none"
"""A server that refuses only this still takes a low one, which is less than its default."""


@dataclass(frozen=True)
class Offer:
    """A chat model that a server runs on its own machine."""

    id: str
    size: int = 0
    """Bytes; 0 if the server does not say."""


@dataclass(frozen=True)
class Served:
    """What a server says about one model. A count of 0 means that it does not say."""

    id: str
    context: int = 0
    slots: int = 0
    can_think: bool | None = None
    must_think: bool = False
    is_loaded: bool = True
    is_listed: bool = True
    is_gguf: bool = False
    aliases: str = ""
    """Its file and architecture, which may tell its family where its name does not."""
    notice: str = ""

    @property
    def family(self) -> Family:
        return family_of(f"{self.id} {self.aliases}")


@dataclass(frozen=True)
class ChatCall:
    messages: list[Json]
    max_tokens: int
    """For the thinking and the answer together."""
    thinking_tokens: int
    sampling: Sampling
    seed: int
    schema: Json | None


@dataclass(frozen=True)
class Delta:
    """One piece of a streamed reply."""

    thought: str = ""
    text: str = ""
    finish: str = ""
    progress: int = 0
    """How far the server has read."""
    prompt_tokens: int = 0
    cached_tokens: int = 0
    completion_tokens: int = 0


class Dialect:
    name: ClassVar[str] = "an OpenAI-compatible server"
    more_context: ClassVar[str] = "Raise it in the server's settings."
    takes_top_k: ClassVar[bool] = False
    keeps_budget: ClassVar[bool] = False

    def __init__(self, connection: Connection, listing: list[Json]) -> None:
        """`listing` is what `/v1/models` gave."""
        self._connection = connection
        self._listing = {string(entry, "id"): entry for entry in listing if string(entry, "id")}

    def offers(self) -> list[Offer]:
        return [Offer(name) for name in self._listing if not _NOT_FOR_CHAT.search(name)]

    def describe(self, model: str, context: int, may_load: bool) -> Served:
        """`context` is what moot would like. Some servers know theirs only once they load."""
        entry = self._listing.get(model)
        size = number(entry, "max_model_len") or number(entry, "context_length")
        # Some servers take any name, so only `moot doctor` holds an unlisted one against it.
        return Served(model, size, is_listed=entry is not None or not self._listing)

    def count_tokens(self, served: Served, text: str) -> int:
        """0 if the server has no tokenizer to ask."""
        return 0

    def is_idle(self, served: Served) -> bool:
        return True

    def thinks_under_schema(self, refused: set[str]) -> bool:
        """Whether a schema holds only the answer, and leaves the thought before it free."""
        return True

    def chat(
        self, served: Served, call: ChatCall, refused: set[str]
    ) -> Generator[Delta, None, None]:
        """An option that the server refuses is left out from then on. A schema is never one."""
        sampling = asdict(call.sampling) | ({} if self.takes_top_k else {"top_k": None})
        body = {
            "model": served.id,
            "messages": call.messages,
            "max_tokens": call.max_tokens,
            "stream": True,
            **{key: value for key, value in sampling.items() if value is not None},
        }
        if call.schema:
            named = {"name": "reply", "strict": True, "schema": call.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": named}
        options = {"seed": call.seed, "stream_options": {"include_usage": True}}
        options |= self._thinking(served, call)
        left_out = set(refused)
        while True:
            sent = {key: value for key, value in options.items() if key not in left_out}
            if _NO_EFFORT in left_out and sent.get("reasoning_effort") == "none":
                sent["reasoning_effort"] = effort_for(0)
            try:
                with closing(
                    self._connection.events("/v1/chat/completions", body | sent)
                ) as events:
                    for event in events:
                        refused |= left_out
                        yield _delta(event)
                return
            except BadRequest as error:
                if not sent or (call.schema and isinstance(error, BadSchema)):
                    raise
                # vLLM refuses `chat_template_kwargs` by the name `chat_template`.
                blamed = [key for key in sent if key.removesuffix("_kwargs") in str(error).lower()]
                for key in blamed or list(sent)[-1:]:
                    left_out.add(_NO_EFFORT if blamed and sent[key] == "none" else key)

    def lists(self, model: str) -> bool:
        return model in self._listing

    def first_model(self) -> str:
        return next((offer.id for offer in self.offers()), "")

    def no_such_model(self, model: str) -> MootError:
        names = [offer.id for offer in self.offers()]
        listed = ", ".join(map(quoted, names[:_NAMES_SHOWN])) + ", …" * (len(names) > _NAMES_SHOWN)
        lacks = f"has no model '{model}'" if model else "has no chat model"
        advice = f"After the `#` in `source`, name one of: {listed}." if names else "Add one to it."
        return MootError(f"The model server at {self._connection.root} {lacks}. {advice}")

    def _thinking(self, served: Served, call: ChatCall) -> Json:
        """Servers differ in which of these they heed."""
        options: Json = {"chat_template_kwargs": template_variables(served, call)}
        if served.family.effort_variable and (call.thinking_tokens or served.must_think):
            options["reasoning_effort"] = effort_for(call.thinking_tokens)
        elif not call.thinking_tokens:
            options["reasoning_effort"] = "none"
        return options


def template_variables(served: Served, call: ChatCall) -> Json:
    variables: Json = {"enable_thinking": call.thinking_tokens > 0}
    if variable := served.family.effort_variable:
        variables[variable] = effort_for(call.thinking_tokens)
    return variables


def _delta(event: Json) -> Delta:
    choice = next(iter(items(event, "choices")), None)
    # A server that cannot stream sends the whole message.
    said = field(choice, "delta") or field(choice, "message")
    return Delta(
        thought=string(said, "reasoning_content") or string(said, "reasoning"),
        text=string(said, "content"),
        finish=string(choice, "finish_reason"),
        progress=number(event, "prompt_progress", "processed"),
        prompt_tokens=number(event, "usage", "prompt_tokens"),
        cached_tokens=number(event, "usage", "prompt_tokens_details", "cached_tokens"),
        completion_tokens=number(event, "usage", "completion_tokens"),
    )
