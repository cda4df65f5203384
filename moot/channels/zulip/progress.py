"""One progress message for each thread, edited in place."""

import json
import logging
import time
from contextlib import suppress

from moot.channels.zulip.api import RefusedError, ZulipApi
from moot.channels.zulip.delivery import Letter
from moot.channels.zulip.destinations import Destinations, Place
from moot.channels.zulip.escaping import inert
from moot.channels.zulip.journal import Journal
from moot.store.messages import Progress

log = logging.getLogger(__name__)

_IDLE = "Nothing is running."
# Where edits are switched off, every change would otherwise become a new message.
_SECONDS_BETWEEN_REPLACEMENTS = 300


class ProgressBoard:
    def __init__(
        self, api: ZulipApi, journal: Journal, destinations: Destinations, interval: float
    ) -> None:
        self._api = api
        self._journal = journal
        self._destinations = destinations
        self._interval = interval
        self._next_edit: dict[str, float] = {}
        self._next_replacement: dict[str, float] = {}

    def update(self, running: list[Progress]) -> Letter | None:
        """Bring at most one thread up to date. Returns a letter if that takes a new message."""
        shown: dict[str, str] = json.loads(self._journal.text("progress") or "{}")
        wanted = dict.fromkeys(shown, _IDLE) | {each.thread: each.line for each in running}
        now = time.monotonic()
        for thread in sorted(wanted, key=lambda thread: self._next_edit.get(thread, 0)):
            if wanted[thread] == shown.get(thread) or now < self._next_edit.get(thread, 0):
                continue
            if place := self._destinations.of(thread):
                self._next_edit[thread] = now + self._interval
                return self._show(thread, place, shown | {thread: wanted[thread]})
        return None

    def _show(self, thread: str, place: Place, shown: dict[str, str]) -> Letter | None:
        content = inert(f"**Progress** · {' '.join(shown[thread].split())[:200]}")
        busy = json.dumps({each: line for each, line in shown.items() if line != _IDLE})
        key = f"progress:{thread}"
        message = self._journal.number(key)
        if message and (
            self._edit(message, content) or not self._may_replace(thread, shown[thread])
        ):
            self._journal.write({"progress": busy})
            return None
        if message:
            with suppress(RefusedError):
                self._api.call("DELETE", f"messages/{message}")
            self._journal.write({key: None})
            self._next_replacement[thread] = time.monotonic() + _SECONDS_BETWEEN_REPLACEMENTS
        return Letter(
            address=place.address, parts=(content,), then=(("progress", busy),), id_key=key
        )

    def _edit(self, message: int, content: str) -> bool:
        try:
            self._api.call("PATCH", f"messages/{message}", content=content)
        except RefusedError as refusal:
            log.info("Zulip refused to edit a progress message: %s", refusal)
            return False
        return True

    def _may_replace(self, thread: str, line: str) -> bool:
        return line != _IDLE and time.monotonic() >= self._next_replacement.get(thread, 0)
