"""Role and skill files: built in, then the user's, then a trusted project's. Later ones win."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, field_validator

from moot.config.settings_file import did_you_mean, markdown_files, parse_settings, read_text
from moot.config.trust import ProjectFiles
from moot.deliberation.bench import Role
from moot.errors import UsageError
from moot.paths import Places
from moot.records import Record
from moot.text.markdown import split_front_matter

TOOLS = ("task", "web", "skills", "ask_owner")

# Taken for a prompt, such a file would lose its model and its tools in silence.
_MEANT_AS_HEADER = re.compile(r"(?m)\A(?:--|—|–|\+\+\+)|^(?:name|description|model|tools):")


class RoleHeader(Record):
    name: str = Field("", description="The seat's name. By default, the file's.")
    description: str = Field("", description="What it is good for. The `auto` bench reads this.")
    role: Role = Field(
        "researcher",
        description="`researcher`, `critic` or `editor`. Unset, a replaced role's is kept.",
    )
    model: str | None = Field(None, description="Used unless the bench names one for this seat.")
    reasoning: bool = Field(True, description="Whether its model may think before it writes.")
    tools: tuple[str, ...] = Field(
        (),
        description="Any of `web` and `ask_owner`. `task` and `skills` may be listed, and are "
        "always given.",
    )
    skills: tuple[str, ...] = Field((), description="Style guides, by file name.")
    digs_for: str = Field(
        "", description="What it looks for when it researches. By default, its description."
    )

    @field_validator("role", mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        return value.lower() if isinstance(value, str) else value

    @field_validator("tools", "skills", mode="before")
    @classmethod
    def _from_commas(cls, value: Any) -> Any:
        return re.findall(r"[^,\s]+", value) if isinstance(value, str) else value

    @field_validator("tools")
    @classmethod
    def _only_safe_tools(cls, tools: tuple[str, ...]) -> tuple[str, ...]:
        spelt = tuple(tool.lower().replace("-", "_") for tool in tools)
        if forbidden := [tool for tool in spelt if tool not in TOOLS]:
            raise ValueError(
                f"a seat cannot have the tool '{forbidden[0]}'. Remove it, or choose from "
                f"{', '.join(TOOLS)}"
            )
        return spelt


class RoleFile(RoleHeader):
    prompt: str
    path: Path


def lookup_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", name.strip().lower())


class Library:
    """Every role and skill that can be seen from one working directory."""

    def __init__(self, places: Places, project: Path) -> None:
        levels = [
            (markdown_files(folder / "roles"), markdown_files(folder / "skills"))
            for folder in (Path(__file__).parent, places.config)
        ]
        trusted = ProjectFiles(places, project)
        levels.append((trusted.usable(".moot/roles"), trusted.usable(".moot/skills")))
        self.roles: dict[str, RoleFile] = {}
        self._skills: dict[str, Path] = {}
        for roles, skills in levels:
            here: dict[str, RoleFile] = {}
            for path in roles:
                role = _read_role(path, self.roles)
                if twin := here.get(lookup_key(role.name)):
                    raise UsageError(
                        f"{role.path}: 'name' is {role.name}, as in {twin.path}. Rename one."
                    )
                here[lookup_key(role.name)] = role
            self.roles |= here
            self._skills |= {lookup_key(p.stem): p for p in skills}

    def find(self, name: str) -> RoleFile | None:
        """By the name in its front matter, or by its file's."""
        by_file = {lookup_key(role.path.stem): role for role in self.roles.values()}
        return self.roles.get(lookup_key(name)) or by_file.get(lookup_key(name))

    def skills_of(self, role: RoleFile) -> tuple[str, ...]:
        for name in role.skills:
            if lookup_key(name) not in self._skills:
                raise UsageError(
                    f"{role.path}: 'skills' names '{name}', which has no file in a skills folder. "
                    + did_you_mean(name, list(self._skills))
                )
        paths = (self._skills[lookup_key(name)] for name in role.skills)
        return tuple(split_front_matter(read_text(path))[1].strip() for path in paths)


def _read_role(path: Path, earlier: dict[str, RoleFile]) -> RoleFile:
    whole = read_text(path).replace("\xa0", " ")
    text = whole.lstrip()
    front, body = split_front_matter(text)
    if front is None and _MEANT_AS_HEADER.search(text):
        raise UsageError(
            f"{path}: the front matter must stand between two lines of `---`, at the very top."
        )
    # Blank lines stand for what comes before, so that line numbers in errors are the file's.
    skipped = whole.removesuffix(text).count("\n") + 1
    header = parse_settings("\n" * skipped + (front or ""), RoleHeader, path)
    if not body.strip():
        raise UsageError(f"{path}: the prompt is missing. Write it below the front matter.")
    name = header.name.strip() or re.sub(r"[_-]+", " ", path.stem).title()
    replaced = earlier.get(lookup_key(name))
    if replaced and "role" not in header.model_fields_set:
        header = header.but(role=replaced.role)
    return RoleFile(**dict(header.but(name=name)), prompt=body.strip(), path=path)
