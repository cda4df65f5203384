"""From the feed to Zulip: what goes next."""

import logging
import time
from collections import deque

from moot.channels.zulip import offers
from moot.channels.zulip.api import RateLimitError, ZulipApi
from moot.channels.zulip.delivery import Delivery, Letter
from moot.channels.zulip.destinations import Destinations, Opening, Place
from moot.channels.zulip.files import Files
from moot.channels.zulip.journal import CHANNEL, Journal
from moot.channels.zulip.letters import Letters
from moot.channels.zulip.notices import Notices
from moot.channels.zulip.organisation import Organisation
from moot.channels.zulip.progress import ProgressBoard
from moot.errors import explain
from moot.store.messages import Feed, Incoming, Outgoing, SupervisorLink, delivered_key

log = logging.getLogger(__name__)

_POSTS_DONE = delivered_key(CHANNEL, is_reply=False)
_REPLIES_DONE = delivered_key(CHANNEL, is_reply=True)
_UNREPORTED = f"{CHANNEL}:unreported"
_POLL_SECONDS = 0.05
_SUPERVISOR_POLL_SECONDS = 1.0
_POSTS_A_REPLY_WAITS_FOR = 3
# Shares of the rate limit that are kept back: from posts for replies, from progress for both.
_KEPT_FROM_POSTS, _KEPT_FROM_PROGRESS = 0.25, 0.5


class Sender:
    def __init__(
        self,
        api: ZulipApi,
        journal: Journal,
        organisation: Organisation,
        destinations: Destinations,
        supervisor: SupervisorLink,
        feed: Feed,
        files: Files,
        progress_seconds: float,
    ) -> None:
        self._api = api
        self._journal = journal
        self._destinations = destinations
        self._supervisor = supervisor
        self._feed = feed
        self._letters = letters = Letters(api, journal, organisation, destinations, files)
        bot = organisation.bot.id
        self._delivery = Delivery(api, journal, bot, letters.diverted, letters.reporting)
        self._notices = Notices(journal)
        self._board = ProgressBoard(api, journal, organisation, destinations, progress_seconds)
        self._progress_seconds = min(progress_seconds, _SUPERVISOR_POLL_SECONDS)
        self._posts: deque[Outgoing] = deque()
        self._replies: deque[Outgoing] = deque()
        self._read = min(journal.number(_POSTS_DONE), journal.number(_REPLIES_DONE))
        self._next_progress = self._next_report = 0.0
        self._was_limited = False

    def step(self) -> float:
        """Do the most urgent thing. Returns the seconds to wait before the next step."""
        self._report_delivery()
        try:
            if letter := self._delivery.in_flight():
                return self._delivery.advance(letter)
            offers.show_newest(self._api, self._journal)
            self._board.take_down_aged()
            if opening := self._destinations.unfinished():
                self._destinations.open(self._api, opening)
            if letter := self._next_letter():
                self._delivery.accept(letter)
                return 0
        except RateLimitError:
            self._was_limited = True
            raise
        return _POLL_SECONDS

    def _next_letter(self) -> Letter | None:
        self._read_feed()
        scarce = self._api.allowance < _KEPT_FROM_POSTS
        if self._replies:
            ahead = sum(post.seq < self._replies[0].seq for post in self._posts)
            if not ahead or ahead > _POSTS_A_REPLY_WAITS_FOR or scarce or self._was_limited:
                return self._letter(self._replies[0], _REPLIES_DONE)
            return self._letter(self._posts[0], _POSTS_DONE)
        if scarce:
            return None
        if notice := self._notices.first():
            return notice
        if self._posts:
            return self._letter(self._posts[0], _POSTS_DONE)
        self._was_limited = False
        if self._api.allowance < _KEPT_FROM_PROGRESS or time.monotonic() < self._next_progress:
            return None
        self._next_progress = time.monotonic() + self._progress_seconds
        try:
            running = self._supervisor.progress()
        except Exception as error:
            log.debug("No progress to be had: %s", explain(error))
            return None
        return self._board.update(running)

    def _read_feed(self) -> None:
        while entries := self._feed.feed(self._read):
            for entry in entries:
                if entry.channel == CHANNEL:
                    (self._replies if entry.reply_to else self._posts).append(entry)
            self._read = entries[-1].seq
        for lane, key in ((self._posts, _POSTS_DONE), (self._replies, _REPLIES_DONE)):
            while lane and (lane[0].seq <= self._journal.number(key) or self._is_gone(lane[0])):
                lane.popleft()

    def _is_gone(self, entry: Outgoing) -> bool:
        """Its thread may have been deleted while it waited."""
        return self._feed.feed(entry.seq - 1, 1) != [entry]

    def _letter(self, entry: Outgoing, done_key: str) -> Letter | None:
        thread = entry.thread
        place = self._place(entry, thread) if thread else None
        then: list[tuple[str, int | str | None]] = [(done_key, entry.seq)]
        if thread and place and place.is_refused:
            cancel = Incoming(
                id=f"{CHANNEL}:refused:{thread}", channel=CHANNEL, text="/cancel", thread=thread
            )
            self._supervisor.receive(cancel)
            if origin := self._journal.origin(entry.reply_to):
                return self._letters.refusing(origin).but(then=tuple(then))
            self._journal.write(dict(then))
            return None
        if thread and place and not entry.reply_to:
            self._destinations.retitle(self._api, thread, place, entry.title)
        if entry.mention or entry.receipt:
            then.append((_UNREPORTED, f"{self._journal.text(_UNREPORTED) or ''} {entry.seq}"))
        letter = self._letters.of(entry, place)
        return letter.but(then=(*letter.then, *then))

    def _place(self, entry: Outgoing, thread: str) -> Place | None:
        if place := self._destinations.of(thread):
            return place
        # A reply can overtake the entry that opens its thread.
        first = next(
            (each for each in (entry, *self._posts) if each.thread == thread and each.opened_by),
            entry,
        )
        if first.reply_to and not first.opened_by:
            return None
        origin = self._journal.origin(first.opened_by)
        opening = Opening(thread=thread, title=first.title, asker=origin.sender if origin else None)
        return self._destinations.open(self._api, opening)

    def _report_delivery(self) -> None:
        """Tell the supervisor that what it waits for has landed. If it is away, posts go on."""
        unreported = self._journal.text(_UNREPORTED)
        if not unreported or time.monotonic() < self._next_report:
            return
        try:
            for seq in unreported.split():
                self._supervisor.delivered(int(seq))
        except Exception as error:
            log.warning("A delivery could not be reported yet: %s", explain(error))
            self._next_report = time.monotonic() + _SUPERVISOR_POLL_SECONDS
        else:
            self._journal.write({_UNREPORTED: None})
