"""Settings of the support checker."""

from pydantic import Field

from moot.deliberation.bench import JudgeChoice
from moot.records import Record

_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_LARGE = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"


class CheckerSettings(Record):
    model: str = Field(
        default=_BASE,
        min_length=1,
        description="A cross-encoder, by hub name or folder, with an `entailment` label, or with "
        "two labels of which the last means supported. The default is 0.4 GB.",
    )
    page_model: str | None = Field(
        default=None,
        description="A larger one for whole pages, in `audit`, `recheck` and `check_claim`. "
        f"Unless you set `model`, it is `{_LARGE}` (0.9 GB). If empty, `model` judges them.",
    )
    languages: tuple[str, ...] = Field(
        default=("en",),
        description="ISO 639-1 codes of the languages that `model` knows. "
        "An empty list switches checking off.",
    )
    multilingual_model: str = Field(
        default="MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        description="The same for every other language, and for one language against another. "
        "The default is 0.6 GB, downloaded when first needed. "
        'If empty, such text is marked "not checked".',
    )
    threshold: float = Field(
        default=0.5,
        gt=0,
        lt=1,
        description="A claim that scores below this is flagged. Raise it to flag more.",
    )
    judge: JudgeChoice = Field(
        default="auto",
        description="Who judges sentences: the `model` (the critic's, or that of `audit --model`), "
        "the `encoder`, or with `auto` the model if it beats the encoder in the built-in trial.",
    )

    @property
    def model_for_pages(self) -> str:
        if self.page_model is None:
            return _LARGE if self.model == _BASE else ""
        return self.page_model
