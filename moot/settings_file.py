"""Reading YAML as people save it, and saying what is wrong with it in their terms."""

import difflib
import re
import typing
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from moot.errors import MootError, UsageError
from moot.text.decoding import decode

Model = TypeVar("Model", bound=BaseModel)

_MAX_BYTES = 2**20


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                problem = f"the key '{key.value}' is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
        # A key with nothing after it, as when its lines are commented out, keeps its default.
        node.value = [(k, v) for k, v in node.value if v.value or not v.tag.endswith(":null")]
        return super().construct_mapping(node, deep)


def read_text(path: Path) -> str:
    if path.stat().st_size > _MAX_BYTES:
        raise UsageError(f"{path} is larger than 1 MB, which no settings file needs to be.")
    try:
        return decode(path.read_bytes())
    except MootError as error:
        raise UsageError(f"{path} cannot be read as text: {error}") from error


def parse_settings(text: str, model: type[Model], path: Path) -> Model:
    # YAML forbids tabs, but editors insert them and their meaning is plain.
    text = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(4), text.replace("\xa0", " "))
    text = re.sub(r"(?m)(?<=[:-])\t+|\t+(?=$|#)", " ", text)
    try:
        data = yaml.load(text, _Loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise UsageError(
            f"{path}{line}: {getattr(error, 'problem', error)}. Check the indentation, and put "
            "quotes around a value that holds a colon."
        ) from error
    if not isinstance(data, dict):
        raise UsageError(f"{path} should hold lines of the form `key: value`.")
    try:
        return model.model_validate(data, context={"base": path.parent})
    except ValidationError as error:
        raise UsageError(f"{path}: {_describe(error, model)}") from error


def did_you_mean(word: str, known: list[str]) -> str:
    by_case = {name.lower(): name for name in known}
    if close := difflib.get_close_matches(word.lower(), by_case, n=1):
        return f"Did you mean '{by_case[close[0]]}'?"
    return f"Choose from: {', '.join(known)}."


def _describe(error: ValidationError, model: type[BaseModel]) -> str:
    # A misspelt key also shows as a missing one, and the misspelling is the cause.
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] == "extra_forbidden":
        known = list(_model_at(model, problem["loc"][:-1]).model_fields)
        return f"'{key}' is not a setting. {did_you_mean(str(problem['loc'][-1]), known)}"
    if problem["type"] == "missing":
        return f"'{key}' is missing. Add a line `{problem['loc'][-1]}: ...`."
    message = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "tuple_type":
        message = "write a list, such as [one, two]"
    return f"'{key}' cannot be {problem['input']!r}: {message[:1].lower()}{message[1:]}."


def _model_at(model: type[BaseModel], location: tuple[int | str, ...]) -> type[BaseModel]:
    for part in location:
        if field := model.model_fields.get(str(part)):
            model = nested_model(field.annotation) or model
    return model


def nested_model(annotation: Any) -> type[BaseModel] | None:
    """The settings class inside an annotation such as `dict[str, X]` or `X | None`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(nested_model, typing.get_args(annotation))), None)
