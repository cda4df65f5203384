"""What the bridge must know after being killed, kept in the feed's store."""

import json
from typing import TypeVar

from moot.records import Record
from moot.store.messages import Feed

CHANNEL = "zulip"

Stored = TypeVar("Stored", bound=Record)
Changes = dict[str, Record | int | str | None]


class Address(Record):
    """A topic in a stream or, without a stream, a direct conversation."""

    stream: int | None = None
    topic: str = ""
    people: tuple[int, ...] = ()


class Origin(Record):
    """Where a message was typed and by whom, or where one of the bot's got an owner's tap."""

    address: Address
    sender: int
    thread: str | None = None
    digest: str | None = None
    """Of the text that was passed on to the supervisor. None if it was not passed on."""


class Journal:
    """Typed values for one Zulip account.

    Message and stream ids mean nothing on another server, so each further account that a home
    uses gets a prefix of its own. Keys that start with the channel's name are common to all.
    """

    def __init__(self, feed: Feed, identity: str) -> None:
        self._feed = feed
        accounts = json.loads(feed.recall(f"{CHANNEL}:accounts") or "[]")
        if identity not in accounts:
            accounts.append(identity)
            feed.remember({f"{CHANNEL}:accounts": json.dumps(accounts)})
        index = accounts.index(identity)
        self._prefix = f"{CHANNEL}:{index}:" if index else f"{CHANNEL}:"

    def message_key(self, message_id: int) -> str:
        """The id that the rest of moot knows a message by, and the key of its Origin."""
        return f"{self._prefix}{message_id}"

    def message_id(self, message_key: str | None) -> int:
        """0 for a message of another channel or account."""
        number = (message_key or "").removeprefix(self._prefix)
        return int(number) if number.isdecimal() else 0

    def origin(self, message_key: str | None) -> Origin | None:
        ours = message_key and self.message_id(message_key)
        return self.record(message_key, Origin) if message_key and ours else None

    def text(self, key: str) -> str | None:
        return self._feed.recall(self._full(key))

    def number(self, key: str) -> int:
        return int(self.text(key) or 0)

    def record(self, key: str, kind: type[Stored]) -> Stored | None:
        text = self.text(key)
        return None if text is None else kind.model_validate_json(text)

    def write(self, changes: Changes) -> None:
        """All or none. None deletes."""
        self._feed.remember({self._full(key): _as_text(value) for key, value in changes.items()})

    def _full(self, key: str) -> str:
        return key if key.startswith(f"{CHANNEL}:") else self._prefix + key


def intake_key(name: str) -> str:
    """Holds the id of the stream that was joined by this name, which may since have another."""
    return f"intake:{name[:60]}"


def without_words_of(key: str, value: str, thread: str) -> str | None:
    """A value less a thread's title and text. The ids that lead to it stay, for the reply."""
    if not key.startswith(f"{CHANNEL}:"):
        return value
    if key.endswith(":progress"):
        # It stays listed, so that its progress message is taken down.
        return json.dumps({k: "" if k == thread else line for k, line in json.loads(value).items()})
    if key.endswith((":letter", ":opening")):
        pending = json.loads(value)
        is_its = pending["thread"] == thread or pending.get("id_key") == f"progress:{thread}"
        return None if is_its else value
    return None if key.endswith(f":place:{thread}") else value


def _as_text(value: Record | int | str | None) -> str | None:
    if isinstance(value, Record):
        return value.model_dump_json()
    return None if value is None else str(value)
