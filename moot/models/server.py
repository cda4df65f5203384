"""A model behind an OpenAI-compatible server, such as llama-server, Ollama or LM Studio.

Such a server cannot be steered token by token, so it is asked for the markup, and every
citation is verified afterwards like any other.
"""

import json
import os
import re
import time
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

import requests

from moot.errors import MootError
from moot.models.engine import Footprint
from moot.models.request import Completion, Prompt, Request, Usage, Watcher
from moot.models.spec import ModelSpec
from moot.models.template import strip_reasoning
from moot.text.logins import without_logins

_CONNECT_SECONDS = 5
_TEMPLATE_TOKENS = 128
_BYTES_PER_TOKEN = 3
"""Errs on the safe side, for a server that offers no tokenizer."""

# A server finds special tokens wherever they stand, and moot cannot know which it has. So an
# invisible character is put into whatever looks like one, and taken out of the reply again.
_JOINER = "\u2060"
_INSIDE_MARKUP = re.compile(
    r"(?<=<)(?=[^\s<>]+>)|(?<=\[)(?=/?g?[A-Z_]{3,}\])|(?<=/)(?=(?:no_?)?think\b)"
)


def server_footprint(spec: ModelSpec, budget: int) -> Footprint:
    return Footprint(need=0, budget=budget, lane=spec.source.partition("#")[0])


class ServerModel:
    def __init__(self, spec: ModelSpec, timeout: float) -> None:
        self.notices: list[str] = []
        address, _, self._model = spec.source.partition("#")
        self._root = without_logins(address).rstrip("/").removesuffix("/v1")
        self._label, self._timeout = spec.label, (_CONNECT_SECONDS, timeout)
        self._session = requests.Session()
        # A proxy from the environment would be sent the owner's notes.
        self._session.trust_env = False
        user, self._secret = requests.utils.get_auth_from_url(address)
        if variable := spec.api_key_variable:
            self._secret = os.environ.get(variable, "").strip()
            # The library's complaint about a bad header would quote it.
            if not re.fullmatch("[ -~]+", self._secret):
                raise MootError(f"{spec.label} needs its server's key in the variable {variable}.")
            self._session.headers["Authorization"] = f"Bearer {self._secret}"
        elif user:
            self._session.auth = user, self._secret
        first = self._first_model()
        self._model = self._model or first
        settings = self._extension("GET", "/props").get("default_generation_settings", {})
        self._size = min(spec.context, settings.get("n_ctx") or spec.context)

    def room(self, prompt: Prompt) -> int:
        text = prompt.system + _user_message(prompt)
        tokens = self._extension("POST", "/tokenize", {"content": text}).get("tokens")
        used = len(tokens) if tokens else len(text.encode()) // _BYTES_PER_TOKEN
        return int(self._size - used - _TEMPLATE_TOKENS)

    def complete(self, request: Request, watch: Watcher) -> Completion:
        started = time.monotonic()
        raw, text, finish, reasoned = "", "", None, False
        counts: dict[str, Any] = {}
        watch("reading", "")
        # Closing the connection is what makes the server stop writing a cancelled turn.
        with closing(self._stream(request)) as chunks:
            for chunk in chunks:
                counts = chunk.get("usage") or counts
                for choice in chunk.get("choices") or ():
                    delta = choice.get("delta") or {}
                    raw += (delta.get("content") or "").replace(_JOINER, "")
                    reasoned |= bool(delta.get("reasoning_content") or delta.get("reasoning"))
                    finish = choice.get("finish_reason") or finish
                text = strip_reasoning(raw)
                watch("writing" if text or not (raw or reasoned) else "thinking", text)
        if finish is None:
            raise ConnectionError(f"The model server at {self._root} hung up in mid-reply")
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

    def _first_model(self) -> str:
        try:
            served = self._call("GET", "/v1/models").json()["data"]
            return str(served[0]["id"]) if served else ""
        except (ValueError, LookupError, TypeError) as error:
            raise MootError(
                f"{self._root} is not an OpenAI-compatible server: it lists no models at "
                "/v1/models. Check the model's `source`."
            ) from error

    def _stream(self, request: Request) -> Generator[dict[str, Any], None, None]:
        prompt = request.prompt
        body = {
            "model": self._model,
            "messages": [
                {"role": "system", "content": prompt.system},
                {"role": "user", "content": _user_message(prompt)},
            ],
            "max_tokens": request.max_tokens + request.thinking_tokens,
            "temperature": request.temperature,
            "seed": request.seed,
            "stream": True,
            "stream_options": {"include_usage": True},
            "chat_template_kwargs": {"enable_thinking": request.thinking_tokens > 0},
        }
        with self._call("POST", "/v1/chat/completions", body, stream=True) as response:
            try:
                for line in response.iter_lines():
                    field, _, data = line.partition(b":")
                    if field in (b"data", b"error") and data.strip() not in (b"", b"[DONE]"):
                        chunk = json.loads(data)
                        if field == b"error" or chunk.get("error"):
                            raise ConnectionError(
                                f"The model server at {self._root} failed: {self._reason(data)}"
                            )
                        yield chunk
            except (requests.RequestException, ValueError) as error:
                raise ConnectionError(
                    f"The model server at {self._root} hung up in mid-reply"
                ) from error

    def _extension(self, method: str, path: str, body: object = None) -> dict[str, Any]:
        """The reply to a call that only llama-server knows; empty from any other server."""
        try:
            return dict(self._call(method, path, body).json())
        except (MootError, ConnectionError, ValueError, TypeError):
            return {}

    def _call(
        self, method: str, path: str, body: object = None, stream: bool = False
    ) -> requests.Response:
        """Raises ConnectionError where trying again may help, and MootError where it cannot."""
        server = f"The model server at {self._root}"
        try:
            response = self._session.request(
                method,
                self._root + path,
                json=body,
                stream=stream,
                timeout=self._timeout,
                # Only the host that the owner named may be sent a prompt.
                allow_redirects=False,
            )
        except requests.ReadTimeout as error:
            raise ConnectionError(f"{server} was silent for {self._timeout[1]:g} s") from error
        except requests.RequestException as error:
            raise MootError(
                f"{server} does not answer. Start it, or correct the model's `source`."
            ) from error
        if response.status_code < 300:
            return response
        problem = f"{server} answered {response.status_code}: {self._reason(response.content)}"
        if response.status_code >= 500 or response.status_code == 429:
            raise ConnectionError(problem)
        if response.status_code in (401, 403):
            raise MootError(f"{problem}. The model's `api_key_variable` says where its key is.")
        raise MootError(f"{problem}.")

    def _reason(self, body: bytes) -> str:
        """The message in an error's JSON, wherever this server puts it, or else the text itself."""
        reason = body.decode(errors="replace")
        with suppress(ValueError):
            reason = json.loads(reason)
        for key in ("error", "message"):
            if isinstance(reason, dict):
                reason = reason.get(key, reason)
        # Some servers repeat the key that they refuse.
        said = str(reason).replace(self._secret, "[key]") if self._secret else str(reason)
        return " ".join(said.split())[:200].rstrip(".") or "no reason given"


def _user_message(prompt: Prompt) -> str:
    return _INSIDE_MARKUP.sub(_JOINER, "".join((*prompt.shared, prompt.tail)))
