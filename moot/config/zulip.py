"""The `zulip:` section of the configuration."""

from pathlib import Path

from pydantic import Field, field_validator

from moot.records import Record


class ZulipSettings(Record):
    zuliprc: Path | None = Field(
        None, description="The bot's zuliprc file, as Zulip offers it for download."
    )
    intake: str = Field(
        "research",
        min_length=1,
        description="The stream that takes `/research`. It is created, private, if it is absent. "
        "If you rename it, leave this as it was or set it to the new name.",
    )
    owners: tuple[int | str, ...] = Field(
        (), description="Who is obeyed: numeric user ids, or email addresses if bots can see them."
    )
    stream_per_thread: bool = Field(
        True,
        description="Give each thread a private stream. If false, or if the bot may not create "
        "streams, each thread gets a topic in the intake stream, which only owners may be able "
        "to read.",
    )
    others_may_read: bool = Field(
        False,
        description="Post threads, with what they quote from your notes and files, even in a "
        "stream that people other than the owners can read.",
    )
    progress_seconds: float = Field(
        10, gt=0, description="The shortest time between two edits of a progress message."
    )

    @field_validator("zuliprc")
    @classmethod
    def _expand_home(cls, path: Path | None) -> Path | None:
        # Done on reading the config, because Ray's workers see another HOME.
        return path and path.expanduser()
