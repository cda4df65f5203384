"""From Zulip to the inbox: the event queue, and history for whatever the queue missed."""

import logging
import threading
import time

from moot.channels.zulip.api import Json, RefusedError, ZulipApi
from moot.channels.zulip.inbox import RECEIVED, Inbox
from moot.channels.zulip.journal import CHANNEL, Journal
from moot.channels.zulip.offers import offer_in
from moot.store.messages import SupervisorLink

log = logging.getLogger(__name__)

# The server sends a heartbeat within a minute, so longer silence means a dead connection.
_POLL_TIMEOUT_SECONDS = 90
_READ_AGAIN = 100
"""So many messages before an outage are checked for edits and reactions."""


class Receiver:
    def __init__(
        self,
        api: ZulipApi,
        journal: Journal,
        inbox: Inbox,
        supervisor: SupervisorLink,
        stop: threading.Event,
    ) -> None:
        self._api = api
        self._journal = journal
        self._inbox = inbox
        self._supervisor = supervisor
        self._stop = stop
        self.queue: str | None = None
        self._last_event = -1
        self._from_history: set[int] | None = None
        """The messages taken while catching up with this queue. None until that is done."""
        self._may_block = False

    def step(self) -> float:
        """Take whatever is new. Returns the seconds to wait before the next step."""
        if self.queue is None:
            self._register()
        # An answer vouches only for the time before it was asked for: it may have been delayed.
        asked = time.time()
        if self._from_history is None:
            complete = self._catch_up()
        else:
            complete = self._poll(self._from_history)
        if complete:
            self._supervisor.caught_up(CHANNEL, asked)
        return 0

    def _register(self) -> None:
        # Before reading history, so that no message can fall between the two.
        queue = self._api.call(
            "POST",
            "register",
            event_types=["message", "update_message", "reaction", "subscription"],
            fetch_event_types=[],
            apply_markdown=False,
        )
        self.queue, self._last_event = queue["queue_id"], queue["last_event_id"]
        self._from_history = None

    def _catch_up(self) -> bool:
        received, taken = self._journal.number(RECEIVED), set()
        for message in self._api.messages(received, _READ_AGAIN, 0)["messages"]:
            self._inbox.notice_edit(message["id"], message["content"])
            self._inbox.notice_reactions(message["id"], message["reactions"])
        for message in self._api.messages_after(received):
            if self._stop.is_set():
                return False
            self._inbox.take(message)
            self._inbox.notice_reactions(message["id"], message["reactions"])
            taken.add(message["id"])
        self._from_history = taken
        return True

    def _poll(self, from_history: set[int]) -> bool:
        blocking, self._may_block = self._may_block, False
        try:
            events = self._api.call(
                "GET",
                "events",
                timeout=_POLL_TIMEOUT_SECONDS,
                queue_id=self.queue,
                last_event_id=self._last_event,
                dont_block=not blocking,
            )["events"]
        except RefusedError as refusal:
            if self._stop.is_set():
                return False
            log.info("Zulip dropped the event queue: %s", refusal)
            self.queue = None
            if not blocking:
                # Raised, so that a server that keeps no queue at all is not asked in a tight loop.
                raise
            return False
        for event in events:
            if self._stop.is_set():
                return False
            self._handle(event, from_history)
            self._last_event = event["id"]
        # After a failure or a long silence, a poll that returns at once freshens `asked`.
        self._may_block = not any(event["type"] == "heartbeat" for event in events)
        return True

    def _handle(self, event: Json, from_history: set[int]) -> None:
        if event["type"] == "message" and event["message"]["id"] not in from_history:
            self._inbox.take(event["message"])
        elif event["type"] == "update_message" and "content" in event:
            # A move has no content, and a new rendering has the same.
            self._inbox.notice_edit(event["message_id"], event["content"])
        elif event["type"] == "reaction" and event["op"] == "add":
            self._notice_reactions(event["message_id"])
        elif event["type"] == "subscription" and event["op"] == "remove":
            for stream in event["subscriptions"]:
                self._inbox.notice_removal(stream["stream_id"])

    def _notice_reactions(self, message_id: int) -> None:
        """All are read: an owner may have tapped before the offer was on record."""
        if offer_in(self._journal, message_id):
            for message in self._api.messages(message_id, 0, 0)["messages"]:
                self._inbox.notice_reactions(message_id, message["reactions"])
