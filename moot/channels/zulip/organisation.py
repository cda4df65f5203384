"""The start-up checks, and what they learn about the Zulip organisation."""

from contextlib import suppress

from moot.channels.zulip.api import Json, RefusedError, SetupError, ZulipApi
from moot.config.zulip import ZulipSettings
from moot.records import Record

_FETCHED = ["realm", "realm_user_groups"]


class Account(Record):
    """The bot."""

    id: int
    name: str
    identity: str
    """Tells this account from one on another server, and survives a change of address."""


class Organisation(Record):
    site: str
    bot: Account
    owners: tuple[int, ...]
    intake: int
    """A stream id."""
    nobody: int | None
    """The id of the group that has no members."""
    message_length: int
    stream_name_length: int
    topic_length: int
    may_edit: bool
    edit_seconds: int | None
    """How long a message can be edited. None, or 0 on old servers, is for ever."""
    delete_seconds: int | None


def own_account(api: ZulipApi) -> Account:
    me = api.call("GET", "users/me")
    if not me["is_bot"]:
        raise SetupError(
            f"The zuliprc belongs to {me['full_name']}, a person. Create a generic bot under "
            "Personal settings > Bots in Zulip and use the bot's zuliprc."
        )
    identity = f"{me['user_id']} {me['date_joined'][:16]}"
    return Account(id=me["user_id"], name=me["full_name"], identity=identity)


def join(
    api: ZulipApi, settings: ZulipSettings, bot: Account, known_intake: int | None = None
) -> Organisation:
    """Find the owners and the limits, and see that the bot and the owners are in the intake."""
    owners = _find_owners(api, settings.owners)
    # Only a new queue comes with the server's limits.
    realm = api.call("POST", "register", event_types=["realm"], fetch_event_types=_FETCHED)
    groups = {group["name"]: group["id"] for group in realm.get("realm_user_groups", ())}
    api.call("DELETE", "events", queue_id=realm["queue_id"])
    return Organisation(
        site=api.site,
        bot=bot,
        owners=owners,
        intake=_join_intake(api, settings.intake.strip(), (bot.id, *owners), known_intake),
        nobody=groups.get("role:nobody"),
        message_length=realm.get("max_message_length", 10_000),
        stream_name_length=realm.get("max_stream_name_length", 60),
        topic_length=realm.get("max_topic_length", 60),
        may_edit=realm.get("realm_allow_message_editing", True),
        edit_seconds=realm.get("realm_message_content_edit_limit_seconds", 600),
        delete_seconds=realm.get("realm_message_content_delete_limit_seconds", 600),
    )


def subscriptions(api: ZulipApi) -> list[Json]:
    return list(api.call("GET", "users/me/subscriptions")["subscriptions"])


def subscribe(api: ZulipApi, name: str, description: str, people: tuple[int, ...]) -> None:
    """Create a private stream or, if the name is taken, join that stream however open it is."""
    api.call(
        "POST",
        "users/me/subscriptions",
        subscriptions=[{"name": name, "description": description}],
        principals=sorted(set(people)),
        invite_only=True,
        history_public_to_subscribers=True,
        # Otherwise only the bot, as its creator, could rename or archive it.
        can_administer_channel_group={
            "direct_members": sorted(set(people)),
            "direct_subgroups": [],
        },
    )


def _find_owners(api: ZulipApi, named: tuple[int | str, ...]) -> tuple[int, ...]:
    if not named:
        raise SetupError(
            "Nobody may command the bot. List your Zulip email address or user id under "
            "`zulip: owners:` in config.yaml."
        )
    ids = {
        str(user[field]).lower(): user["user_id"]
        for user in api.call("GET", "users")["members"]
        for field in ("email", "delivery_email", "user_id")
        if user["is_active"] and user.get(field)
    }
    for owner in named:
        if str(owner).lower() not in ids:
            raise SetupError(
                f"The owner {owner} is not an active user that the bot can see. Zulip often "
                "hides email addresses from bots: put the user id, shown in that person's "
                "Zulip profile, under `zulip: owners:` in config.yaml."
            )
    return tuple(dict.fromkeys(ids[str(owner).lower()] for owner in named))


def _join_intake(api: ZulipApi, name: str, people: tuple[int, ...], known: int | None) -> int:
    # The owner may have renamed the stream since the last start.
    name = next((s["name"] for s in subscriptions(api) if s["stream_id"] == known), name)
    description = "Ask moot here. Type /help for the commands."
    reason = ""
    try:
        subscribe(api, name, description, people)
    except RefusedError as refusal:
        reason = f" ({refusal})"
        # A bot that may not add people can still join, but must not create a stream for itself.
        with suppress(RefusedError):
            api.call("GET", "get_stream_id", stream=name)
            subscribe(api, name, description, people[:1])
    for stream in subscriptions(api):
        if stream["name"].lower() == name.lower():
            return int(stream["stream_id"])
    raise SetupError(
        f"The bot can neither join nor create the stream “{name}”{reason}. Create that stream "
        "in Zulip and subscribe the bot, or name another under `zulip: intake:` in config.yaml."
    )
