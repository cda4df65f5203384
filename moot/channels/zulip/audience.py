"""Who can read a stream. It is asked before each post, since anyone in it may have changed that."""

from enum import StrEnum

from moot.channels.zulip.api import Json, RefusedError, SetupError, ZulipApi
from moot.channels.zulip.organisation import Organisation
from moot.config.zulip import ZulipSettings

_MAY_READ_UNSUBSCRIBED = ("can_subscribe_group", "can_add_subscribers_group")

REMEDY = (
    "make it private, with only the owners and the bot in it and nobody else allowed to "
    "subscribe, or set `zulip.others_may_read` to true in config.yaml"
)


class Obstacle(StrEnum):
    SHARED = "shared"
    """People other than the owners can read it."""
    GONE = "gone"
    """The bot has been removed from it, or it is archived."""

    def notice(self, stream_url: str) -> str:
        """For the owner, by direct message."""
        if self is Obstacle.SHARED:
            return (
                f"**Sent here instead**\n\nPeople other than moot's owners can read [this stream]"
                f"({stream_url}), so whatever may hold private text comes to you here. To have it "
                f"posted there, {REMEDY}."
            )
        return (
            f"**Removed from a stream**\n\nmoot is no longer in [this stream]({stream_url}), or "
            "it is archived. Commands typed there are not heard, and its posts come to you here. "
            "To carry on there, subscribe the bot again."
        )


class Audience:
    def __init__(self, organisation: Organisation, others_may_read: bool) -> None:
        self._organisation, self._others_may_read = organisation, others_may_read
        self._trusted = {organisation.bot.id, *organisation.owners}

    def obstacle(self, api: ZulipApi, stream_id: int) -> Obstacle | None:
        """Why private text cannot be posted in a stream, if it cannot."""
        try:
            stream = api.call("GET", f"streams/{stream_id}")["stream"]
            members = set(api.call("GET", f"streams/{stream_id}/members")["subscribers"])
        except RefusedError:
            return Obstacle.GONE
        if stream.get("is_archived") or self._organisation.bot.id not in members:
            return Obstacle.GONE
        is_private = (
            stream["invite_only"]
            and members <= self._trusted
            and all(
                self._is_trusted(stream[key]) for key in _MAY_READ_UNSUBSCRIBED if key in stream
            )
        )
        return None if is_private or self._others_may_read else Obstacle.SHARED

    def _is_trusted(self, group: int | Json) -> bool:
        """A named group can gain members at any time, so only the empty one is."""
        if isinstance(group, int):
            return group == self._organisation.nobody
        return set(group["direct_members"]) <= self._trusted and all(
            map(self._is_trusted, group["direct_subgroups"])
        )


def require_a_private_place(
    api: ZulipApi, organisation: Organisation, settings: ZulipSettings
) -> None:
    """Where threads are topics of the intake by choice, a shared intake can have none."""
    audience = Audience(organisation, settings.others_may_read)
    if not settings.stream_per_thread and audience.obstacle(api, organisation.intake):
        raise SetupError(
            f"People other than the owners can read the stream “{settings.intake}”, and threads "
            f"quote your notes. Set `zulip.stream_per_thread` to true. Or else {REMEDY}."
        )


def told_key(stream: int) -> str:
    """Holds the obstacle that the owner has been told of."""
    return f"obstacle:{stream}"
