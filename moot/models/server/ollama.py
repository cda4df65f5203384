"""Ollama, through its own API: its `/v1` takes no context size, and cuts a prompt in silence."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import asdict

from moot.errors import MootError
from moot.models.server.dialect import ChatCall, Delta, Dialect, Offer, Served
from moot.models.server.families import effort_for
from moot.models.server.payloads import Json, field, items, number, quoted, string


class Ollama(Dialect):
    name = "Ollama"
    more_context = "That is all that it was trained for."

    def offers(self) -> list[Offer]:
        return [
            Offer(name, number(entry, "size"))
            for entry in items(self._connection.json("/api/tags"), "models")
            # A model of Ollama's cloud would be sent the owner's notes.
            if (name := string(entry, "name")) and not string(entry, "remote_host")
            if _chats(self._connection.probe("/api/show", {"model": name}))
        ]

    def describe(self, model: str, context: int, may_load: bool) -> Served:
        if not {model.lower(), f"{model.lower()}:latest"} & set(map(str.lower, self._listing)):
            raise self.no_such_model(model)
        shown = self._connection.json("/api/show", {"model": model})
        if not _chats(shown):
            raise MootError(f"Ollama's {model} is no chat model. Name another in `source`.")
        architecture = string(shown, "model_info", "general.architecture")
        trained = number(shown, "model_info", f"{architecture}.context_length")
        host = quoted(string(shown, "remote_host"))
        return Served(
            model,
            context=min(context, trained or context),
            can_think="thinking" in items(shown, "capabilities"),
            aliases=architecture,
            is_gguf=string(shown, "details", "format") == "gguf",
            notice=f"Ollama passes {model}'s prompts on to {host}, notes and all." if host else "",
        )

    def chat(
        self, served: Served, call: ChatCall, refused: set[str]
    ) -> Generator[Delta, None, None]:
        sampling = {key: value for key, value in asdict(call.sampling).items() if value is not None}
        limits = {"num_ctx": served.context, "num_predict": call.max_tokens}
        body = {
            "model": served.id,
            "messages": call.messages,
            "options": {**limits, **sampling, "seed": call.seed},
            "truncate": False,
            "shift": False,
            **self._thinking(served, call),
        }
        if call.schema:
            body["format"] = _in_order(call.schema) if served.is_gguf else call.schema
        last = Delta()
        with closing(self._connection.events("/api/chat", body)) as events:
            for event in events:
                yield (delta := _delta(event))
                last = delta if event else last
        if (last.text or last.thought) and not last.finish:
            # It ends a reply that repeats one token without another word.
            yield Delta(finish="loop")

    def _thinking(self, served: Served, call: ChatCall) -> Json:
        if not served.can_think:
            return {}  # It refuses to have such a model think.
        if not served.family.has_off_switch:
            return {"think": effort_for(call.thinking_tokens)}
        return {"think": call.thinking_tokens > 0}


def _in_order(schema: Json) -> Json:
    """Ollama may sort a schema's keys. llama.cpp reads a list of fields as one object, in order."""
    if schema.get("properties"):
        fields = ({name: _in_order(each)} for name, each in schema["properties"].items())
        return {"allOf": [{"properties": one, "required": list(one)} for one in fields]}
    if "anyOf" in schema:
        return {"anyOf": [_in_order(member) for member in schema["anyOf"]]}
    return schema | {"items": _in_order(schema["items"])} if "items" in schema else schema


def _chats(shown: Json) -> bool:
    return "completion" in (items(shown, "capabilities") or ["completion"])


def _delta(event: Json) -> Delta:
    return Delta(
        thought=string(event, "message", "thinking"),
        text=string(event, "message", "content"),
        finish=(string(event, "done_reason") or "stop") if field(event, "done") else "",
        prompt_tokens=number(event, "prompt_eval_count"),
        cached_tokens=number(event, "prompt_eval_cached_count"),
        completion_tokens=number(event, "eval_count"),
    )
