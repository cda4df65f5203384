"""A note's properties and tags, in the spellings of the common note programs."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from itertools import islice

import yaml

from moot.text.markdown import split_front_matter

Fields = dict[str, list[str]]

_TOML = re.compile(r"\s*(?:\+\+\+|---toml)[ \t]*\n(.*?)^(?:\+\+\+|---)[ \t]*$", re.S | re.M)
_JSON = re.compile(r'\s*(?:;;;\s*)?(\{\s*".*?\})[ \t]*$(?:\s*;;;)?', re.S | re.M)
_LOGSEQ = re.compile(r"\s*(?:[ \t]*(?:[-*] )?[\w-]+::(?: .*)?(?:\n|\Z))+")
_UNCLOSED = re.compile(r"\s*(---|\+\+\+)[ \t]*\n([\w-]+ ?[:=].*?)(?:\n[ \t]*\n|\Z)", re.S)
_VALUE = r"([ \t]*\[[^\[\]]*\n[^\[\]]*\]|.*(?:\n[ \t]*- ?(?![\w-]+::).*)*)"
_FIELD = re.compile(rf'^[ \t]*(?:[-*] )?"?([\w-]+)"?[ \t]*(?:::?|=){_VALUE}', re.M)
_TAG_FIELDS = ("tags", "tag", "keywords", "categories", "category", "taxonomies")
_CODE = re.compile(r"^[ \t]*(```|~~~).*?^[ \t]*\1|`[^`\n]+`", re.S | re.M)
_WRITTEN_TAGS = re.compile(
    r"""(?<![\w/&\#\[])(?<!\]\()\#(?:([\w/-]+)|\[\[([^\[\]\n]+)\]\])
    | \btags?::[ ](.*)                                    # Logseq and Dataview
    | ^[ \t]*(?:[-*][ ])?[*_]*tags[*_]*:(.*)              # MultiMarkdown, and by hand
    | ^(?:\#\+|:)(?:(?:file|roam_)?tags|keywords):(.*)    # Org, reStructuredText and AsciiDoc
    | ^\*+[ ].*[ \t](:[\w@:]+:)[ \t]*$                    # an Org heading
    """,
    re.M | re.X,
)
_MOST_VALUES = 1000


def front_matter(source: str) -> tuple[Fields, str, str]:
    """The fields, the body and a warning.

    A typo must not expose a private note, so broken front matter is read too.
    """
    raw, body = split_front_matter(source)
    language = "YAML"
    if raw is None:
        if match := _TOML.match(source):
            raw, body, language = match[1], source[match.end() :], "TOML"
        elif match := _JSON.match(source):
            raw, body, language = match[1].expandtabs(), source[match.end() :], "JSON"
        elif match := _LOGSEQ.match(source):
            return _line_by_line(match[0]), source[match.end() :], ""
        elif match := _UNCLOSED.match(source):
            return _line_by_line(match[2]), body, f"Its front matter has no closing `{match[1]}`."
        else:
            return {}, body, ""
    try:
        # This loader builds only strings, lists and mappings, so no date or tag can upset it.
        loaded = tomllib.loads(raw) if language == "TOML" else yaml.load(raw, yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        loaded = raw
    if loaded and not isinstance(loaded, dict):
        warning = f"Its front matter is not valid {language}, and was read line by line."
        return _line_by_line(raw), body, warning
    return {key.lower(): _strings(value) for key, value in (loaded or {}).items()}, body, ""


def tags_of(source: str) -> list[str]:
    """Those of its front matter and its text, each once, as `tag_name` spells them."""
    fields = front_matter(source)[0]
    values = [value for name in _TAG_FIELDS for value in fields.get(name, [])]
    values += map("".join, _WRITTEN_TAGS.findall(_folded(_CODE.sub("", source))))
    # Some programs part tags by spaces, and others allow spaces in a tag.
    phrases = [tag_name(part) for value in values for part in re.split(r"[,;:#]|\]\]", value)]
    words = [word for phrase in phrases for word in phrase.split()]
    return list(dict.fromkeys(filter(None, [*words, *phrases])))


def tag_name(written: str) -> str:
    return " ".join(re.findall(r"[\w/-]+", _folded(written))).strip("/")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _line_by_line(raw: str) -> Fields:
    fields: Fields = {}
    for key, value in _FIELD.findall(raw):
        lines = [re.sub(r"^\s*- ?(?![\d.])|\[\[|\]\]", "", line) for line in value.split("\n")]
        values = [line.strip(" \t,[]\"'") for line in lines]
        fields.setdefault(key.lower(), []).extend(_strings(values))
    return fields


def _strings(value: object) -> list[str]:
    # YAML's anchors can make a few lines stand for billions of values.
    leaves = islice(_leaves(value, 0), _MOST_VALUES)
    return [" ".join(leaf.encode(errors="replace").decode().split()) for leaf in leaves if leaf]


def _leaves(value: object, depth: int) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield str(value).strip()
    elif depth > 4 or not value:
        yield ""
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from (leaf and f"{name} {leaf}" for leaf in _leaves(inner, depth + 1))
    else:
        for inner in value:
            yield from _leaves(inner, depth + 1)
