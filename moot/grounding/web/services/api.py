"""Calling a service's API at its pace."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import ServiceError
from moot.grounding.web.transport import Deadline, FetchError, Target

Parameters = Mapping[str, str | int | Sequence[str]]

_DEFAULT_BACKOFF = 30.0
_SHORT_BACKOFF = 3.0
_LONGEST_BACKOFF = 86_400.0


def stated_backoff(reply: HttpReply) -> float | None:
    """How long the service wants to be left alone, if it does."""
    asked = reply.headers.get("retry-after", "")
    if reply.status != 429 and not (reply.status == 503 and asked):
        return None
    with suppress(ValueError):
        is_number = asked.replace(".", "", 1).isdigit()
        return float(asked) if is_number else parsedate_to_datetime(asked).timestamp() - time.time()
    return _DEFAULT_BACKOFF


class ServiceApi:
    """Calls give the reply, whatever its status, unless the service is unreachable or throttles.

    A call with `headers` follows no redirect, since they may hold a key.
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
        deadline: Deadline,
        headers: Mapping[str, str] | None = None,
    ) -> HttpReply:
        url = f"{address}{'&' if '?' in address else '?'}{urlencode(parameters, doseq=True)}"
        return self._call(url, None, deadline, headers or {})

    def post(
        self, address: str, body: str, deadline: Deadline, headers: Mapping[str, str]
    ) -> HttpReply:
        return self._call(address, body.encode(), deadline, headers)

    def _call(
        self, url: str, body: bytes | None, deadline: Deadline, headers: Mapping[str, str]
    ) -> HttpReply:
        reply, wait = self._send(url, body, deadline, headers)
        if wait is not None and wait <= _SHORT_BACKOFF:
            reply, wait = self._send(url, body, deadline, headers)
        if wait is not None:
            raise ServiceError(f"throttled (HTTP {reply.status}); moot leaves it for {wait:.0f} s")
        return reply

    def _send(
        self, url: str, body: bytes | None, deadline: Deadline, headers: Mapping[str, str]
    ) -> tuple[HttpReply, float | None]:
        try:
            target = Target.of(url)
            # The address comes from the owner's settings, so it may be a mirror on their network.
            own_host = f"[{target.host}]" if ":" in target.host else target.host
            reach = Reach(web=False, named_hosts=(own_host,))
            sent = {**self._headers, **headers}
            with self.pace.turn(deadline):
                reply = self._fetcher.get(url, reach, deadline, sent, follow=not headers, body=body)
                if (wait := self._backoff(reply)) is not None:
                    self.pace.hold_off(wait := min(max(wait, 0.0), _LONGEST_BACKOFF))
        except FetchError as error:
            raise ServiceError(str(error)) from error
        return reply, wait


def body_of(reply: HttpReply) -> bytes:
    if reply.status != 200:
        raise ServiceError(reply.status_line)
    return reply.body


def json_of(reply: HttpReply) -> Any:
    return json.loads(body_of(reply))
