"""The bridge's own short replies, queued by the receiving thread for the sending thread."""

from moot.channels.zulip.delivery import Letter
from moot.channels.zulip.journal import Address, Changes, Journal


class Notices:
    """A durable queue. Each end has its own counter, so the two threads need no lock."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def waiting(self) -> int:
        return self._journal.number("notices-added") - self._journal.number("notices-sent")

    def adding(self, address: Address, text: str, is_private: bool = False) -> Changes:
        """The changes that queue a notice, to be committed with the record of its cause."""
        number = self._journal.number("notices-added") + 1
        key = f"notice:{number}"
        letter = Letter(
            address=address,
            parts=(text,),
            then=((key, None), ("notices-sent", number)),
            is_private=is_private,
        )
        return {key: letter, "notices-added": number}

    def first(self) -> Letter | None:
        return self._journal.record(f"notice:{self._journal.number('notices-sent') + 1}", Letter)
