"""Calling a service's API at its pace."""

import json
import os
import re
import time
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from moot.config.web import KeyedSettings
from moot.errors import MootError, explain
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import SearchTime, ServiceError
from moot.grounding.web.transport import FetchError, Target
from moot.text.decoding import decode
from moot.text.words import shorten

Parameters = Mapping[str, str | int | Sequence[str]]

_DEFAULT_BACKOFF = 30.0
_LONGEST_BACKOFF = 86_400.0
_TRIES = 2
_LONGEST_EXPLANATION = 200
_EXPLAINING = ("error", "detail", "message", "info", "error_message")


def stated_backoff(reply: HttpReply, throttling: Container[int] = (429,)) -> float | None:
    """How long the service wants to be left alone, if it does."""
    asked = reply.headers.get("retry-after", "")
    if reply.status not in throttling and not (reply.status == 503 and asked):
        return None
    with suppress(ValueError):
        is_number = asked.replace(".", "", 1).isdigit()
        return float(asked) if is_number else parsedate_to_datetime(asked).timestamp() - time.time()
    return _DEFAULT_BACKOFF


class ServiceApi:
    """Calls give the reply, whatever its status, unless the service is unreachable or throttles.

    A call with `headers` or a `key` follows no redirect, and no explanation repeats the key.
    """

    def __init__(
        self,
        fetcher: Fetcher,
        pace: Pace,
        contact: str = "",
        backoff: Callable[[HttpReply], float | None] = stated_backoff,
    ) -> None:
        self.pace = pace
        self._fetcher, self._backoff = fetcher, backoff
        agent = f"{fetcher.settings.user_agent} {contact}".strip()
        self._headers = {"User-Agent": agent, "Accept": "*/*"}

    def get(
        self,
        address: str,
        parameters: Parameters,
        deadline: SearchTime,
        headers: Mapping[str, str] | None = None,
        key: str = "",
    ) -> HttpReply:
        url = f"{address}{'&' if '?' in address else '?'}{urlencode(parameters, doseq=True)}"
        return self._call(url, None, deadline, headers or {}, key)

    def post(
        self,
        address: str,
        body: str,
        deadline: SearchTime,
        headers: Mapping[str, str],
        key: str = "",
    ) -> HttpReply:
        return self._call(address, body.encode(), deadline, headers, key)

    def _call(
        self,
        url: str,
        body: bytes | None,
        deadline: SearchTime,
        headers: Mapping[str, str],
        key: str,
    ) -> HttpReply:
        sent = {**self._headers, **headers}
        try:
            host = Target.of(url).host
            # The address comes from the owner's settings, so it may be a mirror on their network.
            reach = Reach(web=False, named_hosts=(f"[{host}]" if ":" in host else host,))
            for _ in range(_TRIES):
                with self.pace.turn(deadline):
                    reply = self._fetcher.get(
                        url, reach, deadline, sent, follow=not (headers or key), body=body
                    )
                    if (wait := self._backoff(reply)) is None:
                        return reply
                    said = f"throttled: {explanation(reply, key)}"
                    self.pace.hold_off(min(max(wait, 0.0), _LONGEST_BACKOFF), said)
        except FetchError as error:
            raise ServiceError(str(error)) from error
        raise self.pace.refusal()


def explanation(reply: HttpReply, key: str = "") -> str:
    """The service's own words for a failure, with its status and without the owner's key."""
    try:
        said = json.loads(reply.body)
        while isinstance(said, dict):
            said = next((said[field] for field in _EXPLAINING if said.get(field)), "")
    except ValueError:
        said = "" if b"<" in reply.body else reply.body.decode(errors="replace")
    if not (isinstance(said, str) and said.strip()):
        return reply.status_line
    said = said.replace(key, "[key]") if key else said
    return f"{shorten(said, _LONGEST_EXPLANATION).rstrip('.')} (HTTP {reply.status})"


def key_of(settings: KeyedSettings) -> str:
    """Read at each use, so that it is in no record that is stored or passed between processes."""
    if settings.api_key_file is None:
        key = os.environ.get(settings.api_key_variable, "").strip()
    else:
        try:
            key = decode(settings.api_key_file.read_bytes()).strip()
        except (OSError, MootError) as error:
            raise ServiceError(f"its key cannot be read: {explain(error).rstrip('.')}") from None
    if not re.fullmatch("[!-~]+", key):
        raise ServiceError(f"{settings.key_place} holds no key")
    return key


def body_of(reply: HttpReply) -> bytes:
    if reply.status != 200:
        raise ServiceError(explanation(reply))
    return reply.body


def json_of(reply: HttpReply) -> Any:
    return json.loads(body_of(reply))
