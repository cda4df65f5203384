"""A Markdown note: its text, and what its front matter and tags say about it."""

import re
import unicodedata
from collections.abc import Iterable

import yaml

from moot.records import Record
from moot.text.markdown import plain_text, split_front_matter

_UNCLOSED_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n([\w-]+:.*?)(?:\n[ \t]*\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^[ \t]*([\w-]+)[ \t]*:(.*(?:\n[ \t]*- ?.*)*)", re.MULTILINE)
_CODE = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_INLINE_TAG = re.compile(r"(?<![\w/&#\[])(?<!\]\()#([\w/-]+)")
_TAG = re.compile(r"[\w/-]+")
_REJECTED = re.compile(r"~~.*?\*\(rejected by the owner.*?\)\*|^- \*\*Rejected:.*$", re.MULTILINE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")

_Fields = dict[str, list[str]]


class Note(Record):
    title: str
    text: str
    names: tuple[str, ...] = ()
    """All that the note goes by: its title, file name, aliases and opening heading."""
    tags: tuple[str, ...] = ()
    panel_output_of: str | None = None
    warning: str = ""

    def has_any_tag(self, tags: Iterable[str]) -> bool:
        """A tag covers those nested under it: `private` covers `private/health`."""
        wanted = tuple(f"{_folded(tag).strip('#/ ')}/" for tag in tags)
        return any(f"{tag}/".startswith(wanted) for tag in self.tags)


def parse_note(markdown: str, name: str) -> Note:
    fields, warning = _front_matter(markdown)
    filed = _date_of_filing(fields)
    text = plain_text(without_rejected(markdown) if filed else markdown)
    title = next(iter(fields.get("title", [])), name)
    opening = [text.partition("\n")[0][2:]] if text.startswith("# ") else []
    aliases = fields.get("aliases", []) + fields.get("alias", [])
    tags = _TAG.findall(_folded(" ".join(fields.get("tags", []) + fields.get("tag", []))))
    tags += _INLINE_TAG.findall(_folded(_CODE.sub("", markdown)))
    return Note(
        title=title,
        text=text,
        names=tuple(dict.fromkeys([title, name, *aliases, *opening])),
        tags=tuple(dict.fromkeys(tags)),
        panel_output_of=filed,
        warning=warning,
    )


def without_rejected(markdown: str) -> str:
    """Plain text has no strike-through, so a claim that the owner rejected would read as fact."""
    return _REJECTED.sub("", markdown)


def filed_on(markdown: str) -> str | None:
    """The date of a note that moot filed; None for any other text."""
    return _date_of_filing(_front_matter(markdown)[0]) if "moot_thread" in markdown else None


def _date_of_filing(fields: _Fields) -> str | None:
    date = _DATE.search(" ".join(fields.get("date", [])))
    return (date[0] if date else "an unknown date") if "moot_thread" in fields else None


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
    values = value if isinstance(value, list) else [value]
    return [
        " ".join(item.encode(errors="replace").decode().split())
        for item in values
        if isinstance(item, str) and item.strip()
    ]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
