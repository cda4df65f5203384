"""What passes between a chat channel and the rest of moot."""

from typing import Protocol

from moot.records import Record


class Incoming(Record):
    """One message from an owner."""

    id: str
    """Unique for all time, such as `zulip:8141`. A repeated id is ignored."""
    channel: str
    """`zulip` or `terminal`."""
    text: str
    """As typed."""
    thread: str | None = None
    """The thread in whose place it was typed; None in the intake."""
    attachments: tuple[str, ...] = ()
    """The files that came with it, by their paths on this machine."""


class Outgoing(Record):
    """One entry of the feed: everything that moot says, in the order that it was committed."""

    seq: int
    channel: str
    """The channel that must deliver it."""
    thread: str | None
    """The thread that it concerns, if any."""
    title: str = ""
    """That thread's title."""
    heading: str
    """One line of plain text, such as `Analyst · SmolLM2-1.7B · round 1`."""
    body: str
    """Markdown. It holds model and page text, so a channel must make it inert."""
    reply_to: str | None = None
    """The id of the message that it answers. It then belongs where that message was typed."""
    opened_by: str | None = None
    """On a thread's first entry: the id of the message that asked for the thread."""
    mention: bool = False
    """Whether the owner is needed."""
    receipt: str | None = None
    """Set where a clock starts on delivery."""
    asked_in: str | None = None
    """On a seat's answer: the id of the message that asked, where it belongs."""
    choices: tuple[str, ...] = ()
    """Commands that answer it, such as `/conclude`, which a channel may offer as a tap."""
    conclusion: str = ""
    """On the entry that closes a thread: the conclusion again, for a reader who sees only this."""
    is_turn: bool = False
    """A seat's turn, which a channel may fold away: the closing entry does without it."""
    is_private: bool = True
    """Whether it may hold text from notes or files, so that only owners may see it."""
    at: float = 0
    """When it was committed."""


def delivered_key(channel: str, is_reply: bool) -> str:
    """Where a channel remembers the `seq` that it last delivered, up to which the feed is pruned.

    Replies may overtake other posts, so each kind has its own place.
    """
    return f"{channel}:{'replies' if is_reply else 'posts'}-done"


class RunningTurn(Record):
    """A turn under way. Its text is unchecked, and may yet be refused."""

    key: str
    seat: str
    doing: str
    text: str = ""
    tokens: int = 0
    """How many it has written, at least."""
    most_tokens: int = 0


class Progress(Record):
    """What an open thread is doing at this moment. It is not stored."""

    thread: str
    line: str
    """Such as `Round 1 of 2: Analyst is writing`."""
    seat: str | None = None
    text: str = ""
    """What that seat has written so far, reasoning excluded."""
    turns: tuple[RunningTurn, ...] = ()


class SupervisorLink(Protocol):
    """The supervisor as a channel sees it. Any call may raise while it restarts: try again."""

    def receive(self, message: Incoming) -> None:
        """Act on a message. Its effects and its reply are committed when this returns."""

    def delivered(self, seq: int) -> None:
        """The owner can now see this entry. Repeating the call is harmless."""

    def caught_up(self, channel: str, until: float) -> None:
        """Every message typed before `until` (Unix time) has been received.

        A timer that the owner could have stopped does not fire until this passes its time.
        """

    def progress(self) -> list[Progress]:
        """One entry for each thread that has work running or queued."""


class Feed(Protocol):
    """The store as a channel sees it."""

    def feed(self, after: int, limit: int = 100) -> list[Outgoing]:
        """Entries of every channel whose `seq` is above `after`, oldest first, with gaps."""

    def recall(self, key: str) -> str | None:
        """A value that a channel stored with `remember`."""

    def remember(self, values: dict[str, str | None]) -> None:
        """Store values durably, all or none. None deletes. Keys are at most 400 bytes."""
