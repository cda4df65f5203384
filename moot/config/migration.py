"""Settings that are not proper YAML, but which release 1 opened and so must still open.

The list is closed: any other slip is an error. The file itself is never changed.
"""

import json
import re
from collections.abc import Callable

import yaml

_CURLY_QUOTED = re.compile(r"[“„‘]([^“”]*)[”“’]")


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
