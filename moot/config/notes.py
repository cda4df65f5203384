"""What the owner can configure about notes and about ranking passages."""

from pathlib import Path

from pydantic import Field, field_validator

from moot.records import Record


class NotesSettings(Record):
    folders: tuple[Path, ...] = Field(
        default=(), description="Folders of notes that every thread searches, besides the vault."
    )
    excluded_folders: tuple[str, ...] = Field(
        default=(),
        description="Folders that are never read: a name at any depth (`Journal`), a path "
        "(`Work/HR`) or a pattern (`Archive*`), in any letter case.",
    )
    excluded_tags: tuple[str, ...] = Field(
        default=(),
        description="Notes with one of these tags, or a tag nested under one, are never indexed. "
        "A tag holds in the text, in YAML, TOML or JSON front matter, and as Logseq or Org "
        "writes it.",
    )
    skip_secrets: bool = Field(
        default=True,
        description="Leave out, and list, files that seem to hold passwords, tokens or private "
        "keys, by their name or their content.",
    )
    largest_note_mb: float = Field(
        default=10.0,
        gt=0,
        description="A file of Markdown, plain text or code above this size is skipped "
        "with a warning.",
    )
    embedded_passages_per_file: int = Field(
        default=1000,
        ge=0,
        description="How many passages of one file are matched by meaning; 1,000 are about 200 "
        "pages. Later ones are matched by keywords alone, and a warning says so.",
    )
    embedding_model: str = Field(
        default="ibm-granite/granite-embedding-107m-multilingual",
        description="The sentence-transformers model, by hub name or folder, that matches passages "
        "by meaning. With `''`, passages are matched by keywords alone and no model is loaded.",
    )
    unrelated_similarity: float = Field(
        default=0.55,
        ge=-1,
        le=0.9,
        description="The cosine that the embedding model typically gives a question and a passage "
        "on another subject. Relevance is measured from it, so change it with the model.",
    )
    reranker: str = Field(
        default="cross-encoder/ms-marco-MiniLM-L6-v2",
        description="The cross-encoder that settles a close call for first place, or `''`.",
    )
    reranker_languages: tuple[str, ...] = Field(
        default=("en",), description="The languages that the reranker reads, as two-letter codes."
    )

    # "~" is expanded as the config is read, because Ray's workers see another HOME.
    @field_validator("excluded_folders")
    @classmethod
    def _expanded(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(
            str(Path(name).expanduser()) if name.startswith("~/") else name
            for name in names
            if name.strip("/ ")
        )
