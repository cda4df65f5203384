"""What becomes of each Zulip message. Every method is safe to repeat."""

import hashlib
import logging
import re
from collections import Counter
from collections.abc import Sequence

from moot.channels.zulip.api import Json, ZulipApi
from moot.channels.zulip.audience import Obstacle, told_key
from moot.channels.zulip.destinations import Destinations, said_key
from moot.channels.zulip.escaping import inert
from moot.channels.zulip.files import AttachmentError, Files
from moot.channels.zulip.journal import CHANNEL, Address, Changes, Journal, Origin
from moot.channels.zulip.notices import Notices
from moot.channels.zulip.offers import offer_in
from moot.channels.zulip.organisation import Organisation
from moot.dispatch.parsing import own_words
from moot.errors import MootError, explain
from moot.store.messages import Incoming, SupervisorLink

log = logging.getLogger(__name__)

RECEIVED = "received"

_COMMAND = re.compile(r"/(?!(?:me|poll|todo)\b)[a-z]+(?![\w/])|@\w", re.IGNORECASE)
_FAILURES_TOLERATED = 10
_NOTICES_QUEUED_FOR_STRANGERS = 20

_STRANGER = "**Not run**\n\nOnly moot's owners can give it commands."
_EDITED = "**Edit not run**\n\nmoot has already read that message. Send the new text afresh."
_ELSEWHERE = (
    "**Not run**\n\nType `/research <question>` in {intake}, "
    "and other commands in the thread that they are for."
)
_UNFETCHED = "**Not run**\n\n{reason} Nothing in that message was acted on."
_FAILED = "**Not run**\n\nmoot failed on that message: {reason}\n\nCheck `/status`, then resend it."


class Inbox:
    def __init__(
        self,
        api: ZulipApi,
        journal: Journal,
        organisation: Organisation,
        destinations: Destinations,
        supervisor: SupervisorLink,
        files: Files,
    ) -> None:
        self._api, self._files = api, files
        self._journal = journal
        self._organisation = organisation
        self._destinations = destinations
        self._supervisor = supervisor
        self._notices = Notices(journal)
        self._failures: Counter[str] = Counter()
        bot = organisation.bot
        self._bot_mention = re.compile(
            rf"@_?\*\*(?:{re.escape(bot.name)}|[^*|\n]*\|{bot.id})\*\*[\s,:]*", re.IGNORECASE
        )

    def take(self, message: Json) -> None:
        """Pass a message on, answer it or ignore it. If this raises, call it again."""
        changes = {} if self._is_from_a_bot(message) else self._act_on(message)
        # The bot's own posts are not worth a commit each: catching up skips them again.
        if message["sender_id"] != self._organisation.bot.id:
            self._journal.write(
                changes | {RECEIVED: max(message["id"], self._journal.number(RECEIVED))}
            )

    def notice_edit(self, message_id: int, content: str) -> None:
        """Answer, once for each new text, an edit of a message that was acted on."""
        key = self._journal.message_key(message_id)
        origin = self._journal.origin(key)
        if origin and origin.digest not in (None, _digest(content)):
            notice = self._notices.adding(origin.address, _EDITED)
            self._journal.write(notice | {key: origin.but(digest=_digest(content))})

    def notice_reactions(self, message_id: int, reactions: Sequence[Json]) -> None:
        """An owner's first tap on an offer is its command. Any later one is nothing."""
        taps = [each for each in reactions if each["user_id"] in self._organisation.owners]
        offer = offer_in(self._journal, message_id) if taps else None
        if offer and (command := offer.chosen(tap["emoji_code"] for tap in taps)):
            key = self._journal.message_key(message_id)
            origin = Origin(address=offer.address, sender=taps[0]["user_id"], thread=offer.thread)
            self._journal.write({key: origin})
            message = Incoming(id=key, channel=CHANNEL, text=command, thread=offer.thread)
            self._journal.write(self._hand_over(message, origin))

    def notice_removal(self, stream: int) -> None:
        """Nothing typed there is heard any more, so the owner is told at once."""
        thread = self._destinations.thread_at(Address(stream=stream))
        is_ours = thread or stream == self._organisation.intake
        if is_ours and self._journal.text(told_key(stream)) != Obstacle.GONE:
            notice = Obstacle.GONE.notice(self._destinations.url(stream))
            adding = self._notices.adding(Address(people=self._organisation.owners), notice)
            self._journal.write(adding | {told_key(stream): Obstacle.GONE})

    def _is_from_a_bot(self, message: Json) -> bool:
        # Two bots that answer each other never stop.
        return message["sender_id"] == self._organisation.bot.id or (
            message["sender_id"] not in self._organisation.owners
            and (
                message["sender_realm_str"] == "zulipinternal" or "-bot@" in message["sender_email"]
            )
        )

    def _act_on(self, message: Json) -> Changes:
        key = self._journal.message_key(message["id"])
        known = self._journal.origin(key)
        if known and known.digest is None:
            return {}
        origin = known or self._origin(message)
        words = own_words(message["content"])
        greeting = self._bot_mention.match(words)
        is_owner = origin.sender in self._organisation.owners
        if is_owner and (origin.thread or origin.address.stream == self._organisation.intake):
            text = words[greeting.end() :] if greeting else message["content"]
            if not known:
                # Stored first, because the reply can reach the feed before `receive` returns.
                self._journal.write({key: origin.but(digest=_digest(message["content"]))})
            if origin.thread:
                self._journal.write({said_key(origin.thread): message["id"]})
            incoming = Incoming(id=key, channel=CHANNEL, text=text, thread=origin.thread)
            return self._hand_over_with_files(incoming, origin)
        if not (greeting or _COMMAND.match(words) or origin.address.stream is None):
            return {}
        if is_owner:
            url = self._destinations.url(self._organisation.intake)
            return self._answer(key, origin, _ELSEWHERE.format(intake=f"[the intake]({url})"))
        flooded = self._notices.waiting() >= _NOTICES_QUEUED_FOR_STRANGERS
        return {} if flooded else self._answer(key, origin, _STRANGER)

    def _origin(self, message: Json) -> Origin:
        sender = message["sender_id"]
        if message["type"] != "stream":
            people = {person["id"] for person in message["display_recipient"]}
            address = Address(people=tuple(sorted(people - {self._organisation.bot.id})))
            return Origin(address=address, sender=sender)
        address = Address(stream=message["stream_id"], topic=message["subject"])
        opening = self._destinations.unfinished()
        thread = self._destinations.thread_at(address)
        if opening and thread is None and address.stream != self._organisation.intake:
            raise MootError(f"A message waits until thread {opening.thread} has its stream.")
        return Origin(address=address, sender=sender, thread=thread)

    def _hand_over_with_files(self, message: Incoming, origin: Origin) -> Changes:
        try:
            text, files = self._files.take(self._api, message.id, own_words(message.text))
        except AttachmentError as error:
            return self._answer(message.id, origin, _UNFETCHED.format(reason=error))
        if not files:
            return self._hand_over(message, origin)
        changes = self._hand_over(message.but(text=text, attachments=files), origin)
        self._files.discard_unused()
        return changes

    def _hand_over(self, message: Incoming, origin: Origin) -> Changes:
        """Answers it, if the supervisor is up but keeps failing on this one message."""
        try:
            self._supervisor.receive(message)
        except Exception as error:
            # A supervisor that is merely away raises here as well, and that is never counted.
            self._supervisor.progress()
            self._failures[message.id] += 1
            if self._failures[message.id] < _FAILURES_TOLERATED:
                raise
            log.exception("Gave up on message %s", message.id)
            reason = inert(" ".join(explain(error).split())[:200])
            return self._answer(message.id, origin, _FAILED.format(reason=reason), is_private=True)
        return {}

    def _answer(self, key: str, origin: Origin, text: str, is_private: bool = False) -> Changes:
        notice = self._notices.adding(origin.address, text, is_private)
        return notice | {key: origin.but(digest=None)}


def _digest(content: str) -> str:
    return hashlib.sha256(content.strip().encode(errors="replace")).hexdigest()[:16]
