"""DuckDuckGo's page for browsers without scripts: the open web, with no key.

It invites no programs and often turns them away, so it is asked only if the owner chooses it.
"""

from collections.abc import Iterator
from urllib.parse import parse_qs, urlencode, urlsplit

import lxml.html

from moot.config.web import DuckDuckGoSettings, WebSettings
from moot.deliberation.scope import covers
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import ServiceApi, body_of
from moot.grounding.web.services.engine import pages_at
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError

_PAUSE_AFTER_REFUSAL = 600
"""Each request from a blocked address is said to prolong the block."""


class DuckDuckGo:
    name = DuckDuckGoSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._address = f"{settings.duckduckgo.address}/"
        self._api = ServiceApi(fetcher, Pace(2, 4))
        self._headers = {
            "User-Agent": settings.second_user_agent or settings.user_agent,
            "Content-Type": "application/x-www-form-urlencoded",
            "Referer": self._address,
        }

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        form = {"q": query.text_with_sites, "b": "", "kl": "wt-wt"}
        if days := query.scope.days:
            form["df"] = "{}..{}".format(*days)
        while form:
            page = self._submit(form, deadline)
            results = [
                link.get("href", "")
                for result in page.find_class("web-result")
                for link in result.find_class("result__a")
            ]
            if not (results or page.find_class("no-results")):
                raise ServiceError("its page was not in the expected form")
            urls = [url for url in map(_target, results) if not covers("duckduckgo.com", url)]
            yield pages_at(urls, query, deadline)
            # A later page is refused without the token that this form holds.
            form = next((dict(f.form_values()) for f in page.forms if _leads_on(f)), {})

    def _submit(self, form: dict[str, str], deadline: SearchTime) -> lxml.html.HtmlElement:
        reply = self._api.post(self._address, urlencode(form), deadline, self._headers)
        if reply.status in (202, 403, 418) or b'id="challenge-form"' in reply.body:
            said = f"it took moot for a robot (HTTP {reply.status})"
            self._api.pace.hold_off(_PAUSE_AFTER_REFUSAL, said)
            raise self._api.pace.refusal()
        return lxml.html.document_fromstring(
            body_of(reply).decode(errors="replace").strip() or "<p>"
        )


def _target(link: str) -> str:
    """Some results lead through DuckDuckGo's own redirect."""
    return parse_qs(urlsplit(link).query).get("uddg", [link])[0]


def _leads_on(form: lxml.html.FormElement) -> bool:
    return "vqd" in form.fields and form.find(".//input[@value='Next']") is not None
