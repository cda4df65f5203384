"""Reading a YAML file of settings, and saying what is wrong with it in the owner's terms."""

import difflib
import logging
import re
import typing
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from moot.config.migration import drop_retired, migrate
from moot.errors import MootError, UsageError
from moot.text.decoding import decode, encoding_of
from moot.text.words import shorten

Model = TypeVar("Model", bound=BaseModel)

_log = logging.getLogger(__name__)

MAX_BYTES = 2**20
_HOME_WITHOUT_SLASH = re.compile(r"(?m)^[^#\n]*?(~[^/\s]\S*)")
_NO_ROLE = re.compile(r"(?i)[.~]|readme\.md$")
_FIXES = {
    "bool_parsing": "write true or false",
    "bool_type": "write true or false",
    "dict_type": "put its settings on indented lines below it, as `key: value`",
    "model_type": "put its settings on indented lines below it, as `key: value`",
    "path_type": "write one path, in quotes",
    "string_type": "write one piece of text, in quotes",
}


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"the key '{key.value}' is given twice. Keep one of them"
                    raise _Twice(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        # A key with nothing after it, as when its lines are commented out, keeps its default.
        node.value = [(k, v) for k, v in node.value if v.value or not v.tag.endswith(":null")]
        return super().construct_mapping(node, deep)


class _Twice(yaml.MarkedYAMLError):
    """YAML itself would let the last one win in silence."""


# No setting is a date, so `vault_folder: 2026-01-01` is a name.
_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def markdown_files(folder: Path) -> list[Path]:
    """Of roles or skills."""
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [
        file
        for file in files
        if file.suffix.lower() == ".md" and file.is_file() and not _NO_ROLE.match(file.name)
    ]


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than 1 MB, which no settings file needs to be.")
    data = path.read_bytes()
    try:
        encoding = encoding_of(data)
    except MootError as error:
        raise UsageError(f"{path} cannot be read as text: {error}") from error
    if not (data.isascii() or encoding.startswith("utf")):
        warn_once(f"{path}: its encoding was guessed to be {encoding}. Save it as UTF-8.")
    return decode(data)


def parse_settings(text: str, model: type[Model], path: Path) -> Model:
    """Every UsageError names the file, the line or the key, and the likely fix."""
    try:
        return model.model_validate(_mapping(text, path), context={"base": path.parent})
    except ValidationError as error:
        raise UsageError(f"{path}: {_describe(error, model)}") from error
    except RuntimeError as error:
        # This is how `Path.expanduser` says that there is no such user.
        if not (typed := _HOME_WITHOUT_SLASH.search(text)):
            raise
        fix = f"Write ~/{typed[1][1:]}"
        raise UsageError(f"{path}: `{typed[0].strip()}` is nobody's home. {fix}") from error


def did_you_mean(word: str, known: list[str]) -> str:
    close = closest(word, known)
    return f"Did you mean '{close}'?" if close else f"Choose from: {', '.join(known)}."


def closest(word: str, known: list[str]) -> str | None:
    by_case = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_case, n=1)
    return by_case[close[0]] if close else None


def nested_model(annotation: Any) -> type[BaseModel] | None:
    """The settings class inside an annotation such as `dict[str, X]` or `X | None`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(nested_model, typing.get_args(annotation))), None)


def _mapping(text: str, path: Path) -> dict[Any, Any]:
    text, slips = migrate(text)
    for slip in slips:
        warn_once(f"{path}, {slip}")
    try:
        documents = [d for d in yaml.load_all(text, _Loader) if d is not None]
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise UsageError(f"{path}{_describe_syntax(error, text)}") from error
    if len(documents) > 1:
        raise UsageError(f"{path}: a line of `---` splits the settings in two. Remove it.")
    if documents and not isinstance(documents[0], dict):
        raise UsageError(f"{path} should hold lines of the form `key: value`, with the space.")
    for retired in drop_retired(documents[0]) if documents else ():
        warn_once(f"{path}: {retired}")
    return documents[0] if documents else {}


@cache
def warn_once(message: str) -> None:
    """One command may read a file several times."""
    _log.warning(message)


def _describe_syntax(error: Exception, text: str) -> str:
    mark, lines = getattr(error, "problem_mark", None), text.split("\n")
    place = f", line {mark.line + 1} (`{shorten(lines[mark.line], 50)}`)" if mark else ""
    if isinstance(error, _Twice):
        return f"{place}: {error.problem}."
    return (
        f"{place}: {shorten(str(getattr(error, 'problem', error)), 100)}. Check the indentation "
        "there and just above, put a space after each key's colon, and put quotes around a value "
        "that holds a colon or begins with a sign."
    )


def _describe(error: ValidationError, model: type[BaseModel]) -> str:
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    kind, location, given = problem["type"], problem["loc"], problem["input"]
    key = ".".join(map(str, location))
    if kind in ("extra_forbidden", "invalid_key"):
        section = _model_at(model, location[:-1])
        return f"'{key}' is not a setting. {_instead_of(str(location[-1]), section)}"
    if kind == "missing":
        return f"'{key}' is missing. Add a line `{location[-1]}: ...`."
    message = _FIXES.get(kind) or problem["msg"].removeprefix("Value error, ").rstrip(".")
    if kind == "tuple_type":
        message = f"write a list, such as [{'one, two' if isinstance(given, dict) else given}]"
    # What is wrong with the name of a key's variable is often that it is the key.
    shown = "that" if key.endswith("key_variable") else shorten(repr(given), 80)
    return f"'{key}' cannot be {shown}: {message[:1].lower()}{message[1:]}."


def _instead_of(key: str, section: type[BaseModel]) -> str:
    homes = [
        f"'{name}'"
        for name, field in section.model_fields.items()
        if (inner := nested_model(field.annotation)) and key in inner.model_fields
    ]
    if homes:
        return f"It belongs under {' or '.join(homes)}, indented."
    return did_you_mean(key, list(section.model_fields))


def _model_at(model: type[BaseModel], location: tuple[int | str, ...]) -> type[BaseModel]:
    for part in location:
        if field := model.model_fields.get(str(part)):
            model = nested_model(field.annotation) or model
    return model
