"""A real round trip with the configured server."""

import secrets
import time
from contextlib import closing, suppress

from moot.channels.zulip.api import RefusedError, SetupError, ZulipApi
from moot.channels.zulip.audience import require_a_private_place
from moot.channels.zulip.delivery import post
from moot.channels.zulip.journal import Address, Journal, intake_key
from moot.channels.zulip.organisation import join, own_account, subscriptions
from moot.config.zulip import ZulipSettings
from moot.store.messages import Feed

_EVENT_TIMEOUT_SECONDS = 10


def round_trip(settings: ZulipSettings, feed: Feed | None = None) -> str:
    """Post in the intake and get the post back, both ways that the bridge reads.

    `feed` remembers an intake that has been renamed, which would otherwise be created anew.
    Returns one line for the owner, or raises MootError with the remedy.
    """
    with closing(ZulipApi(settings.zuliprc)) as api:
        try:
            bot = own_account(api)
            known = (
                Journal(feed, bot.identity).number(intake_key(settings.intake)) if feed else None
            )
            organisation = join(api, settings, bot, known)
            require_a_private_place(api, organisation, settings)
            names = {stream["stream_id"]: stream["name"] for stream in subscriptions(api)}
            seconds = _echo(api, Address(stream=organisation.intake, topic="moot"))
        except RefusedError as refusal:
            raise SetupError(
                f"Zulip refused the test: {refusal}. Check that the bot is a generic bot and may "
                f"post in the stream “{settings.intake}”."
            ) from None
    return (
        f"{organisation.bot.name} posted in “{names[organisation.intake]}” at {organisation.site} "
        f"and read it back in {seconds:.2f} s. Owners found: {len(organisation.owners)}."
    )


def _echo(api: ZulipApi, address: Address) -> float:
    content = f"**moot doctor**\n\nA test of the connection ({secrets.token_hex(4)})."
    queue = api.call(
        "POST", "register", event_types=["message"], fetch_event_types=[], apply_markdown=False
    )
    started = time.monotonic()
    sent = post(api, address, content)
    heard = _hears(api, queue["queue_id"], queue["last_event_id"], sent)
    seconds = time.monotonic() - started
    stored = [message["content"] for message in api.messages(sent, 0, 0)["messages"]]
    api.call("DELETE", "events", queue_id=queue["queue_id"])
    with suppress(RefusedError):
        api.call("DELETE", f"messages/{sent}")
    if not heard or stored != [content]:
        raise SetupError(
            "The bot's test message did not come back. Check that the bot is subscribed to the "
            "intake stream, and that no proxy holds back /api/v1/events."
        )
    return seconds


def _hears(api: ZulipApi, queue: str, last_event: int, message: int) -> bool:
    deadline = time.monotonic() + _EVENT_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        reply = api.call("GET", "events", queue_id=queue, last_event_id=last_event, dont_block=True)
        for event in reply["events"]:
            if event["type"] == "message" and event["message"]["id"] == message:
                return True
            last_event = event["id"]
        time.sleep(0.25)
    return False
