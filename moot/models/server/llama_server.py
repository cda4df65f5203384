"""llama.cpp's own server, with one model or as a router to several."""

from itertools import pairwise
from pathlib import PurePath
from urllib.parse import urlencode

from moot.models.server.dialect import ChatCall, Dialect, Served, template_variables
from moot.models.server.payloads import Json, field, items, number, string
from moot.models.template import WRAP_UP


class LlamaServer(Dialect):
    name = "llama-server"
    more_context = "Start it with a larger `--ctx-size`."
    takes_top_k = keeps_budget = True

    def describe(self, model: str, context: int, may_load: bool) -> Served:
        named = (e for name, e in self._listing.items() if model in (name, *items(e, "aliases")))
        entry = next(named, None)
        if not any("status" in each for each in self._listing.values()):
            # With one model, it answers to any name.
            return _served(model, self._connection.probe("/props"), is_listed=entry is not None)
        if entry is None:
            raise self.no_such_model(model)
        if may_load or string(entry, "status", "value") == "loaded":
            return _served(model, self._connection.json(f"/props?{urlencode({'model': model})}"))
        slots = dict(pairwise(map(str, items(entry, "status", "args")))).get("--parallel", "")
        return Served(model, slots=int(slots) if slots.isdecimal() else 0, is_loaded=False)

    def count_tokens(self, served: Served, text: str) -> int:
        reply = self._connection.probe("/tokenize", {"model": served.id, "content": text})
        return len(items(reply, "tokens"))

    def is_idle(self, served: Served) -> bool:
        slots = self._connection.probe(f"/slots?{urlencode({'model': served.id})}")
        return not any(field(slot, "is_processing") for slot in items(slots))

    def _thinking(self, served: Served, call: ChatCall) -> Json:
        options: Json = {
            # Without it, reading a long prompt is one silence, and may be taken for a stall.
            "return_progress": True,
            "chat_template_kwargs": template_variables(served, call),
        }
        # Older builds heed only the second name.
        for name in ("reasoning_budget_tokens", "thinking_budget_tokens"):
            options[name] = call.thinking_tokens
        return options | ({"reasoning_budget_message": WRAP_UP} if call.thinking_tokens else {})


def _served(model: str, properties: Json, is_listed: bool = True) -> Served:
    template = string(properties, "chat_template").lower()
    marks = ("think", "<|channel", "reasoning")
    return Served(
        model,
        context=number(properties, "default_generation_settings", "n_ctx"),
        slots=number(properties, "total_slots"),
        can_think=any(mark in template for mark in marks) if template else None,
        is_listed=is_listed,
        aliases=PurePath(string(properties, "model_path")).name,
    )
