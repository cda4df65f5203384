"""The owner's settings: `config.yaml`, in which every key is optional."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from moot.channels.zulip.settings import ZulipSettings
from moot.deliberation.thread import Format
from moot.evidence.checker_settings import CheckerSettings
from moot.grounding.notes.settings import NotesSettings
from moot.grounding.web_settings import WebSettings
from moot.models.spec import EngineSettings, ModelSpec
from moot.paths import Places
from moot.records import Record
from moot.settings_file import parse_settings, read_text


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    return Path((info.context or {}).get("base", Path.cwd())) / path.expanduser()


ConfigPath = Annotated[Path, AfterValidator(_beside_the_file)]


class SeatConfig(Record):
    role: str = Field(description="The name of a role file.")
    model: str | None = Field(None, description="Goes before the role's model and the bench's.")
    name: str | None = Field(None, description="Needed to seat one role twice.")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"role": value} if isinstance(value, str) else value


class BenchConfig(Record):
    """What a bench leaves unset is taken from the default bench, if it borrows its models."""

    description: str = Field("", description="Shown by `moot models`.")
    notice: str = Field("", description="Said at the start of each thread.")
    seats: tuple[SeatConfig, ...] = Field(
        description="Researchers, one critic and one editor. A role's name alone will do."
    )
    if_called_for: tuple[str, ...] = Field(
        (), description='Roles seated if their description fits the question; "*" is any.'
    )
    models: tuple[str, ...] = Field(
        (), description="Dealt to seats that name no model. By default, the default bench's."
    )
    format: Format = Field("answer", description="`answer` or `memo`.")
    post_tokens: int = Field(400, ge=30, description="About how long a post is.")
    thinking_tokens: int = Field(600, ge=0, description="Room for reasoning before a post.")
    evidence_characters: int = Field(8000, ge=300, description="How much passage text is shown.")
    lookups: int = Field(2, ge=0, le=10, description="Searches and reads that one turn may make.")
    guided: bool = Field(
        False, description="Lead models sentence by sentence, as very small ones need."
    )


class Catalogue(Record):
    models: dict[str, ModelSpec] = Field({}, description="Models by a name of your choice.")
    benches: dict[str, BenchConfig] = Field({}, description="Benches by name.")


class Settings(Catalogue):
    bench: str = Field("small", description="The default bench.")
    rounds: int = Field(2, ge=1, le=3, description="The default number of rounds.")
    vault: ConfigPath | None = Field(
        None, description="Where approved notes go. By default, `vault` in moot's state folder."
    )
    vault_folder: str = Field("", description="A folder inside the vault for approved notes.")
    hold_hours: float = Field(48, gt=0, description="How long a hold waits for a message.")
    answer_minutes: float = Field(60, gt=0, description="How long a seat waits for an answer.")
    engine: EngineSettings = Field(EngineSettings(), description="Running models.")
    web: WebSettings = Field(WebSettings(), description="Search services and fetching.")
    notes: NotesSettings = Field(NotesSettings(), description="Searching your notes.")
    checker: CheckerSettings = Field(CheckerSettings(), description="The support checker.")
    zulip: ZulipSettings = Field(ZulipSettings(), description="The Zulip service.")

    @field_validator("vault_folder")
    @classmethod
    def _stays_inside(cls, folder: str) -> str:
        if Path(folder).is_absolute() or ".." in Path(folder).parts:
            raise ValueError("give a folder inside the vault, such as Research")
        return folder


def load_settings(places: Places) -> Settings:
    """Relative paths are taken from the file's folder."""
    path = places.config_file
    if not path.is_file():
        return Settings()
    settings = parse_settings(read_text(path), Settings, path)
    notes, zulip = settings.notes, settings.zulip
    return settings.but(
        notes=notes.but(folders=tuple(path.parent / f.expanduser() for f in notes.folders)),
        zulip=zulip.but(zuliprc=zulip.zuliprc and path.parent / zulip.zuliprc),
    )
