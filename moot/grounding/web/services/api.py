"""Calling a service's API at its pace."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlencode

from moot.errors import MootError
from moot.grounding.documents.reading import Document
from moot.grounding.web.fetch import Fetcher, Reach
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Query, Results, ServiceError
from moot.grounding.web.transport import Deadline, FetchError, Target
from moot.text.urls import same_page_key

Parameters = Mapping[str, str | int | Sequence[str]]

_DEFAULT_BACKOFF = 30.0
_SHORT_BACKOFF = 3.0
_LONGEST_BACKOFF = 86_400.0


class ServiceApi:
    def __init__(self, fetcher: Fetcher, pace: Pace, contact: str = "") -> None:
        self.pace = pace
        self._fetcher = fetcher
        agent = f"{fetcher.settings.user_agent} {contact}".strip()
        self._headers = {"User-Agent": agent, "Accept": "*/*"}

    def get(self, address: str, parameters: Parameters, deadline: Deadline) -> HttpReply:
        """The reply, whatever its status, unless the service is unreachable or throttles."""
        url = f"{address}{'&' if '?' in address else '?'}{urlencode(parameters, doseq=True)}"
        reply = self._send(url, deadline)
        if (wait := _backoff(reply)) is not None and wait <= _SHORT_BACKOFF:
            reply = self._send(url, deadline)
        if (wait := _backoff(reply)) is not None:
            raise ServiceError(f"throttled (HTTP {reply.status}); moot leaves it for {wait:.0f} s")
        return reply

    def _send(self, url: str, deadline: Deadline) -> HttpReply:
        try:
            target = Target.of(url)
            # The address comes from the owner's settings, so it may be a mirror on their network.
            own_host = f"[{target.host}]" if ":" in target.host else target.host
            reach = Reach(web=False, named_hosts=(own_host,))
            with self.pace.turn(deadline):
                reply = self._fetcher.get(url, reach, deadline, self._headers)
                self.pace.hold_off(_backoff(reply) or 0)
        except FetchError as error:
            raise ServiceError(str(error)) from error
        return reply


def body_of(reply: HttpReply) -> bytes:
    if reply.status != 200:
        raise ServiceError(reply.status_line)
    return reply.body


def json_of(reply: HttpReply) -> Any:
    return json.loads(body_of(reply))


def read_each(links: Sequence[str], read: Callable[[str], Document], query: Query) -> Results:
    """Read the first results together. One that cannot be read stays a link."""
    new = [link for link in links[: query.limit] if same_page_key(link) not in query.held]
    with ThreadPoolExecutor(query.limit, thread_name_prefix="moot-results") as pool:
        readings = {link: pool.submit(read, link) for link in new}
    documents: dict[str, Document] = {}
    problems: list[str] = []
    for link, reading in readings.items():
        try:
            documents[link] = reading.result()
        except (MootError, ServiceError) as error:
            problems.append(str(error).rstrip("."))
    unread = tuple(link for link in links if link not in documents)
    return Results(tuple(documents.values()), unread, "; ".join(dict.fromkeys(problems)))


def _backoff(reply: HttpReply) -> float | None:
    """How long the service wants to be left alone, if it does."""
    asked = reply.headers.get("retry-after", "")
    if reply.status != 429 and not (reply.status == 503 and asked):
        return None
    seconds = _DEFAULT_BACKOFF
    with suppress(ValueError):
        is_number = asked.replace(".", "", 1).isdigit()
        seconds = (
            float(asked) if is_number else parsedate_to_datetime(asked).timestamp() - time.time()
        )
    return min(max(seconds, 0.0), _LONGEST_BACKOFF)
