"""Who sits on a bench for one question, and whether they make a panel."""

import re
from dataclasses import dataclass

from moot.config.role_files import Library, RoleFile, lookup_key
from moot.config.settings import BenchConfig
from moot.config.settings_file import did_you_mean
from moot.deliberation.bench import Role
from moot.errors import UsageError
from moot.text.words import terms, words

_RESEARCHERS = 4
_GENERALISTS = ("Analyst", "Investigator", "Pragmatist", "Explorer")
_EXAMPLES: dict[Role, str] = {"researcher": "Analyst", "critic": "Skeptic", "editor": "Editor"}
_SEAT_NAME = re.compile(r"\w[\w .&'-]{0,39}")
_MOST_SHARERS = 2
"""A word that more descriptions than this have tells no role from another."""
_JOB_WORDS = terms(
    "analyses analyst answer asks breaks brings designer expert explains finds first judges knows "
    "looks parts question reads reasons researcher reviews showed something specialist works"
)
"""They say what any role does, not what one is for."""


@dataclass(frozen=True)
class Member:
    name: str
    role: RoleFile
    model: str | None = None
    """What the bench names for this seat."""


class Casting:
    def __init__(self, library: Library, config: BenchConfig, origin: str) -> None:
        """`origin` opens every error message, and ends where a key of the bench may follow."""
        self._library, self._config, self._origin = library, config, origin
        self._regulars = []
        for seat in config.seats:
            role = self._role(seat.role, "seats")
            self._regulars.append(Member(seat.name or role.name, role, seat.model))

    def for_question(self, question: str) -> tuple[list[Member], list[str]]:
        """The members in roster order, and why those that the question chose are seated."""
        fits = {role: self._telling_words(question, role) for role in self._candidates()}
        called = sorted(filter(fits.get, fits), key=lambda role: -len(fits[role]))
        generalists: list[RoleFile] = []
        if "*" in self._config.if_called_for:
            taken = sum(member.role.role == "researcher" for member in self._regulars)
            places = max(0, _RESEARCHERS - taken)
            called = called[:places]
            spare = (self._role(name, "if_called_for") for name in _GENERALISTS)
            generalists = [role for role in spare if role in fits and role not in called]
            generalists = generalists[: places - len(called)]
        reasons = [
            f"{role.name} is seated because the question mentions {', '.join(fits[role])}."
            for role in called
        ]
        if generalists:
            names = ", ".join(role.name for role in generalists)
            reasons.append(f"No further role fits the question, so generalists sit: {names}.")
        return self._with(called + generalists), reasons

    def everyone(self) -> list[Member]:
        """All whom some question could seat."""
        return self._with(self._candidates())

    def _candidates(self) -> list[RoleFile]:
        names = self._config.if_called_for
        roles = [self._role(name, "if_called_for") for name in names if name != "*"]
        if "*" in names:
            roles += [role for role in self._library.roles.values() if role.role == "researcher"]
        seated = [member.role for member in self._regulars]
        return [role for role in dict.fromkeys(roles) if role not in seated]

    def _telling_words(self, question: str, role: RoleFile) -> list[str]:
        """Words of the question that this role's description has, and hardly any other's."""
        others = [_subjects(other) for other in self._library.roles.values()]
        telling = {
            term for term in _subjects(role) if sum(term in o for o in others) <= _MOST_SHARERS
        }
        return [word for word in dict.fromkeys(words(question)) if terms(word) & telling]

    def _with(self, called: list[RoleFile]) -> list[Member]:
        members = self._regulars + [Member(role.name, role) for role in called]
        self._require_distinct_names(members)
        self._require_every_kind(members)
        return sorted(members, key=lambda member: list(_EXAMPLES).index(member.role.role))

    def _require_distinct_names(self, members: list[Member]) -> None:
        keys = [lookup_key(member.name) for member in members]
        for member in members:
            name = member.name
            if keys.count(lookup_key(name)) > 1:
                fix = f"Give one another name: {{role: {member.role.name}, name: Second {name}}}."
                raise self._error("seats", f"two seats are named {name}. {fix}")
            if not _SEAT_NAME.fullmatch(name):
                problem = f"'{name}' cannot name a seat. Use up to 40 letters, digits and spaces."
                if name == member.role.name:
                    raise UsageError(f"{member.role.path}: in 'name', {problem}")
                raise self._error("seats", problem)

    def _require_every_kind(self, members: list[Member]) -> None:
        if [member.role.role for member in members] == ["editor"]:
            return
        for kind, example in _EXAMPLES.items():
            names = [member.name for member in members if member.role.role == kind]
            if not names:
                recast = next((m.role for m in members if m.role.name == example), None)
                fix = f"Add one, such as {example}."
                fix = f"Write `role: {kind}` in {recast.path}." if recast else fix
                raise self._error("seats", f"there is no {kind}. {fix}")
            if kind != "researcher" and len(names) > 1:
                problem = f"there is more than one {kind}: {', '.join(names)}. Keep one."
                raise self._error("seats", problem)

    def _role(self, name: str, key: str) -> RoleFile:
        if role := self._library.find(name):
            return role
        known = [role.name for role in self._library.roles.values()]
        raise self._error(key, f"'{name}' has no role file. {did_you_mean(name, known)}")

    def _error(self, key: str, problem: str) -> UsageError:
        return UsageError(f"{self._origin}.{key}', {problem}")


def _subjects(role: RoleFile) -> frozenset[str]:
    return terms(f"{role.name} {role.description}") - _JOB_WORDS
