"""One progress message for each busy thread, edited in place and taken down while it still can be.

Zulip closes a message to edits and to deletion after a time. An outage may outlast that, so each
says when it was true.
"""

import json
import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime

from moot.channels.zulip.api import RefusedError, UnavailableError, ZulipApi
from moot.channels.zulip.delivery import Letter
from moot.channels.zulip.destinations import Destinations
from moot.channels.zulip.escaping import inert
from moot.channels.zulip.journal import Journal
from moot.channels.zulip.organisation import Organisation
from moot.render.inert import inert as as_text
from moot.store.messages import Progress

log = logging.getLogger(__name__)

_ENDED = "**Progress** is no longer shown in this message."
_SHARE_OF_LIMIT = 0.8
"""The rest is for a rate limit, a queue of posts or a short outage to pass."""
_SECONDS_BETWEEN_MESSAGES = 300
"""Where edits close early or are switched off, a busy thread would otherwise fill its stream."""


class ProgressBoard:
    def __init__(
        self,
        api: ZulipApi,
        journal: Journal,
        organisation: Organisation,
        destinations: Destinations,
        interval: float,
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._api, self._journal, self._destinations = api, journal, destinations
        self._interval, self._clock = interval, clock
        self._may_edit = organisation.may_edit
        self._limits = organisation.edit_seconds, organisation.delete_seconds
        self._may_delete = True
        self._next_try = 0.0
        self._next_edit: dict[str, float] = {}
        self._next_message: dict[str, float] = {}

    def take_down_aged(self) -> None:
        """This cannot wait for a quiet moment, or for the supervisor."""
        for thread in self._shown():
            if self._age(thread) >= self._lifetime() and self._clock() >= self._next_try:
                try:
                    self._take_down(thread)
                except UnavailableError:
                    # If only this request fails, posts must not wait behind it.
                    self._next_try = self._clock() + self._interval

    def update(self, running: list[Progress]) -> Letter | None:
        """Bring at most one thread up to date. Returns a letter if that takes a new message."""
        shown, now = self._shown(), self._clock()
        lines = {each.thread: each.line for each in running}
        self._next_message = {t: at for t, at in self._next_message.items() if t in lines}
        for thread in sorted(shown | lines, key=lambda thread: self._next_edit.get(thread, 0)):
            if lines.get(thread) == shown.get(thread) or now < self._next_edit.get(thread, 0):
                continue
            if thread not in shown:
                if letter := self._new_message(thread, shown | {thread: lines[thread]}):
                    return letter
                continue
            self._next_edit[thread] = now + self._interval
            if thread not in lines:
                self._take_down(thread)
            elif not self._may_edit:
                continue
            elif self._is_private(thread) and self._edit(thread, self._content(lines[thread])):
                self._journal.write({"progress": json.dumps(shown | {thread: lines[thread]})})
            else:
                self._take_down(thread)
            return None
        return None

    def _new_message(self, thread: str, shown: dict[str, str]) -> Letter | None:
        place, now = self._destinations.of(thread), self._clock()
        could_be_taken_down = self._may_edit or self._may_delete
        if not (place and could_be_taken_down) or now < self._next_message.get(thread, 0):
            return None
        self._next_edit[thread] = now + self._interval
        if not self._is_private(thread):
            return None
        return Letter(
            address=self._destinations.current(self._api, thread, place),
            parts=(self._content(shown[thread]),),
            then=(("progress", json.dumps(shown)), (f"progress-at:{thread}", int(now))),
            id_key=f"progress:{thread}",
        )

    def _is_private(self, thread: str) -> bool:
        """A line may name a note, or say what is searched for in one."""
        place = self._destinations.of(thread)
        stream = place.address.stream if place else None
        return stream is not None and not self._destinations.audience.obstacle(self._api, stream)

    def _take_down(self, thread: str) -> None:
        key, age = f"progress:{thread}", self._age(thread)
        if message := self._journal.number(key):
            try:
                self._api.call("DELETE", f"messages/{message}")
            except RefusedError as refusal:
                log.info("Zulip refused to delete a progress message: %s", refusal)
                if age < (self._limits[1] or float("inf")):
                    self._may_delete = False
                self._edit(thread, _ENDED)
        self._next_message[thread] = self._clock() - age + _SECONDS_BETWEEN_MESSAGES
        others = {each: line for each, line in self._shown().items() if each != thread}
        self._journal.write(
            {"progress": json.dumps(others), key: None, f"progress-at:{thread}": None}
        )

    def _edit(self, thread: str, content: str) -> bool:
        message = self._journal.number(f"progress:{thread}")
        try:
            self._api.call("PATCH", f"messages/{message}", content=content)
        except RefusedError as refusal:
            log.info("Zulip refused to edit a progress message: %s", refusal)
            return False
        return True

    def _lifetime(self) -> float:
        edit_seconds, delete_seconds = self._limits
        if not self._may_edit:
            return min(
                _SECONDS_BETWEEN_MESSAGES, _SHARE_OF_LIMIT * (delete_seconds or float("inf"))
            )
        return _SHARE_OF_LIMIT * (edit_seconds or float("inf"))

    def _shown(self) -> dict[str, str]:
        """The line of each thread that has a message."""
        return dict(json.loads(self._journal.text("progress") or "{}"))

    def _age(self, thread: str) -> float:
        return self._clock() - self._journal.number(f"progress-at:{thread}")

    def _content(self, line: str) -> str:
        # Zulip shows this time in each reader's zone.
        now = datetime.fromtimestamp(self._clock(), UTC).isoformat(timespec="seconds")
        return f"**Progress** at <time:{now}> · {inert(as_text(line[:200]))}"
