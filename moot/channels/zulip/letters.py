"""An entry of the feed as a letter: its words, and a place where only its readers see them."""

import json
from collections.abc import Sequence

from moot.channels.zulip import offers
from moot.channels.zulip.api import ZulipApi
from moot.channels.zulip.audience import REMEDY, told_key
from moot.channels.zulip.delivery import Letter
from moot.channels.zulip.destinations import Destinations, Place, posted_key
from moot.channels.zulip.files import Files
from moot.channels.zulip.journal import Address, Journal, Origin
from moot.channels.zulip.layout import lay_out
from moot.channels.zulip.organisation import Organisation
from moot.channels.zulip.splitting import Fold, compose
from moot.store.messages import Outgoing

_OWN_TOPIC = "moot"
_NO_PRIVATE_PLACE = (
    "**Not run**\n\nA thread quotes your notes, and moot has no place for it that only its owners "
    "can read: Zulip did not let the bot create a private stream. Allow the bot that, in the "
    f"organisation's permissions. Or else, for the intake stream, {REMEDY}. Then ask again."
)


class Letters:
    def __init__(
        self,
        api: ZulipApi,
        journal: Journal,
        organisation: Organisation,
        destinations: Destinations,
        files: Files,
    ) -> None:
        self._api, self._journal, self._organisation = api, journal, organisation
        self._destinations, self._files = destinations, files
        self._intake = Address(stream=organisation.intake, topic=_OWN_TOPIC)

    def of(self, entry: Outgoing, place: Place | None) -> Letter:
        origin, thread = self._journal.origin(entry.reply_to), entry.thread
        address = self._address(entry, place, origin)
        reader = origin.sender if origin else place.asker if place else None
        mention = self._mention(place) if entry.mention else ""
        is_elsewhere = origin and origin.thread != thread
        notes = (
            f"→ {self._destinations.link(place)}" if place and is_elsewhere else "",
            self._files.report(self._api, thread) if thread and entry.conclusion else "",
            offers.hint(entry.choices),
        )

        def messages(body: str, folds: Sequence[Fold]) -> list[str]:
            limit, footer = self._organisation.message_length, "\n\n".join(filter(None, notes))
            return compose(entry.heading, body, limit, mention, footer, folds)

        key = f"legend:{thread}"
        explained = json.loads(self._journal.text(key) or "[]")
        laid = lay_out(entry, explained, messages)
        is_post = thread and not (entry.reply_to or entry.asked_in)
        return Letter(
            address=address,
            parts=tuple(laid.messages),
            then=((key, json.dumps(laid.explained)),) if laid.explained != explained else (),
            id_key=posted_key(thread) if thread and is_post else None,
            thread=thread,
            mention=mention,
            choices=entry.choices,
            is_private=entry.is_private,
            reader=reader,
        )

    def refusing(self, origin: Origin) -> Letter:
        """In place of the reply that a thread is open."""
        return Letter(address=origin.address, parts=(_NO_PRIVATE_PLACE,), is_private=False)

    def diverted(self, letter: Letter) -> Letter | None:
        """A private letter goes by direct message if its stream cannot have it, with why, once."""
        stream = letter.address.stream
        if stream is None or not letter.is_private:
            return None
        obstacle, key = self._destinations.audience.obstacle(self._api, stream), told_key(stream)
        is_news = self._journal.text(key) != obstacle
        if obstacle is None:
            if is_news:
                self._journal.write({key: None})
            return None
        notice = obstacle.notice(self._destinations.url(stream))
        return letter.but(
            address=Address(people=self._owner_or_all(letter.reader)),
            parts=(notice,) * is_news + letter.parts,
            then=(*letter.then, (key, obstacle)),
        )

    def reporting(self, refused: Letter) -> Letter | None:
        """Say in the intake that a post was lost: once a thread, unless the owner is needed."""
        key = f"refused:{refused.thread}"
        if refused.thread is None or (self._journal.text(key) and not refused.mention):
            return None
        body = (
            f"Zulip refused a post of thread `{refused.thread}`: {refused.refusal}\n\n"
            f"`moot show {refused.thread}` in a terminal has the whole thread."
        )
        parts = compose("Not delivered", body, self._organisation.message_length, refused.mention)
        then = (*refused.then, (key, 1))
        return Letter(address=self._intake, parts=tuple(parts), then=then, is_private=False)

    def _address(self, entry: Outgoing, place: Place | None, origin: Origin | None) -> Address:
        api, destinations, message_id = self._api, self._destinations, self._journal.message_id
        if origin and origin.thread and origin.address.stream:
            now = destinations.whereabouts(api, origin.thread, message_id(entry.reply_to))
            return now or origin.address
        if origin:
            return origin.address
        if place and entry.thread:
            return destinations.current(api, entry.thread, place, message_id(entry.asked_in))
        return self._intake

    def _mention(self, place: Place | None) -> str:
        people = self._owner_or_all(place.asker if place else None)
        return " ".join(f"@**|{person}**" for person in people)

    def _owner_or_all(self, person: int | None) -> tuple[int, ...]:
        owners = self._organisation.owners
        return (person,) if person in owners else owners
