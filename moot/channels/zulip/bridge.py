"""Carries messages between Zulip and the supervisor, and may be killed at any instant."""

import logging
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from moot.channels.zulip.api import RateLimitError, RefusedError, SetupError, ZulipApi
from moot.channels.zulip.audience import require_a_private_place
from moot.channels.zulip.delivery import LAST_POSTED
from moot.channels.zulip.destinations import Destinations
from moot.channels.zulip.files import Files
from moot.channels.zulip.inbox import RECEIVED, Inbox
from moot.channels.zulip.journal import Journal, intake_key
from moot.channels.zulip.organisation import Organisation, join, own_account
from moot.channels.zulip.receiver import Receiver
from moot.channels.zulip.sender import Sender
from moot.config.zulip import ZulipSettings
from moot.errors import MootError, explain
from moot.paths import Places
from moot.store.messages import Feed, SupervisorLink

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.05, 5.0
_WATCH_SECONDS = 0.05
_FAREWELL_SECONDS = 2.0


def connect(settings: ZulipSettings, feed: Feed) -> tuple[Organisation, Journal]:
    """Check the account, the owners and the intake, or raise MootError.

    What was typed before the first `connect` that a home ever makes is not acted on.
    """
    with closing(ZulipApi(settings.zuliprc)) as api:
        try:
            return _join(api, settings, feed)
        except RefusedError as refusal:
            raise SetupError(
                f"Zulip refuses the bot: {refusal}. It must be a generic bot with the role of "
                "a member; check it under Personal settings > Bots."
            ) from None


def _join(api: ZulipApi, settings: ZulipSettings, feed: Feed) -> tuple[Organisation, Journal]:
    bot = own_account(api)
    journal = Journal(feed, bot.identity)
    if journal.text(RECEIVED) is None:
        newest = max((m["id"] for m in api.messages("newest", 1, 0)["messages"]), default=0)
        journal.write({RECEIVED: newest, LAST_POSTED: newest})
    key = intake_key(settings.intake)
    organisation = join(api, settings, bot, journal.number(key))
    journal.write({key: organisation.intake})
    require_a_private_place(api, organisation, settings)
    return organisation, journal


class Bridge:
    def __init__(
        self, settings: ZulipSettings, supervisor: SupervisorLink, feed: Feed, places: Places
    ) -> None:
        self._files = Files(places)
        self._settings = settings
        self._supervisor = supervisor
        self._feed = feed
        self._joined: tuple[Organisation, Journal] | None = None

    def connect(self) -> None:
        self._joined = connect(self._settings, self._feed)

    def run(self, stop: threading.Event) -> None:
        """Serve until `stop` is set. Outages are waited out; SetupError is not."""
        backoff = _Backoff()
        while self._joined is None:
            try:
                self.connect()
            except SetupError:
                raise
            except Exception as error:
                if stop.wait(backoff.after(error)):
                    return
        self._serve(*self._joined, stop)

    def _serve(self, organisation: Organisation, journal: Journal, stop: threading.Event) -> None:
        settings, supervisor = self._settings, self._supervisor
        halt = threading.Event()
        failures: list[BaseException] = []
        listening, speaking = ZulipApi(settings.zuliprc), ZulipApi(settings.zuliprc)
        destinations = Destinations(journal, organisation, settings)
        inbox = Inbox(listening, journal, organisation, destinations, supervisor, self._files)
        receiver = Receiver(listening, journal, inbox, supervisor, halt)
        sender = Sender(
            speaking,
            journal,
            organisation,
            destinations,
            supervisor,
            self._feed,
            self._files,
            settings.progress_seconds,
        )

        def work(step: Callable[[], float], api: ZulipApi) -> None:
            try:
                with closing(api):
                    _repeat(step, halt)
            except BaseException as error:
                failures.append(error)
                halt.set()

        receiving, sending = (
            threading.Thread(target=work, args=(step, api), name=f"zulip-{name}", daemon=True)
            for name, step, api in (
                ("receive", receiver.step, listening),
                ("send", sender.step, speaking),
            )
        )
        receiving.start()
        sending.start()
        try:
            while not halt.is_set() and not stop.wait(_WATCH_SECONDS):
                pass
        finally:
            halt.set()
            leaving = threading.Thread(target=self._drop_queue, args=(receiver.queue,), daemon=True)
            leaving.start()
            # Whatever outlasts this is safe: a late poll is dropped, a post in flight is on record.
            for thread in (sending, receiving, leaving):
                thread.join(_FAREWELL_SECONDS)
        if failures:
            raise failures[0]

    def _drop_queue(self, queue: str | None) -> None:
        """Frees the server of the queue, which also ends the poll that waits on it."""
        if queue:
            with suppress(MootError), closing(ZulipApi(self._settings.zuliprc)) as api:
                api.call("DELETE", "events", queue_id=queue)


def _repeat(step: Callable[[], float], halt: threading.Event) -> None:
    backoff = _Backoff()
    pause = 0.0
    while not halt.wait(pause):
        try:
            pause = step()
        except SetupError:
            raise
        except Exception as error:
            pause = backoff.after(error)
        else:
            backoff = _Backoff()


class _Backoff:
    """The pauses between failures in a row. Each new kind of failure is logged once."""

    def __init__(self) -> None:
        self._pause = _FIRST_RETRY_SECONDS / 2
        self._logged = ""

    def after(self, error: Exception) -> float:
        if isinstance(error, RateLimitError):
            log.info("%s", error)
            return max(error.seconds, _FIRST_RETRY_SECONDS)
        if (reason := explain(error)) != self._logged:
            log.warning("Zulip bridge, trying again after: %s", reason)
            self._logged = reason
        self._pause = min(2 * self._pause, _LONGEST_RETRY_SECONDS)
        return self._pause
