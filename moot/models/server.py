"""A model behind an OpenAI-compatible server, such as llama-server, Ollama or LM Studio.

Such a server cannot be steered token by token, so it is asked for the markup, and every
citation is verified afterwards like any other.
"""

import json
import os
import time
from collections.abc import Iterator
from typing import Any

import requests

from moot.errors import MootError
from moot.models.request import Completion, Prompt, Request, Usage, Watcher
from moot.models.spec import ModelSpec
from moot.models.template import strip_reasoning

_CONNECT_SECONDS = 5
_TEMPLATE_TOKENS = 128
_BYTES_PER_TOKEN = 3
"""Errs on the safe side, for a server that offers no tokenizer."""


class ServerModel:
    def __init__(self, spec: ModelSpec, patience: float) -> None:
        self.notices: list[str] = []
        address, _, self._model = spec.source.partition("#")
        self._root = address.rstrip("/").removesuffix("/v1")
        self._label, self._timeout = spec.label, (_CONNECT_SECONDS, patience)
        self._session = requests.Session()
        # A proxy from the environment would be sent the owner's notes.
        self._session.trust_env = False
        if key := os.environ.get(spec.api_key_variable or ""):
            self._session.headers["Authorization"] = f"Bearer {key}"
        served = self._call("GET", "/v1/models").json().get("data") or [{}]
        self._model = self._model or served[0].get("id", "")
        settings = self._extension("GET", "/props").get("default_generation_settings", {})
        self._size = min(spec.context, settings.get("n_ctx") or spec.context)

    def room(self, prompt: Prompt) -> int:
        text = "".join((prompt.system, *prompt.shared, prompt.tail))
        tokens = self._extension("POST", "/tokenize", {"content": text}).get("tokens")
        used = len(tokens) if tokens else len(text.encode()) // _BYTES_PER_TOKEN
        return int(self._size - used - _TEMPLATE_TOKENS)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started = time.monotonic()
        raw, finish, reasoned = "", None, False
        counts: dict[str, Any] = {}
        for chunk in self._stream(request):
            counts = chunk.get("usage") or counts
            for choice in chunk.get("choices") or ():
                delta = choice.get("delta") or {}
                raw += delta.get("content") or ""
                reasoned |= bool(delta.get("reasoning_content") or delta.get("reasoning"))
                finish = choice.get("finish_reason") or finish
            watch("writing" if raw else "thinking", strip_reasoning(raw))
        if finish is None:
            raise ConnectionError(f"{self._root} hung up in the middle of a reply")
        text = strip_reasoning(raw)
        cached = (counts.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        stop_reason = "length" if finish == "length" else "stop"
        usage = Usage(
            model=self._label,
            prompt_tokens=counts.get("prompt_tokens", 0),
            evaluated_tokens=counts.get("prompt_tokens", 0) - cached,
            cached_tokens=cached,
            completion_tokens=counts.get("completion_tokens", 0),
            seconds=round(time.monotonic() - started, 2),
            stop_reason="reasoning" if (reasoned or raw.strip()) and not text else stop_reason,
            attempts=1,
        )
        return Completion(text=text, usage=usage)

    def close(self) -> None:
        self._session.close()

    def _stream(self, request: Request) -> Iterator[dict[str, Any]]:
        prompt = request.prompt
        # The server parses special tokens wherever they stand, so break up what looks like one.
        content = "".join((*prompt.shared, prompt.tail))
        for opening in ("<|", "<turn", "<channel", "<start_of", "<end_of", "</s>", "[INST", "[/"):
            content = content.replace(opening, f"{opening[0]} {opening[1:]}")
        body = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": content},
            ],
            "max_tokens": request.max_tokens + request.thinking_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream": True,
            "stream_options": {"include_usage": True},
            "chat_template_kwargs": {"enable_thinking": request.thinking_tokens > 0},
        }
        with self._call("POST", "/v1/chat/completions", body, stream=True) as response:
            for line in response.iter_lines():
                if line.startswith(b"data:") and (data := line[5:].strip()) != b"[DONE]":
                    yield json.loads(data)

    def _extension(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        """The reply to a call that only llama-server knows; empty from any other server."""
        try:
            return dict(self._call(method, path, body).json())
        except (MootError, ValueError, TypeError):
            return {}

    def _call(
        self, method: str, path: str, body: object = None, stream: bool = False
    ) -> requests.Response:
        try:
            response = self._session.request(
                method, self._root + path, json=body, stream=stream, timeout=self._timeout
            )
        except requests.ConnectionError as error:
            raise MootError(f"The model server at {self._root} does not answer.") from error
        problem = f"The model server at {self._root} answered {response.status_code}"
        if response.status_code >= 500:
            raise ConnectionError(f"{problem}: {response.text[:200]}")
        if not response.ok:
            raise MootError(f"{problem}: {response.text[:200]}")
        return response
