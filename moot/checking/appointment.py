"""Who judges: the critic's model if it has beaten the encoder in the trial, or else the encoder."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from moot.checking.pieces import Text
from moot.config.checker import CheckerSettings
from moot.models.spec import ModelSpec
from moot.paths import Places, private_directory, write_atomically
from moot.records import Record
from moot.tasks.judge import SYSTEM
from moot.tasks.trial import trial

if TYPE_CHECKING:
    from moot.checking.support import Checker


class Score(Record):
    """How many of the trial's sentences each judged rightly."""

    model: int
    encoder: int
    total: int

    @property
    def has_passed(self) -> bool:
        """Half of them is what a model gets by passing everything."""
        return self.model > max(self.encoder, self.total / 2)

    def __str__(self) -> str:
        return f"{self.model} of {self.total} in the judge's trial, the encoder {self.encoder}"


_SCORES = TypeAdapter(dict[str, Score])


class Scores:
    """A score holds for one model, one encoder and one wording of the trial."""

    def __init__(self, places: Places, settings: CheckerSettings) -> None:
        self.file, self._settings = places.state / "judges.json", settings

    def of(self, model: ModelSpec) -> Score | None:
        return self._all().get(self._key(model))

    def record(self, model: ModelSpec, answers: Mapping[str, bool], checker: "Checker") -> Score:
        """`answers` are the model's. The encoder takes the trial now, or raises MootError."""
        holds = trial().holds
        by_encoder = {
            s.id: checker.examine(
                s.text, [Text(p.text, t) for p, t in case.passages]
            ).support.supported
            for case in trial().cases
            for s in case.sentences
        }
        model_right, encoder_right = (
            sum(given.get(name) == right for name, right in holds.items())
            for given in (answers, by_encoder)
        )
        score = Score(model=model_right, encoder=encoder_right, total=len(holds))
        # A trial that was broken off says little about the model, so it is taken again.
        if len(answers) > len(holds) / 2:
            private_directory(self.file.parent)
            scores = self._all() | {self._key(model): score}
            write_atomically(self.file, _SCORES.dump_json(scores).decode())
        return score

    def _all(self) -> dict[str, Score]:
        with suppress(OSError, ValueError):
            return _SCORES.validate_json(self.file.read_bytes())
        return {}

    def _key(self, model: ModelSpec) -> str:
        encoder = self._settings.model_dump_json(exclude={"judge", "page_model"})
        parts = (model.source, encoder, SYSTEM, trial().text)
        return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]
