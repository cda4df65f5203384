"""Commands by a tap: the bot reacts to its own message, and an owner adds the same reaction."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from moot.channels.zulip.api import RefusedError, ZulipApi
from moot.channels.zulip.journal import Address, Changes, Journal
from moot.records import Record

_UNSHOWN = "offer-unshown"


class _Emoji(NamedTuple):
    name: str
    code: str
    """An emoji has several names, and one code."""


_EMOJI = {
    "/allow": _Emoji("+1", "1f44d"),
    "/refuse": _Emoji("-1", "1f44e"),
    "/conclude": _Emoji("checkered_flag", "1f3c1"),
}


class Offer(Record):
    thread: str
    address: Address
    commands: tuple[str, ...]

    def chosen(self, codes: Iterable[str]) -> str | None:
        """Of several the last, so that a refusal outweighs an allowance."""
        tapped = set(codes)
        return next(
            (c for c, emoji in reversed(_paired(self.commands)) if emoji.code in tapped), None
        )


def hint(commands: Sequence[str]) -> str:
    taps = [f"{chr(int(emoji.code, 16))} for `{command}`" for command, emoji in _paired(commands)]
    return f"Tap {' or '.join(taps)}." if taps else ""


def recording(message: int, offer: Offer) -> Changes:
    return {f"offer:{message}": offer, _UNSHOWN: message}


def offer_in(journal: Journal, message: int) -> Offer | None:
    return journal.record(f"offer:{message}", Offer)


def show_newest(api: ZulipApi, journal: Journal) -> None:
    """Add the reactions to tap, if that is still to do."""
    message = journal.number(_UNSHOWN)
    if offer := message and offer_in(journal, message):
        for _, emoji in _paired(offer.commands):
            # Refused if it is there already, or the message is gone.
            with suppress(RefusedError):
                api.call(
                    "POST",
                    f"messages/{message}/reactions",
                    emoji_name=emoji.name,
                    emoji_code=emoji.code,
                    reaction_type="unicode_emoji",
                )
        journal.write({_UNSHOWN: None})


def _paired(commands: Sequence[str]) -> list[tuple[str, _Emoji]]:
    return [(c, _EMOJI[name]) for c in commands if (name := c.split()[0]) in _EMOJI]
