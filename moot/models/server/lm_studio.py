"""LM Studio, from 0.4 on. It loads a model when first asked, and may drop it for the next."""

from dataclasses import replace

from moot.models.server.dialect import ChatCall, Dialect, Offer, Served
from moot.models.server.families import effort_for
from moot.models.server.payloads import Json, items, number, string

MODELS = "/api/v1/models"


class LmStudio(Dialect):
    name = "LM Studio"
    more_context = "Load it with a larger context length, or unload it so that moot can."
    takes_top_k = True

    def offers(self) -> list[Offer]:
        return [Offer(string(entry, "key"), number(entry, "size_bytes")) for entry in self._llms()]

    def describe(self, model: str, context: int, may_load: bool) -> Served:
        entry, instance = self._find(model)
        if instance is None and may_load:
            # Loaded by a chat, it makes way for the next model. Loaded outright, it would stay.
            size = min(context, number(entry, "max_context_length") or context)
            first = {"input": "Hi", "context_length": size, "max_output_tokens": 1, "store": False}
            self._connection.json("/api/v1/chat", {"model": model, **first})
            entry, instance = self._find(model)
        settings = items(entry, "capabilities", "reasoning", "allowed_options")
        served = Served(
            model,
            context=number(instance, "config", "context_length"),
            can_think=bool(set(map(str, settings)) - {"off"}) or None,
            must_think=bool(settings) and "off" not in settings,
            is_loaded=instance is not None,
            aliases=string(entry, "architecture"),
        )
        # Its slots may share one context, so only those count that can each have all they need.
        slots = min(number(instance, "config", "parallel"), served.context // context)
        return replace(served, slots=slots)

    def thinks_under_schema(self, refused: set[str]) -> bool:
        return False

    def _llms(self) -> list[Json]:
        listed = items(self._connection.json(MODELS), "models")
        return [entry for entry in listed if string(entry, "type") == "llm"]

    def _find(self, model: str) -> tuple[Json, Json | None]:
        """The model, and the loaded instance that answers to this name."""
        for entry in self._llms():
            instances = {string(each, "id"): each for each in items(entry, "loaded_instances")}
            if model in (string(entry, "key"), *items(entry, "variants"), *instances):
                return entry, instances.get(model) or next(iter(instances.values()), None)
        raise self.no_such_model(model)

    def _thinking(self, served: Served, call: ChatCall) -> Json:
        # For a model with only a switch, it takes any effort as "on".
        thinks = call.thinking_tokens or served.must_think
        return {"reasoning_effort": effort_for(call.thinking_tokens) if thinks else "none"}
