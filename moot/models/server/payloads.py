"""Reading a server's JSON, in which any field may be absent, null or of another type."""

from typing import Any

from moot.text.words import shorten

Json = dict[str, Any]


def field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def number(value: Any, *keys: str) -> int:
    found = field(value, *keys)
    return found if isinstance(found, int) and found > 0 else 0


def string(value: Any, *keys: str) -> str:
    found = field(value, *keys)
    return found if isinstance(found, str) else ""


def items(value: Any, *keys: str) -> list[Any]:
    found = field(value, *keys)
    return found if isinstance(found, list) else []


def quoted(text: str) -> str:
    """A server's own words as one short line, without what would steer a terminal."""
    return shorten("".join(c for c in text if c.isprintable() or c.isspace()), 200)
