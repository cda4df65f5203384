"""Stack Exchange: the best answers to matching questions."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time
from itertools import count
from typing import Any

from moot.config.web import StackExchangeSettings, WebSettings
from moot.deliberation.scope import Scope
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.documents.reading import Document
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.replies import HttpReply
from moot.grounding.web.services.api import (
    Parameters,
    ServiceApi,
    explanation,
    key_of,
    stated_backoff,
)
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Hit, Query, SearchTime, ServiceError

_ANSWERS_PER_QUESTION = 3
_THROTTLE_VIOLATION = 502
_GET_A_KEY = "a free key from stackapps.com in `web.stackexchange.api_key_file` allows more"


class StackExchange:
    name = StackExchangeSettings.name

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings.stackexchange
        remedy = "" if self._settings.has_key else _GET_A_KEY
        self._api = ServiceApi(fetcher, Pace(5, 1, remedy=remedy), backoff=_backoff)

    def pages(self, query: Query, deadline: SearchTime) -> Iterator[list[Hit]]:
        dates = _dates(query.scope)
        words = query.wording.plain("-{}".format)
        search: Parameters = {"q": words, "sort": "relevance", "answers": 1, **dates}
        for page in count(1):
            wanted = {**search, "pagesize": query.limit, "page": page}
            answer = self._ask("search/advanced", wanted, deadline)
            questions = answer["items"][: query.limit]
            try:
                hits = self._answered(questions, dates, deadline) if questions else []
            except ServiceError:
                yield [Hit(question["link"]) for question in questions]
                raise
            yield hits
            if not answer.get("has_more"):
                return

    def _answered(
        self, questions: list[dict[str, Any]], dates: Parameters, deadline: SearchTime
    ) -> list[Hit]:
        ids = ";".join(str(question["question_id"]) for question in questions)
        best_first: Parameters = {"sort": "votes", "filter": "withbody", "pagesize": 50, **dates}
        answers = self._ask(f"questions/{ids}/answers", best_first, deadline)["items"]
        hits = []
        for question in questions:
            own = [a for a in answers if a["question_id"] == question["question_id"]]
            useful = [answer for answer in own if answer["score"] >= 0]
            hits.append(
                Hit.of(self._document(question, useful)) if useful else Hit(question["link"])
            )
        return hits

    def _document(self, question: dict[str, Any], answers: list[dict[str, Any]]) -> Document:
        # The question's own body is left out: it shows what does not work.
        title = html.unescape(question["title"])
        answers.sort(key=lambda answer: (not answer.get("is_accepted"), -answer["score"]))
        text = "\n\n".join(
            f"# {title} ({_standing(answer)})\n\n{fragment_text(answer['body'])}"
            for answer in answers[:_ANSWERS_PER_QUESTION]
        )
        link = question["link"]
        unread = (f"Only its best answers were read. The rest is at {link}",)
        return Document(locator=link, title=title, text=text, service=self.name, unread=unread)

    def _ask(self, path: str, parameters: Parameters, deadline: SearchTime) -> Any:
        parameters = {**parameters, "order": "desc", "site": self._settings.site}
        key = key_of(self._settings) if self._settings.has_key else ""
        parameters = {**parameters, "key": key} if key else parameters
        reply = self._api.get(f"{self._settings.address}/{path}", parameters, deadline, key=key)
        if reply.status != 200 or "error_id" in (answer := json.loads(reply.body)):
            raise ServiceError(explanation(reply, key))
        self._api.pace.hold_off(answer.get("backoff", 0))
        return answer


def _backoff(reply: HttpReply) -> float | None:
    with suppress(ValueError, LookupError, TypeError):
        error = json.loads(reply.body)
        if error["error_id"] == _THROTTLE_VIOLATION:
            stated = re.search(r"(\d+) seconds", error.get("error_message", ""))
            return int(stated[1]) if stated else 60
    return stated_backoff(reply)


def _dates(scope: Scope) -> dict[str, int]:
    ends = {"fromdate": (scope.since, time.min), "todate": (scope.until, time.max)}
    return {
        name: max(0, int(datetime.combine(day, hour, UTC).timestamp()))
        for name, (day, hour) in ends.items()
        if day
    }


def _standing(answer: dict[str, Any]) -> str:
    kind = "accepted answer" if answer.get("is_accepted") else "answer"
    if written := answer.get("creation_date"):
        kind += f" of {datetime.fromtimestamp(written, UTC).year}"
    return f"{kind}, score {answer['score']}"
