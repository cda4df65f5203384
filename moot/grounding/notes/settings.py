"""What the owner can configure about notes and about ranking passages."""

from pathlib import Path

from pydantic import Field

from moot.records import Record


class NotesSettings(Record):
    folders: tuple[Path, ...] = Field(
        (), description="Folders of notes that every thread searches, besides the vault."
    )
    excluded_folders: tuple[str, ...] = Field(
        (),
        description="Folders that are never read: a name at any depth (`Journal`), a path "
        "(`Work/HR`) or a pattern (`Archive*`), in any letter case.",
    )
    excluded_tags: tuple[str, ...] = Field(
        (),
        description="Notes with one of these tags, or a tag nested under one, are never indexed.",
    )
    largest_note_mb: float = Field(
        2.0, gt=0, description="A Markdown or text note above this size is skipped with a warning."
    )
    embedding_model: str | None = Field(
        "ibm-granite/granite-embedding-107m-multilingual",
        description="The sentence-transformers model, by hub name or folder, that matches passages "
        "by meaning. With `null`, passages are matched by keywords alone and no model is loaded.",
    )
    unrelated_similarity: float = Field(
        0.55,
        ge=-1,
        le=0.9,
        description="The cosine that the embedding model typically gives a question and a passage "
        "on another subject. Relevance is measured from it, so change it with the model.",
    )
    reranker: str | None = Field(
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        description="The cross-encoder that settles a close call for first place, or `null`.",
    )
    reranker_languages: tuple[str, ...] = Field(
        ("en",), description="The languages that the reranker reads, as two-letter codes."
    )
