"""Tavily: the open web, with the owner's key or within its allowance for those who have none."""

import json
from collections.abc import Iterator
from contextlib import suppress

from moot.config.web import TavilySettings, WebSettings
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.memory import Copy
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import ServiceApi, explanation, key_of, stated_backoff
from moot.grounding.web.services.engine import pages_at
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError

_MOST_RESULTS = 12
"""It has no second page, and each result comes with its page's text."""
_CREDIT_SPENT = (432, 433)
_PAUSE_WITHOUT_CREDIT = 3600
_GET_A_KEY = "get a free key at app.tavily.com and name its file in `web.tavily.api_key_file`"


class Tavily:
    name = TavilySettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings.tavily
        remedy = "" if settings.tavily.has_key else _GET_A_KEY
        self._api = ServiceApi(fetcher, Pace(100, 60, 2, remedy), backoff=_backoff)

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        wording, scope = query.wording, query.scope
        search = {
            "query": wording.plain(),
            "max_results": _MOST_RESULTS,
            "include_raw_content": "markdown",
            "include_domains": _hosts(wording.sites() or scope.sites),
            "exclude_domains": [site for site in wording.sites(excluded=True) if "/" not in site],
            "start_date": scope.since and scope.since.isoformat(),
            "end_date": scope.until and scope.until.isoformat(),
        }
        key = key_of(self._settings) if self._settings.has_key else ""
        login = {"Authorization": f"Bearer {key}"} if key else {"X-Tavily-Access-Mode": "keyless"}
        body = json.dumps({name: value for name, value in search.items() if value})
        headers = {"Content-Type": "application/json", **login}
        reply = self._api.post(self._settings.address, body, deadline, headers, key)
        if reply.status != 200:
            remedy = f"check the key in {self._settings.key_place}" if key else _GET_A_KEY
            raise ServiceError(
                explanation(reply, key) + f"; {remedy}" * (reply.status in (401, 403))
            )
        results = json.loads(reply.body)["results"]
        for result in results:
            if text := (result.get("raw_content") or "").strip():
                query.pages.keep_copy(result["url"], Copy(self.name, result.get("title", ""), text))
        yield pages_at((result["url"] for result in results), query, deadline)


def _hosts(sites: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(site.partition("/")[0] for site in sites))


def _backoff(reply: HttpReply) -> float | None:
    """Without a key, the wait is given in the body."""
    if reply.status != 200:
        with suppress(ValueError, LookupError, TypeError):
            return float(json.loads(reply.body)["error"]["retry_after_seconds"])
    return _PAUSE_WITHOUT_CREDIT if reply.status in _CREDIT_SPENT else stated_backoff(reply)
