"""vLLM. Which options it takes depends on how it was started, so it is offered each."""

from dataclasses import replace

from moot.models.server.dialect import ChatCall, Dialect, Served
from moot.models.server.payloads import Json, number, string

_SLOTS = 8
"""It batches hundreds of requests, queues the rest, and does not say how many."""


class Vllm(Dialect):
    name = "vLLM"
    more_context = "Start it with a larger `--max-model-len`."
    takes_top_k = keeps_budget = True

    def describe(self, model: str, context: int, may_load: bool) -> Served:
        if model not in self._listing:
            raise self.no_such_model(model)
        served = super().describe(model, context, may_load)
        return replace(served, slots=_SLOTS, aliases=string(self._listing[model], "root"))

    def count_tokens(self, served: Served, text: str) -> int:
        reply = self._connection.probe("/tokenize", {"model": served.id, "prompt": text})
        return number(reply, "count")

    def thinks_under_schema(self, refused: set[str]) -> bool:
        """Both need it to have been started with a reasoning parser."""
        return "thinking_token_budget" not in refused

    def _thinking(self, served: Served, call: ChatCall) -> Json:
        budget = {"thinking_token_budget": call.thinking_tokens} if call.thinking_tokens else {}
        return super()._thinking(served, call) | budget
