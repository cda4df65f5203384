"""Seating a bench: a model for each member, the bench's settings, and warnings about the mix."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import cycle
from pathlib import Path
from typing import TypeVar, get_args

from moot.config.casting import Casting, Member
from moot.config.role_files import Library
from moot.config.settings import BenchConfig, Catalogue, Settings
from moot.config.settings_file import closest, did_you_mean, parse_settings
from moot.deliberation.bench import Bench, Role, Seat, Tool
from moot.errors import UsageError
from moot.models.files.sources import absolute_source, is_tiny
from moot.models.spec import ModelSpec
from moot.paths import Places

_Entry = TypeVar("_Entry")

_BUILT_IN = Path(__file__).with_name("benches.yaml")
_TUNING = (
    *("post_tokens", "thinking_tokens", "evidence_characters"),
    *("actions", "steps", "research_minutes"),
)


@cache
def built_in() -> Catalogue:
    return parse_settings(_BUILT_IN.read_text(encoding="utf-8"), Catalogue, _BUILT_IN)


class Roster:
    """The built-in models and benches with the owner's laid over them. Names match in any case."""

    def __init__(self, settings: Settings, places: Places, project: Path) -> None:
        self._settings, self._places, self._project = settings, places, project
        self.models = _overlaid(built_in().models, settings.models)
        self.benches = _overlaid(built_in().benches, settings.benches)

    @cached_property
    def _library(self) -> Library:
        return Library(self._places, self._project)

    def model(self, reference: str, base: Path | None = None, origin: str = "") -> ModelSpec:
        """A name from the catalogue, or a source.

        `base` is what a relative path is taken from, and `origin` opens an error message.
        """
        if name := _key(self.models, reference):
            return self._catalogued(name)
        source = self._source(reference, base or self._project, origin)
        for name, spec in self.models.items():
            if spec.kind == "hub" and source in (spec.source, spec.source.partition(":")[0]):
                return self._catalogued(name)
        return ModelSpec(source=source)

    def config(self, name: str | None) -> tuple[str, BenchConfig]:
        """With no name, the default bench's."""
        wanted = name or self._settings.bench
        if known := _key(self.benches, wanted):
            return known, self.benches[known]
        opening = "There" if name else f"{self._places.config_file}: in 'bench', there"
        advice = did_you_mean(wanted, list(self.benches))
        raise UsageError(f"{opening} is no bench '{wanted}'. {advice}")

    def bench(self, name: str | None, question: str = "", model: str | None = None) -> Bench:
        """`model` puts every seat on one model."""
        name, config = self.config(name)
        members, reasons = self._casting(name, config).for_question(question)
        if model:
            models, lender = [self.model(model)] * len(members), config
        else:
            models, lender = self._deal(name, config, members)
        seats = tuple(map(self._seat, members, models))
        fallback = built_in().benches["starter"] if all(map(_is_a_starter, models)) else lender
        tuning = {
            key: getattr(config if key in config.model_fields_set else fallback, key)
            for key in _TUNING
        }
        notices = (*reasons, *_notices(config.notice or lender.notice, seats))
        judge = config.judge or self._settings.checker.judge
        return Bench(name=name, seats=seats, notices=notices, judge=judge, **tuning)

    def models_of(self, name: str | None) -> list[ModelSpec]:
        """Every model that a bench may need, whatever the question."""
        name, config = self.config(name)
        models, _ = self._deal(name, config, self._casting(name, config).everyone())
        return list(dict.fromkeys(models))

    def _catalogued(self, name: str) -> ModelSpec:
        spec, base = self.models[name], self._places.config
        origin = f"{self._places.config_file}: in 'models.{name}"
        draft = spec.draft
        if draft is not None and draft != "lookup":
            named = _key(self.models, draft)
            source = self.models[named].source if named else draft
            draft = self._source(source, base, f"{origin}.draft', ")
        source = self._source(spec.source, base, f"{origin}.source', ")
        return spec.but(name=spec.name or name, source=source, draft=draft)

    def _source(self, reference: str, base: Path, origin: str) -> str:
        try:
            return absolute_source(reference, base)
        except UsageError as error:
            close = closest(reference, list(self.models))
            problem = f"'{reference}' is not a model. Did you mean '{close}'?" if close else error
            raise UsageError(f"{origin}{problem}") from error

    def _casting(self, name: str, config: BenchConfig) -> Casting:
        return Casting(self._library, config, self._origin(name, config))

    def _origin(self, name: str, config: BenchConfig) -> str:
        file = _BUILT_IN if config is built_in().benches.get(name) else self._places.config_file
        return f"{file}: in 'benches.{name}"

    def _deal(
        self, name: str, config: BenchConfig, members: list[Member]
    ) -> tuple[list[ModelSpec], BenchConfig]:
        """A model for each member, and the bench that lent some, or else this one."""
        origin, base = self._origin(name, config), self._places.config
        own = [self._own_model(member, origin) for member in members]
        lender = config
        spare: dict[Role, Iterator[ModelSpec]] = {}
        if config.models:
            deck = cycle([self.model(m, base, f"{origin}.models', ") for m in config.models])
            spare = dict.fromkeys(get_args(Role), deck)
        elif not all(own):
            spare, lender = self._borrow(config)
        models = [spec or next(spare[m.role.role]) for spec, m in zip(own, members, strict=True)]
        return models, lender

    def _own_model(self, member: Member, origin: str) -> ModelSpec | None:
        role = member.role
        if member.model:
            return self.model(member.model, self._places.config, f"{origin}.seats', ")
        if role.model:
            return self.model(role.model, role.path.parent, f"{role.path}: in 'model', ")
        return None

    def _borrow(self, borrower: BenchConfig) -> tuple[dict[Role, Iterator[ModelSpec]], BenchConfig]:
        """The default bench's models by kind of seat. That bench itself borrows from `small`."""
        name, default = self.config(None)
        if default is borrower:
            name, default = "small", built_in().benches["small"]
        members, _ = self._casting(name, default).for_question("")
        models, its_lender = self._deal(name, default, members)
        by_kind = defaultdict(list)
        for member, spec in zip(members, models, strict=True):
            by_kind[member.role.role].append(spec)
        own_tuning = {key: getattr(default, key) for key in default.model_fields_set}
        decks: dict[Role, Iterator[ModelSpec]] = {
            kind: cycle(by_kind[kind] or models) for kind in get_args(Role)
        }
        return decks, its_lender.but(**own_tuning)

    def _seat(self, member: Member, model: ModelSpec) -> Seat:
        role = member.role
        return Seat(
            name=member.name,
            role=role.role,
            description=role.description,
            prompt=role.prompt,
            model=model,
            reasoning=role.reasoning,
            tools=tuple(tool for tool in get_args(Tool) if tool in role.tools),
            skills=self._library.skills_of(role),
            digs_for=role.digs_for or role.description,
        )


def _key(entries: dict[str, _Entry], name: str) -> str | None:
    return next((key for key in entries if key.lower() == name.strip().lower()), None)


def _overlaid(below: dict[str, _Entry], above: dict[str, _Entry]) -> dict[str, _Entry]:
    return below | {_key(below, name) or name: entry for name, entry in above.items()}


def _is_a_starter(model: ModelSpec) -> bool:
    """That bench's own model, which gains nothing from actions, or one that is smaller still."""
    (own,) = built_in().benches["starter"].models
    return model.source == built_in().models[own].source or is_tiny(model)


def _notices(notice: str, seats: tuple[Seat, ...]) -> list[str]:
    models = {seat.model for seat in seats}
    if notice == built_in().benches["starter"].notice:
        # It says all that the warnings would, but is true only of one small model.
        is_true = len(models) == 1 and _is_a_starter(models.pop())
        return [notice] if is_true else _warnings(seats)
    return [notice, *_warnings(seats)] if notice else _warnings(seats)


def _warnings(seats: tuple[Seat, ...]) -> list[str]:
    # The editor adds no view of its own, so it may share a researcher's family.
    *speakers, editor = seats
    if not speakers:
        return []
    families = defaultdict(list)
    for seat in speakers:
        families[seat.model.lineage].append(seat.name)
    warnings = [
        f"{', '.join(names)} share the {family} model family, so they may share its mistakes."
        for family, names in families.items()
        if len(names) > 1
    ]
    if speakers[-1].model.source == editor.model.source:
        warnings.append("The critic and the editor share a model, so it grades its own conclusion.")
    return warnings
