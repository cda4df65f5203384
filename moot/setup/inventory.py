"""Which models the benches need, which of them are here, and fetching and removing them."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from moot.checking.appointment import Score, Scores
from moot.config.panel import Panel
from moot.deliberation.bench import Bench, JudgeChoice
from moot.errors import MootError, UsageError
from moot.models.files.cache import ModelFiles
from moot.models.files.header import parts
from moot.models.files.hub import fetch_encoder, find_encoder
from moot.models.files.progress import Report
from moot.models.spec import ModelSpec
from moot.records import Record

Status = Literal["here", "not downloaded", "file missing", "on a server"]


class ModelEntry(Record):
    name: str
    source: str
    status: Status
    size: int | None = None
    """Bytes on disk, or else the catalogue's figure for the download."""
    path: Path | None = None


class JudgeEntry(Record):
    """The critic's model, and whether it judges."""

    model: str
    setting: JudgeChoice
    trial: Score | None
    """None if it has not taken the judge's trial."""

    @property
    def is_seated(self) -> bool:
        """Whether the model judges, as far as is known."""
        is_by_trial = self.setting == "auto" and self.trial is not None and self.trial.has_passed
        return is_by_trial or self.setting == "model"

    def __str__(self) -> str:
        result = f"scored {self.trial}" if self.trial else "has not taken the judge's trial"
        who = "It judges" if self.is_seated else "The encoder judges"
        if self.setting != "auto":
            who += ", by the setting `judge`"
        elif not self.trial:
            who = "It takes it in its first thread"
        return f"{self.model} {result}. {who}."


class BenchEntry(Record):
    name: str
    description: str
    default: bool
    models: tuple[str, ...] = ()
    to_download: tuple[str, ...] = ()
    download_size: int | None = 0
    """None if the size of one of them is not known."""
    problem: str = ""
    """Why it cannot be seated."""
    judge: JudgeEntry | None = None


class ModelListing(Record):
    benches: tuple[BenchEntry, ...]
    models: tuple[ModelEntry, ...]
    encoders: tuple[ModelEntry, ...]
    """The models that rank passages and check claims."""


class Inventory:
    def __init__(self, panel: Panel) -> None:
        self._settings, self._roster = panel.settings, panel.roster
        self._model_files = ModelFiles(panel.places.models)
        self._scores = Scores(panel.places, panel.settings.checker)

    def listing(self) -> ModelListing:
        specs = [self._roster.model(name) for name in self._roster.models]
        named = {spec.source for spec in specs}
        # These came by `--model`, or from a bench that gives a source and not a name.
        specs += [
            ModelSpec(source=s, name=s) for s in self._model_files.sources() if s not in named
        ]
        return ModelListing(
            benches=tuple(map(self._bench, self._roster.benches)),
            models=tuple(map(self.entry, specs)),
            encoders=tuple(self.encoders()),
        )

    def entry(self, spec: ModelSpec) -> ModelEntry:
        entry = ModelEntry(name=spec.label, source=spec.source, status="on a server")
        if spec.kind == "server":
            return entry
        path = self._model_files.find(spec)
        if path is None:
            size = round(spec.size_gb * 1e9) if spec.size_gb else None
            return entry.but(status="not downloaded", size=size)
        if not all(part.is_file() for part in parts(path)):
            return entry.but(status="file missing")
        return entry.but(status="here", path=path, size=sum(p.stat().st_size for p in parts(path)))

    def judge(self, bench: Bench) -> JudgeEntry:
        model = bench.critic.model
        return JudgeEntry(model=model.label, setting=bench.judge, trial=self._scores.of(model))

    def encoders(self) -> list[ModelEntry]:
        return [_encoder(key, name) for key, name in self._settings.encoders.items()]

    def pull(self, name: str | None, report: Report) -> list[ModelEntry]:
        """One model, or all that a thread on a bench needs. With no name, the default bench's."""
        model = self._roster.model(name) if name and not self._is_bench(name) else None
        specs = with_drafts([model] if model else self._roster.models_of(name))
        for spec in specs:
            if spec.kind == "hub":
                self._model_files.fetch(spec, report)
            elif self.entry(spec).status == "file missing":
                raise MootError(f"The model file {spec.source} does not exist.")
        if model:
            return [self.entry(spec) for spec in specs]
        for encoder in self.encoders():
            if encoder.status == "not downloaded":
                fetch_encoder(encoder.source, report)
        return [*map(self.entry, specs), *self.encoders()]

    def remove(self, name: str, report: Report) -> int:
        """Returns the bytes freed."""
        if self._is_bench(name):
            labels = ", ".join(spec.label for spec in self._roster.models_of(name))
            raise UsageError(f"{name} is a bench, and benches share models. Name one of: {labels}.")
        if shared := next((e for e in self.encoders() if name in (e.name, e.source)), None):
            raise UsageError(
                f"{shared.source} is kept in the hub cache, which other programs share. To delete "
                f"it, run `hf cache rm model/{shared.source}`."
            )
        is_downloaded = name in self._model_files.sources()
        spec = ModelSpec(source=name) if is_downloaded else self._roster.model(name)
        if spec.kind != "hub":
            raise UsageError(f"moot removes only what it downloaded, and {spec.source} is yours.")
        freed = self._model_files.remove(spec, report)
        if freed is None:
            raise UsageError(f"moot has no download of {name}. `moot models` lists what is here.")
        return freed

    def _is_bench(self, name: str) -> bool:
        return name.lower() in map(str.lower, self._roster.benches)

    def _bench(self, name: str) -> BenchEntry:
        bench = BenchEntry(
            name=name,
            description=self._roster.benches[name].description,
            default=name.lower() == self._settings.bench.lower(),
        )
        try:
            entries = [self.entry(spec) for spec in with_drafts(self._roster.models_of(name))]
            judge = self.judge(self._roster.bench(name))
        except UsageError as error:
            return bench.but(problem=str(error))
        absent = [entry for entry in entries if entry.status == "not downloaded"]
        lost = [entry.source for entry in entries if entry.status == "file missing"]
        return bench.but(
            models=tuple(entry.name for entry in entries),
            judge=judge,
            to_download=tuple(entry.name for entry in absent),
            download_size=total_size(absent),
            problem=f"The model file {lost[0]} does not exist." if lost else "",
        )


def with_drafts(specs: Iterable[ModelSpec]) -> list[ModelSpec]:
    """Each model once, and after it the draft model that it needs."""
    by_source: dict[str, ModelSpec] = {}
    for spec in specs:
        by_source.setdefault(spec.source, spec)
        if spec.draft and spec.draft != "lookup":
            by_source.setdefault(spec.draft, ModelSpec(source=spec.draft))
    return list(by_source.values())


def total_size(entries: list[ModelEntry]) -> int | None:
    sizes = [entry.size for entry in entries if entry.size is not None]
    return sum(sizes) if len(sizes) == len(entries) else None


def _encoder(key: str, source: str) -> ModelEntry:
    if path := find_encoder(source):
        size = path.stat().st_size
        return ModelEntry(name=key, source=source, status="here", size=size, path=path.parent)
    is_folder = Path(source).is_absolute()
    return ModelEntry(
        name=key, source=source, status="file missing" if is_folder else "not downloaded"
    )
