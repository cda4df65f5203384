"""Each thread's place in Zulip: a private stream, or else a topic in a private intake."""

import hashlib
import logging
import unicodedata
from contextlib import suppress
from urllib.parse import quote

from moot.channels.zulip.api import RefusedError, ZulipApi
from moot.channels.zulip.audience import Audience
from moot.channels.zulip.escaping import without_emoji
from moot.channels.zulip.journal import Address, Changes, Journal
from moot.channels.zulip.organisation import Organisation, subscribe, subscriptions
from moot.config.zulip import ZulipSettings
from moot.records import Record

log = logging.getLogger(__name__)

_TOPIC = "discussion"
_NAMES_TRIED = 3
_LONGEST_TAG = 24


class Opening(Record):
    """A thread that needs a place. It is stored while a stream for it may or may not exist."""

    thread: str
    title: str
    asker: int | None


class Place(Record):
    address: Address
    name: str
    asker: int | None
    title: str = ""
    """What `name` was made from, until the planner's has replaced it. Links keep `name`, since
    they may stand in a shared intake."""
    is_refused: bool = False
    """There was no place that only owners can read, and the thread is not to run."""


class Destinations:
    def __init__(
        self, journal: Journal, organisation: Organisation, settings: ZulipSettings
    ) -> None:
        self._journal = journal
        self._organisation = organisation
        self._use_streams = settings.stream_per_thread
        self.audience = Audience(organisation, settings.others_may_read)

    def of(self, thread: str) -> Place | None:
        return self._journal.record(f"place:{thread}", Place)

    def thread_at(self, address: Address) -> str | None:
        if address.stream != self._organisation.intake:
            return self._journal.text(f"stream:{address.stream}")
        # Only the tag counts, so a topic can be resolved or retitled.
        return self._journal.text(f"topic:{address.topic.rpartition(' ')[2].lower()[:60]}")

    def whereabouts(self, api: ZulipApi, thread: str, *messages: int) -> Address | None:
        """The topic that the first of these messages is in now, of those still in the thread."""
        for wanted in filter(None, messages):
            for message in api.messages(wanted, 0, 0)["messages"]:
                address = Address(stream=message.get("stream_id"), topic=message["subject"])
                if self.thread_at(address) == thread:
                    return address
        return None

    def current(self, api: ZulipApi, thread: str, place: Place, asked_in: int = 0) -> Address:
        """A thread goes on where the owner last wrote, whatever that topic is called by now."""
        latest = (self._journal.number(key(thread)) for key in (said_key, posted_key))
        return self.whereabouts(api, thread, asked_in, *latest) or place.address

    def unfinished(self) -> Opening | None:
        return self._journal.record("opening", Opening)

    def open(self, api: ZulipApi, opening: Opening) -> Place:
        """Make a thread's place. An unfinished opening must be repeated before any other."""
        stream = None
        if self.unfinished():
            stream = _own_stream(api, opening.thread)
        else:
            self._journal.write({"opening": opening})
        if stream is None and self._use_streams:
            stream = self._create_stream(api, opening)
        if stream:
            address, name = Address(stream=stream[0], topic=_TOPIC), stream[1]
            route = f"stream:{address.stream}"
        else:
            name = _name(opening, self._organisation.topic_length)
            address = Address(stream=self._organisation.intake, topic=name)
            route = f"topic:{_tag(opening.thread)}"
        is_refused = not stream and bool(
            opening.asker and self.audience.obstacle(api, self._organisation.intake)
        )
        place = Place(
            address=address,
            name=name,
            asker=opening.asker,
            title=opening.title,
            is_refused=is_refused,
        )
        changes: Changes = {f"place:{opening.thread}": place, route: opening.thread}
        self._journal.write(changes | {"opening": None})
        return place

    def retitle(self, api: ZulipApi, thread: str, place: Place, title: str) -> None:
        """A thread without a title gets one from its planner. A name that the owner gave stays."""
        stream = place.address.stream
        if stream == self._organisation.intake or not place.title or title in ("", place.title):
            return
        renamed = Opening(thread=thread, title=title, asker=place.asker)
        name = _name(renamed, self._organisation.stream_name_length)
        with suppress(RefusedError):
            if api.call("GET", f"streams/{stream}")["stream"]["name"] == place.name:
                api.call("PATCH", f"streams/{stream}", new_name=name)
        self._journal.write({f"place:{thread}": place.but(title="")})

    def url(self, stream: int | None) -> str:
        return f"{self._organisation.site}/#narrow/stream/{stream}"

    def link(self, place: Place) -> str:
        """A Markdown link by stream id, which outlives a renaming."""
        # Zulip's fragments are percent-encoded with a dot in place of the percent sign.
        topic = quote(place.address.topic, safe="").replace(".", "%2E").replace("%", ".")
        return f"[{without_emoji(place.name)}]({self.url(place.address.stream)}/topic/{topic})"

    def _create_stream(self, api: ZulipApi, opening: Opening) -> tuple[int, str] | None:
        people = (self._organisation.bot.id, *self._organisation.owners)
        for attempt in range(1, _NAMES_TRIED + 1):
            suffix = f" ({attempt})" if attempt > 1 else ""
            name = _name(opening, self._organisation.stream_name_length - len(suffix)) + suffix
            if _is_taken(api, name):
                continue
            try:
                subscribe(api, name, _description(opening.thread), people)
            except RefusedError as refusal:
                # Someone else's private stream is invisible, and shows only as a refusal.
                log.info("Zulip refused the stream %r: %s", name, refusal)
                continue
            if stream := _own_stream(api, opening.thread):
                return stream
        log.warning("No stream could be made for thread %s.", opening.thread)
        return None


def said_key(thread: str) -> str:
    """Holds the id of the owners' latest message in the thread."""
    return f"said:{thread}"


def posted_key(thread: str) -> str:
    """Holds the id of the bot's latest post in the thread."""
    return f"posted:{thread}"


def _is_taken(api: ZulipApi, name: str) -> bool:
    try:
        api.call("GET", "get_stream_id", stream=name)
    except RefusedError:
        return False
    return True


def _own_stream(api: ZulipApi, thread: str) -> tuple[int, str] | None:
    for stream in subscriptions(api):
        if stream["description"] == _description(thread) and stream["invite_only"]:
            return stream["stream_id"], stream["name"]
    return None


def _description(thread: str) -> str:
    return f"moot thread {thread}"


def _tag(thread: str) -> str:
    if len(thread) <= _LONGEST_TAG and " " not in thread:
        return thread.lower()
    return hashlib.sha256(thread.encode()).hexdigest()[:10]


def _name(opening: Opening, limit: int) -> str:
    """The title, shortened and without what would be markup in a link, then the thread's tag."""
    kept = (
        " " if unicodedata.category(letter) in ("Cc", "Cs", "Cn") or letter in "*`[]<>" else letter
        for letter in opening.title
    )
    title, tail = " ".join("".join(kept).split()) or "Thread", f" · {_tag(opening.thread)}"
    room = limit - len(tail)
    return (title if len(title) <= room else title[: room - 1].rstrip() + "…") + tail
