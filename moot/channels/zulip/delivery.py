"""Posting exactly once through an API that cannot tell a repeat from a new message.

One letter is in flight at a time, and it is stored before it is sent. When its fate is unknown,
after a crash or a lost reply, the bot's own messages since its last known one settle the matter.
"""

import logging
import time
from collections.abc import Callable

from moot.channels.zulip.api import Json, RateLimitError, RefusedError, UnavailableError, ZulipApi
from moot.channels.zulip.journal import Address, Changes, Journal
from moot.channels.zulip.offers import Offer, recording
from moot.channels.zulip.splitting import unformatted
from moot.records import Record

log = logging.getLogger(__name__)

LAST_POSTED = "last-posted"

# How long a server may go on working at a request after we stopped hearing of it.
_SETTLING_SECONDS = 1.0
_SETTLING_SECONDS_AFTER_TIMEOUT = 15.0
_ERROR_PAGES_TOLERATED = 6


class Letter(Record):
    address: Address
    parts: tuple[str, ...]
    """The messages still to be posted."""
    then: tuple[tuple[str, int | str | None], ...] = ()
    """Journal changes that are committed together with the letter's completion."""
    id_key: str | None = None
    """Where to store the id of the message once it has landed."""
    thread: str | None = None
    mention: str = ""
    choices: tuple[str, ...] = ()
    """The commands that its last message offers."""
    is_private: bool = True
    reader: int | None = None
    """Who gets a private letter that its stream cannot have. None is all the owners."""
    begun: bool = False
    is_unformatted: bool = False
    refusal: str | None = None


class Delivery:
    def __init__(
        self,
        api: ZulipApi,
        journal: Journal,
        bot: int,
        diverted: Callable[[Letter], Letter | None],
        after_refusal: Callable[[Letter], Letter | None],
    ) -> None:
        """`diverted` gives the letter, if any, that must go in place of one that is about to be
        posted, and `after_refusal` the one that reports on a letter that was refused.
        """
        self._api = api
        self._journal = journal
        self._bot = bot
        self._diverted, self._after_refusal = diverted, after_refusal
        # When it is safe to take absence from history as proof. None while nothing is in doubt.
        self._settled_at: float | None = time.monotonic() + _SETTLING_SECONDS
        self._error_pages = 0

    def in_flight(self) -> Letter | None:
        return self._journal.record("letter", Letter)

    def accept(self, letter: Letter) -> None:
        """Take a letter. None may be in flight."""
        self._journal.write({"letter": letter})
        self._settled_at = None

    def advance(self, letter: Letter) -> float:
        """Take the letter in flight one step on. Returns the seconds to wait before the next."""
        if self._settled_at is not None:
            unsettled = self._settled_at - time.monotonic()
            if landed := self._find(letter.parts[0]):
                self._next_part(letter, landed)
                return 0
            if unsettled > 0:
                return min(unsettled, _SETTLING_SECONDS)
        if instead := self._diverted(letter):
            self.accept(instead)
            return 0
        self._settled_at = time.monotonic()
        try:
            landed = post(self._api, letter.address, letter.parts[0])
        except RateLimitError:
            if not letter.begun:
                # Handed back, so that a reply can go first when the wait is over.
                self._journal.write({"letter": None})
            self._settled_at = None
            raise
        except RefusedError as refusal:
            self._refused(letter, str(refusal))
        except UnavailableError as error:
            self._unanswered(letter, error)
        else:
            self._next_part(letter, landed)
        return 0

    def _find(self, content: str) -> int | None:
        for message in self._api.messages_after(self._journal.number(LAST_POSTED), self._bot):
            if message["content"].split() == content.split():
                return int(message["id"])
        return None

    def _unanswered(self, letter: Letter, error: UnavailableError) -> None:
        wait = _SETTLING_SECONDS_AFTER_TIMEOUT if error.timed_out else _SETTLING_SECONDS
        self._settled_at = time.monotonic() + wait
        # History was read between these attempts, so the server is up and the post is at fault.
        # A gateway's errors (above 500) say nothing about the post.
        self._error_pages += error.status is not None and 400 <= error.status <= 500
        if self._error_pages <= _ERROR_PAGES_TOLERATED:
            raise error
        self._refused(letter, f"HTTP {error.status}")

    def _refused(self, letter: Letter, reason: str) -> None:
        if letter.is_unformatted:
            log.warning("Zulip refused a message for good: %s", reason)
            self._next_part(letter.but(refusal=reason), None)
        else:
            parts = (unformatted(letter.parts[0]), *letter.parts[1:])
            self.accept(letter.but(parts=parts, is_unformatted=True, begun=True))

    def _next_part(self, letter: Letter, landed: int | None) -> None:
        changes: Changes = {}
        if landed:
            changes = {key: landed for key in (LAST_POSTED, letter.id_key) if key}
        following: Letter | None = None
        if len(letter.parts) > 1:
            following = letter.but(parts=letter.parts[1:], is_unformatted=False)
        elif letter.refusal is not None:
            following = self._after_refusal(letter)
        elif landed and letter.choices and letter.thread:
            offer = Offer(thread=letter.thread, address=letter.address, commands=letter.choices)
            changes |= recording(landed, offer)
        if following:
            self._journal.write(changes | {"letter": following.but(begun=True)})
        else:
            self._journal.write(changes | dict(letter.then) | {"letter": None})
        self._settled_at, self._error_pages = None, 0


def post(api: ZulipApi, address: Address, content: str) -> int:
    """Send one message, with no guard against repeats, and return its id."""
    if address.stream is None:
        to: Json = {"type": "private", "to": address.people}
    else:
        to = {"type": "stream", "to": address.stream, "topic": address.topic}
    return int(api.call("POST", "messages", content=content, **to)["id"])
