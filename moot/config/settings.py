"""The owner's settings: `config.yaml`, in which every key is optional."""

import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator

from moot.config.checker import CheckerSettings
from moot.config.notes import NotesSettings
from moot.config.settings_file import parse_settings, read_text
from moot.config.web import WebSettings
from moot.config.zulip import ZulipSettings
from moot.deliberation.bench import JudgeChoice
from moot.deliberation.brief import Format
from moot.errors import UsageError
from moot.models.engine import EngineSettings
from moot.models.spec import ModelSpec
from moot.paths import Places
from moot.records import Record


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    base = Path((info.context or {}).get("base", Path.cwd()))
    return base / Path(os.path.expandvars(path)).expanduser()


def _hub_name_or_folder(model: str, info: ValidationInfo) -> str:
    is_folder = model.startswith(("~", ".", "$"))
    return str(_beside_the_file(Path(model), info)) if is_folder else model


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
    """A bench that borrows the default bench's models also takes the lengths and budgets that it
    leaves unset from there. If all its models are SmolLM3-3B or very small (under two billion
    parameters by name, or a file under 1.2 GB), it takes them from `starter`."""

    description: str = Field("", description="Shown by `moot models`.")
    notice: str = Field("", description="Said at the start of each thread.")
    seats: tuple[SeatConfig, ...] = Field(
        description="Researchers, one critic and one editor, or an editor alone. A role's name "
        "will do for a seat."
    )
    if_called_for: tuple[str, ...] = Field(
        (), description='Roles seated if their description fits the question; "*" is any.'
    )
    models: tuple[str, ...] = Field(
        (), description="Dealt to seats that name no model. By default, the default bench's."
    )
    format: Format = Field("answer", description="`answer`, `memo` or `report`.")
    post_tokens: int = Field(400, ge=30, description="About how long a post is.")
    thinking_tokens: int = Field(600, ge=0, description="Room for reasoning before a post.")
    evidence_characters: int = Field(8000, ge=300, description="How much passage text is shown.")
    actions: int = Field(10, ge=0, le=200, description="Things that one turn may look up.")
    steps: int = Field(
        12,
        ge=1,
        le=60,
        description="The most steps that are researched, besides those that you add.",
    )
    research_minutes: float = Field(
        15, gt=0, description="The model's time for planning and reading. Later steps are skipped."
    )
    judge: JudgeChoice | None = Field(None, description="Goes before `checker.judge`.")


class Catalogue(Record):
    models: dict[str, ModelSpec] = Field(
        {},
        description="Models by a name of your choice. A source alone will do. An entry with a "
        "built-in model's name replaces that model everywhere.",
    )
    benches: dict[str, BenchConfig] = Field({}, description="Benches by name.")

    @field_validator("models", mode="before")
    @classmethod
    def _from_sources(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        return {key: {"source": m} if isinstance(m, str) else m for key, m in models.items()}


class Settings(Catalogue):
    bench: str = Field("small", description="The default bench.")
    rounds: int = Field(2, ge=1, le=3, description="The default number of rounds.")
    vault: ConfigPath | None = Field(
        None, description="Where approved notes go. By default, `vault` in moot's state folder."
    )
    vault_folder: str = Field("", description="A folder inside the vault for approved notes.")
    hold_hours: float = Field(48, gt=0, description="How long a hold waits for a message.")
    answer_minutes: float = Field(60, gt=0, description="How long a seat waits for an answer.")
    recheck_days: float | None = Field(
        None, gt=0, description="How often `moot serve` rechecks filed notes. By default, never."
    )
    engine: EngineSettings = Field(EngineSettings(), description="Running models.")
    web: WebSettings = Field(WebSettings(), description="Search services and fetching.")
    notes: NotesSettings = Field(NotesSettings(), description="Searching your notes.")
    checker: CheckerSettings = Field(CheckerSettings(), description="The support checker.")
    zulip: ZulipSettings = Field(ZulipSettings(), description="The Zulip service.")

    # Paths are made absolute here, because Ray's workers have another HOME and working directory.
    @field_validator("notes")
    @classmethod
    def _locate_folders(cls, notes: NotesSettings, info: ValidationInfo) -> NotesSettings:
        return notes.but(
            folders=tuple(_beside_the_file(path, info) for path in notes.folders),
            embedding_model=_hub_name_or_folder(notes.embedding_model, info),
            reranker=_hub_name_or_folder(notes.reranker, info),
        )

    @field_validator("checker")
    @classmethod
    def _locate_checker(cls, checker: CheckerSettings, info: ValidationInfo) -> CheckerSettings:
        return checker.but(
            model=_hub_name_or_folder(checker.model, info),
            page_model=checker.page_model and _hub_name_or_folder(checker.page_model, info),
            multilingual_model=_hub_name_or_folder(checker.multilingual_model, info),
        )

    @field_validator("zulip")
    @classmethod
    def _locate_zuliprc(cls, zulip: ZulipSettings, info: ValidationInfo) -> ZulipSettings:
        return zulip.but(zuliprc=zulip.zuliprc and _beside_the_file(zulip.zuliprc, info))

    @property
    def encoders(self) -> dict[str, str]:
        """The ranking and checking models in use, by the setting that names each."""
        named = {
            "notes.embedding_model": self.notes.embedding_model,
            "notes.reranker": self.notes.reranker,
            "checker.model": self.checker.model if self.checker.languages else "",
        }
        return {key: name for key, name in named.items() if name}

    @field_validator("vault_folder")
    @classmethod
    def _stays_inside(cls, folder: str) -> str:
        if folder.startswith(("/", "~")) or ".." in Path(folder).parts:
            raise ValueError("give a folder inside the vault, such as Research")
        return folder


def load_settings(places: Places) -> Settings:
    """Relative paths are taken from the file's folder."""
    path = places.config_file
    if path.is_file():
        return parse_settings(read_text(path), Settings, path)
    # Passing it over would send queries to services that the owner believes to be off.
    for misnamed in (path.with_suffix(".yml"), path.with_suffix(".yaml.txt")):
        if misnamed.is_file():
            raise UsageError(f"moot does not read {misnamed}. Rename it to {path.name}.")
    return Settings()
