"""Settings that earlier releases opened, and that must still open: slips of YAML, and retired keys.

The lists are closed: any other slip is an error. The file itself is never changed.
"""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import yaml

_CURLY_QUOTED = re.compile(r"[“„‘]([^“”]*)[”“’]")
_RETIRED = {
    "benches.*.guided": "every model now takes the same path",
    "benches.*.lookups": "`actions` takes its place",
    "checker.conflict_threshold": "the critic now finds contradictions",
    "notes.reader": "the seats now read for themselves",
    "notes.reader_languages": "the seats now read for themselves",
    "notes.multilingual_reader": "the seats now read for themselves",
    "opener": "no words are put in a model's mouth now",
}


def drop_retired(settings: dict[Any, Any]) -> Iterator[str]:
    """Takes them out, and says so of each."""
    for path, why in _RETIRED.items():
        *parents, key = path.split(".")
        for holder in _holders(settings, parents):
            if key in holder:
                del holder[key]
                yield f"`{key}` is no longer used, since {why}. Remove it."


def _holders(settings: object, path: Sequence[str]) -> Iterator[dict[Any, Any]]:
    if isinstance(settings, dict) and not path:
        yield settings
    elif isinstance(settings, dict):
        for inner in settings.values() if path[0] == "*" else [settings.get(path[0])]:
            yield from _holders(inner, path[1:])


def migrate(text: str) -> tuple[str, list[str]]:
    """Proper YAML, and for each kind of slip its first line and what the owner should do."""
    slips = []
    for step, advice in _STEPS:
        before, text = text, step(text)
        if text != before:
            pairs = enumerate(zip(before.split("\n"), text.split("\n"), strict=False), 1)
            line = next(number for number, (old, new) in pairs if old != new)
            slips.append(f"line {line}: {advice}")
    return text, slips


def _without_tabs(text: str) -> str:
    # A tab is one step of whatever indentation the rest of the file has.
    step = min(map(len, re.findall(r"(?m)^ {2,}(?=[^\s#])", text)), default=4)
    indented = re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(step), text)
    return indented.replace("\t", " ")


def _with_straight_quotes(text: str) -> str:
    """To YAML the quotes that a word processor makes would be part of the value."""
    try:
        scalars = [token for token in yaml.scan(text) if isinstance(token, yaml.ScalarToken)]
    except (yaml.YAMLError, ValueError):
        return text  # Loading it reports the fault.
    for token in reversed(scalars):
        if token.plain and (quoted := _CURLY_QUOTED.fullmatch(token.value)):
            value = json.dumps(quoted[1], ensure_ascii=False)
            text = text[: token.start_mark.index] + value + text[token.end_mark.index :]
    return text


_STEPS: tuple[tuple[Callable[[str], str], str], ...] = (
    (
        lambda text: text.replace("\xa0", " "),
        "no-break spaces were read as spaces. Replace them with ordinary ones.",
    ),
    (lambda text: re.sub(r"(?m)^```\w*$", "", text), "lines of ``` were skipped. Remove them."),
    (_without_tabs, "tabs were read as spaces. Replace them with spaces."),
    (_with_straight_quotes, "curly quotes were read as straight ones. Replace them with those."),
)
