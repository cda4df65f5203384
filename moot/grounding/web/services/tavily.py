"""Tavily: the open web, with the owner's key or within its allowance for those who have none."""

import json
from collections.abc import Iterator
from contextlib import suppress

from moot.config.web import TavilySettings, WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import ServiceApi, stated_backoff
from moot.grounding.web.services.engine import key_of, pages_at
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, ServiceError
from moot.grounding.web.transport import Deadline

_MOST_RESULTS = 20
"""It has no second page, and charges no more for a long first one."""
_CREDIT_SPENT = (432, 433)
_PAUSE_WITHOUT_CREDIT = 3600


class Tavily:
    name = TavilySettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings, self._fetcher = settings.tavily, fetcher
        self._api = ServiceApi(fetcher, Pace(100, 60, at_once=2), backoff=_backoff)

    def pages(self, query: Query, deadline: Deadline) -> Iterator[list[Hit]]:
        scope = query.scope
        search = {
            "query": query.text,
            "max_results": _MOST_RESULTS,
            "include_domains": list(dict.fromkeys(site.partition("/")[0] for site in scope.sites)),
            "start_date": scope.since and scope.since.isoformat(),
            "end_date": scope.until and scope.until.isoformat(),
        }
        key = self._settings.api_key_variable and key_of(self._settings)
        login = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
        body = json.dumps({name: value for name, value in search.items() if value})
        headers = {"Content-Type": "application/json", **login}
        reply = self._api.post(self._settings.address, body, deadline, headers)
        if reply.status != 200:
            raise ServiceError(self._refusal(reply, key))
        results = json.loads(reply.body)["results"]
        yield pages_at((result["url"] for result in results), self._fetcher, query, deadline)

    def _refusal(self, reply: HttpReply, key: str) -> str:
        said = reply.status_line
        with suppress(ValueError, LookupError, TypeError):
            answer = json.loads(reply.body)
            words = answer["error"]["message"] if "error" in answer else answer["detail"]["error"]
            said = f"{words.rstrip('.')} (HTTP {reply.status})"
        if reply.status in _CREDIT_SPENT:
            self._api.pace.hold_off(_PAUSE_WITHOUT_CREDIT)
        if reply.status == 401:
            variable = self._settings.api_key_variable
            said += f"; check the key in {variable}" if key else "; set web.tavily.api_key_variable"
        return said.replace(key, "[key]") if key else said


def _backoff(reply: HttpReply) -> float | None:
    """Without a key, the wait is given in the body."""
    if reply.status != 200:
        with suppress(ValueError, LookupError, TypeError):
            return float(json.loads(reply.body)["error"]["retry_after_seconds"])
    return stated_backoff(reply)
