"""Stack Exchange: the best answers to matching questions."""

import html
import json
import re
from datetime import UTC, datetime
from typing import Any

from moot.config.web import WebSettings
from moot.grounding.documents.html_page import fragment_text
from moot.grounding.documents.reading import Document
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.services.api import Parameters, ServiceApi, json_of
from moot.grounding.web.services.pace import Pace
from moot.grounding.web.services.service import Query, Results, ServiceError
from moot.grounding.web.transport import Deadline

_ANSWERS_PER_QUESTION = 3
_THROTTLE_VIOLATION = 502


class StackExchange:
    name = "Stack Exchange"

    def __init__(self, settings: WebSettings, fetcher: Fetcher) -> None:
        self._settings = settings.stackexchange
        self._api = ServiceApi(fetcher, Pace(5, 1))

    def search(self, query: Query, deadline: Deadline) -> Results:
        search: Parameters = {
            "q": query.text,
            "sort": "relevance",
            "answers": 1,
            "pagesize": query.limit,
        }
        questions = self._items("search/advanced", search, deadline)[: query.limit]
        if not questions:
            return Results()
        ids = ";".join(str(question["question_id"]) for question in questions)
        best_first: Parameters = {"sort": "votes", "filter": "withbody", "pagesize": 50}
        try:
            answers = self._items(f"questions/{ids}/answers", best_first, deadline)
        except ServiceError as error:
            return Results(links=tuple(q["link"] for q in questions), problem=str(error))
        documents, links = [], []
        for question in questions:
            own = [a for a in answers if a["question_id"] == question["question_id"]]
            if useful := [answer for answer in own if answer["score"] >= 0]:
                documents.append(self._document(question, useful))
            else:
                links.append(question["link"])
        return Results(tuple(documents), tuple(links))

    def _document(self, question: dict[str, Any], answers: list[dict[str, Any]]) -> Document:
        # The question's own body is left out: it shows what does not work.
        title = html.unescape(question["title"])
        answers.sort(key=lambda answer: (not answer.get("is_accepted"), -answer["score"]))
        text = "\n\n".join(
            f"# {title} ({_standing(answer)})\n\n{fragment_text(answer['body'])}"
            for answer in answers[:_ANSWERS_PER_QUESTION]
        )
        return Document(locator=question["link"], title=title, text=text, service=self.name)

    def _items(self, path: str, parameters: Parameters, deadline: Deadline) -> list[dict[str, Any]]:
        parameters = {**parameters, "order": "desc", "site": self._settings.site}
        reply = self._api.get(f"{self._settings.address}/{path}", parameters, deadline)
        answer = json.loads(reply.body) if b'"error_id"' in reply.body else json_of(reply)
        if "error_id" in answer:
            message = answer.get("error_message", "error")
            if answer["error_id"] == _THROTTLE_VIOLATION:
                stated = re.search(r"(\d+) seconds", message)
                self._api.pace.hold_off(int(stated[1]) if stated else 60)
                raise ServiceError(f"throttled ({message})")
            raise ServiceError(f"{message} ({answer['error_id']})")
        self._api.pace.hold_off(answer.get("backoff", 0))
        return list(answer["items"])


def _standing(answer: dict[str, Any]) -> str:
    kind = "accepted answer" if answer.get("is_accepted") else "answer"
    if written := answer.get("creation_date"):
        kind += f" of {datetime.fromtimestamp(written, UTC).year}"
    return f"{kind}, score {answer['score']}"
