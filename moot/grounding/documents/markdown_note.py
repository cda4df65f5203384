"""A Markdown note: its text, and what its front matter and tags say about it."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

import yaml

from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.converters.process import run
from moot.grounding.documents.document import Document, first_date
from moot.grounding.documents.filed_note import conclusion_of
from moot.grounding.documents.html_page import write_html
from moot.text.markdown import split_front_matter, to_html

_UNCLOSED_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n([\w-]+:.*?)(?:\n[ \t]*\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^[ \t]*([\w-]+)[ \t]*:(.*(?:\n[ \t]*- ?.*)*)", re.MULTILINE)
_CODE = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_INLINE_TAG = re.compile(r"(?<![\w/&#\[])(?<!\]\()#([\w/-]+)")
_TAG = re.compile(r"[\w/-]+")
_DATES = ("date", "updated", "modified", "created")
# These name a note or tell a program how to show it, and state no fact.
_NO_PROPERTIES = {
    *("title", "aliases", "alias", "tags", "tag", "cssclasses", "cssclass", "publish"),
    *("permalink", "layout", "slug", "uid", *_DATES),
}
_MOST_VALUES = 1000
_LONGEST_WITHOUT_LIMITS = 100_000

_Fields = dict[str, list[str]]


def read_markdown(source: str, locator: str) -> Document:
    # Pasted text has no-break spaces where Markdown's syntax needs plain ones.
    source = source.replace("\xa0", " ")
    fields, warning = _front_matter(source)
    body = split_front_matter(source)[1]
    date = first_date(value for name in _DATES for value in fields.get(name, []))
    is_filed = "moot_thread" in fields
    properties, builder = TextBuilder(), TextBuilder()
    if not is_filed:
        # They are written into the text too, since only what is there can be quoted.
        for target in (properties, builder):
            write_html(target, to_html(_properties(fields)), locator)
    write_html(builder, _html_of(conclusion_of(body) if is_filed else body), locator)
    tags = _TAG.findall(folded(" ".join(fields.get("tags", []) + fields.get("tag", []))))
    tags += inline_tags(source)
    return Document.built(
        builder,
        locator=locator,
        title=next(iter(fields.get("title", [])), ""),
        date=date,
        panel_output_of=(date or "an unknown date") if is_filed else None,
        filed_thread=next(iter(fields.get("moot_thread", [])), None),
        aliases=(*fields.get("aliases", []), *fields.get("alias", [])),
        tags=tuple(dict.fromkeys(tags)),
        properties=properties.text(),
        warnings=(warning,) if warning else (),
    )


def inline_tags(text: str) -> list[str]:
    return _INLINE_TAG.findall(folded(_CODE.sub("", text)))


def folded(tag: str) -> str:
    return unicodedata.normalize("NFC", tag).casefold()


def _html_of(body: str) -> str:
    if len(body) <= _LONGEST_WITHOUT_LIMITS:
        return to_html(body)
    return run("markdown", body.encode()).parts[0].html


def _properties(fields: _Fields) -> str:
    return " | ".join(
        f"{name.replace('_', ' ')}: {', '.join(values)}"
        for name, values in fields.items()
        if values and name not in _NO_PROPERTIES
    )


def _front_matter(markdown: str) -> tuple[_Fields, str]:
    """The fields and a warning. A typo must not expose a private note, so broken YAML is read."""
    raw, _ = split_front_matter(markdown)
    if raw is None:
        if unclosed := _UNCLOSED_FRONT_MATTER.match(markdown):
            return _line_by_line(unclosed[1]), "Its front matter has no closing `---`."
        return {}, ""
    try:
        # This loader builds only strings, lists and mappings, so no date or tag can upset it.
        loaded = yaml.load(raw, yaml.BaseLoader) or {}
    except (yaml.YAMLError, RecursionError):
        loaded = None
    if not isinstance(loaded, dict):
        return _line_by_line(raw), "Its front matter is not valid YAML, and was read line by line."
    return {key.lower(): _strings(value) for key, value in loaded.items()}, ""


def _line_by_line(raw: str) -> _Fields:
    fields: _Fields = {}
    for key, value in _FIELD.findall(raw):
        lines = [line.strip(" \t-[]\"'") for line in value.split("\n")]
        fields.setdefault(key.lower(), []).extend(_strings(lines))
    return fields


def _strings(value: object) -> list[str]:
    # YAML's anchors can make a few lines stand for billions of values.
    leaves = islice(_leaves(value, 0), _MOST_VALUES)
    return [" ".join(leaf.encode(errors="replace").decode().split()) for leaf in leaves if leaf]


def _leaves(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif depth > 4 or not value:
        yield ""
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from (leaf and f"{name} {leaf}" for leaf in _leaves(inner, depth + 1))
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, depth + 1)
