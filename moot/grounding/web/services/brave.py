"""The Brave Search API: the open web, with the owner's key."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from typing import Any

from moot.config.web import BraveSettings, WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import (
    Parameters,
    ServiceApi,
    explanation,
    key_of,
    stated_backoff,
)
from moot.grounding.web.services.engine import pages_at
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError

_PAGE = 10


class Brave:
    name = BraveSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings.brave
        self._api = ServiceApi(fetcher, Pace(1, 1), backoff=_backoff)

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        search: Parameters = {"q": query.text_with_sites, "count": _PAGE, "result_filter": "web"}
        if days := query.scope.days:
            search = {**search, "freshness": "{}to{}".format(*days)}
        for page in count():
            answer = self._ask({**search, "offset": page}, deadline)
            # With no results there is no `web` at all.
            results = answer["web"]["results"] if "web" in answer else []
            has_more = answer["query"].get("more_results_available")
            yield pages_at((result["url"] for result in results), query, deadline)
            if not has_more:
                return

    def _ask(self, search: Parameters, deadline: SearchTime) -> Any:
        key = key_of(self._settings)
        headers = {"Accept": "application/json", "X-Subscription-Token": key}
        reply = self._api.get(self._settings.address, search, deadline, headers, key)
        if reply.status == 200:
            return json.loads(reply.body)
        said = explanation(reply, key)
        if reply.status in (401, 403) or b"TOKEN_INVALID" in reply.body:
            said += f"; check the key in {self._settings.key_place}"
        raise ServiceError(said)


def _backoff(reply: HttpReply) -> float | None:
    """Its headers give one figure for the second and one for the month. A limit of 0 is none."""
    if reply.status == 429:
        with suppress(ValueError):
            limits, left, resets = (
                [int(figure) for figure in reply.headers.get(f"x-ratelimit-{name}", "").split(",")]
                for name in ("limit", "remaining", "reset")
            )
            windows = zip(limits, left, resets, strict=True)
            return max(reset for limit, remaining, reset in windows if limit and not remaining)
    return stated_backoff(reply)
