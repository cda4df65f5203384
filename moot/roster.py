"""Seating a bench: roles, their models, and warnings about the mix."""

import re
from collections import defaultdict
from functools import cache
from itertools import cycle
from pathlib import Path

from moot.config import BenchConfig, Catalogue, SeatConfig, Settings
from moot.deliberation.bench import Bench, Seat, Tool
from moot.errors import UsageError
from moot.models.spec import ModelSpec, absolute_source
from moot.paths import Places
from moot.roles import Library, RoleFile, lookup_key
from moot.settings_file import did_you_mean, parse_settings
from moot.text.words import terms, words

_RESEARCHERS = 4
_GENERALISTS = ("Analyst", "Investigator", "Pragmatist", "Explorer")
_TUNING = ("post_tokens", "thinking_tokens", "evidence_characters", "lookups", "guided", "notice")
_SEAT_NAME = re.compile(r"\w[\w .&'-]{0,39}")
_TOOLS: tuple[Tool, ...] = ("web", "ask_owner")


@cache
def _built_in() -> Catalogue:
    path = Path(__file__).with_name("benches.yaml")
    return parse_settings(path.read_text(), Catalogue, path)


class Roster:
    def __init__(self, settings: Settings, places: Places, project: Path) -> None:
        self._settings, self._places, self._project = settings, places, project
        self.models = {
            key: spec.but(name=spec.name or key)
            for key, spec in (_built_in().models | settings.models).items()
        }
        self.benches = _built_in().benches | settings.benches

    def model(self, reference: str, base: Path | None = None) -> ModelSpec:
        """A name from the catalogue, or a source. `base` is what a relative path is taken from."""
        spec = self.models.get(reference) or self.models.get(reference.lower())
        if spec is None:
            source = absolute_source(reference, base or self._project)
            known = {s.source.partition(":")[0]: s for s in self.models.values() if s.kind == "hub"}
            return known.get(source) or ModelSpec(source=source)
        draft = spec.draft
        if draft is not None and draft != "lookup":
            named = self.models.get(draft)
            draft = absolute_source(named.source if named else draft, self._places.config)
        return spec.but(source=absolute_source(spec.source, self._places.config), draft=draft)

    def config(self, name: str | None) -> tuple[str, BenchConfig]:
        name = name or self._settings.bench
        for known, config in self.benches.items():
            if known.lower() == name.lower():
                return known, config
        raise UsageError(f"There is no bench '{name}'. {did_you_mean(name, list(self.benches))}")

    def bench(self, name: str | None, question: str = "", model: str | None = None) -> Bench:
        """`model` puts every seat on one model."""
        name, config = self.config(name)
        library = Library(self._places, self._project)
        chosen = [(seat, self._role(library, name, seat.role)) for seat in config.seats]
        called, notices = self._called_for(library, name, config, chosen, question)
        chosen += [(SeatConfig(role=role.name), role) for role in called]
        chosen.sort(key=lambda pair: ("researcher", "critic", "editor").index(pair[1].role))
        self._validate(name, chosen)
        lender = self._lender(config, chosen)
        spare = self._spare_models(library, lender)
        seats = []
        for entry, role in chosen:
            if model:
                spec = self.model(model)
            elif role.model and not entry.model:
                spec = self.model(role.model, role.path.parent)
            else:
                spec = self.model(entry.model or next(spare[role.role]), self._places.config)
            seats.append(
                Seat(
                    name=entry.name or role.name,
                    role=role.role,
                    description=role.description,
                    prompt=role.prompt,
                    model=spec,
                    reasoning=role.reasoning,
                    tools=tuple(tool for tool in _TOOLS if tool in role.tools),
                    skills=library.skills_of(role),
                    opener=role.opener,
                )
            )
        tuning = {
            key: getattr(config if key in config.model_fields_set else lender, key)
            for key in _TUNING
        }
        notice = tuning.pop("notice")
        if model and "guided" not in config.model_fields_set:
            tuning["guided"] |= "smollm" in seats[0].model.source.lower()
        notices += [notice] if notice else _warnings(seats)
        return Bench(name=name, seats=tuple(seats), notices=tuple(notices), **tuning)

    def _role(self, library: Library, bench: str, name: str) -> RoleFile:
        if role := library.find(name):
            return role
        known = [role.name for role in library.roles.values()]
        raise self._error(bench, f"'{name}' has no role file. {did_you_mean(name, known)}")

    def _called_for(
        self,
        library: Library,
        bench: str,
        config: BenchConfig,
        chosen: list[tuple[SeatConfig, RoleFile]],
        question: str,
    ) -> tuple[list[RoleFile], list[str]]:
        """The roles whose descriptions share words with the question, and why each is seated."""
        seated = [role for _, role in chosen]
        is_open = "*" in config.if_called_for
        candidates = (
            [role for role in library.roles.values() if role.role == "researcher"]
            if is_open
            else [self._role(library, bench, name) for name in config.if_called_for]
        )
        fits = {role: _telling_words(question, role, library) for role in candidates}
        called = [role for role in candidates if fits[role] and role not in seated]
        called.sort(key=lambda role: -len(fits[role]))
        places = max(0, _RESEARCHERS - sum(role.role == "researcher" for role in seated))
        called = called[:places] if is_open else called
        notices = [
            f"{role.name} is seated because the question mentions {', '.join(fits[role])}."
            for role in called
        ]
        if is_open and len(called) < places:
            generalists = [self._role(library, bench, name) for name in _GENERALISTS]
            fill = [role for role in generalists if role not in (*called, *seated)]
            fill = fill[: places - len(called)]
            notices.append(f"Generalists take the other seats: {', '.join(r.name for r in fill)}.")
            called += fill
        return called, notices

    def _validate(self, bench: str, chosen: list[tuple[SeatConfig, RoleFile]]) -> None:
        names = [entry.name or role.name for entry, role in chosen]
        keys = [lookup_key(name) for name in names]
        for name in names:
            if keys.count(lookup_key(name)) > 1:
                fix = f"Give one another name: {{role: {name}, name: Second {name}}}."
                raise self._error(bench, f"two seats are named {name}. {fix}")
            if not _SEAT_NAME.fullmatch(name):
                raise self._error(bench, f"'{name}' cannot name a seat. Use up to 40 letters.")
        kinds = [role.role for _, role in chosen]
        for kind, example in (
            ("researcher", "Analyst"),
            ("critic", "Skeptic"),
            ("editor", "Editor"),
        ):
            if kind not in kinds:
                raise self._error(bench, f"there is no {kind}. Add one, such as {example}.")
            if kind != "researcher" and kinds.count(kind) > 1:
                raise self._error(bench, f"there is more than one {kind}. Remove one.")

    def _lender(
        self, config: BenchConfig, chosen: list[tuple[SeatConfig, RoleFile]]
    ) -> BenchConfig:
        """The bench whose models go to seats that name none."""
        if config.models or all(entry.model or role.model for entry, role in chosen):
            return config
        _, default = self.config(None)
        has_models = default.models or all(seat.model for seat in default.seats)
        return default if has_models else _built_in().benches["small"]

    def _spare_models(self, library: Library, lender: BenchConfig) -> dict[str, "cycle[str]"]:
        if lender.models:
            return dict.fromkeys(("researcher", "critic", "editor"), cycle(lender.models))
        by_kind = defaultdict(list)
        for seat in lender.seats:
            if seat.model and (role := library.find(seat.role)):
                by_kind[str(role.role)].append(seat.model)
        return {kind: cycle(models) for kind, models in by_kind.items()}

    def _error(self, bench: str, problem: str) -> UsageError:
        return UsageError(f"{self._places.config_file}: in 'benches.{bench}.seats', {problem}")


def _telling_words(question: str, role: RoleFile, library: Library) -> list[str]:
    """Words of the question that this role's description has, and hardly any other's."""
    descriptions = [terms(f"{other.name} {other.description}") for other in library.roles.values()]
    own = terms(f"{role.name} {role.description}")
    telling = {term for term in own if sum(term in other for other in descriptions) <= 2}
    return [word for word in dict.fromkeys(words(question)) if terms(word) & telling]


def _warnings(seats: list[Seat]) -> list[str]:
    *speakers, editor = seats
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
