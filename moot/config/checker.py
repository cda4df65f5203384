"""Settings of the support checker."""

from pydantic import Field

from moot.records import Record


class CheckerSettings(Record):
    model: str = Field(
        default="MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        min_length=1,
        description="A cross-encoder that judges entailment: a Hugging Face name or a folder.",
    )
    languages: tuple[str, ...] = Field(
        default=("en",),
        description="ISO 639-1 codes of the languages that the model knows. "
        'Text in any other is marked "not checked".',
    )
    threshold: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        description="A claim that scores below this is flagged. Raise it to flag more.",
    )
    conflict_threshold: float = Field(
        default=0.95,
        gt=0,
        lt=1,
        description="How sure the model must be that two seats' claims contradict each other.",
    )
