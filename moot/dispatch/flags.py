"""Finding `--flags` in a sentence typed on a phone, while leaving prose and quotations alone."""

import difflib
import re
from collections.abc import Mapping

from moot.errors import UsageError

HYPHENS = "\\-\u2010\u2011\u2012\u2013\u2014\u2015\u2212\uff0d"
"""The inside of a character class: whatever a keyboard makes of one hyphen or two."""
QUOTES = "\"'“”„‘’«»`"

_SPELLING_CUTOFF = 0.8
_VALUE = re.compile(
    rf"(?:\s*=\s*|:?\s+|:)[{QUOTES}]?(?:\*?\.)?(?P<value>\w(?:[^\s{QUOTES}]*\w)?)/?[{QUOTES}]?"
)
_ALSO_PROSE = {"since": r"\d", "until": r"\d", "site": r"\S+\.\w"}
"""Everyday words. After one dash, or misspelt, they count only before a value of this form."""
_VALUE_OF_A_SWITCH = re.compile(r"\s*=|\s+(?:on|off|yes|no|true|false)\W*$", re.IGNORECASE)
_TOKEN = re.compile(
    rf"""
      (?<!`)(?P<ticks>`++)[^`]++(?P=ticks)
    | (?<!\w)["“”„«][^"“”„«»]*["“”»](?!\w)
    | (?<!\w)['‘](?!\d)[^'‘’\n]*['’](?!\w)
    | https?://\S+
    | (?<!\S)[–—]\w[^–—\n]*\w[–—](?=[\s,.;?]|$)  # an aside —like this one— is prose
    | (?P<dash>(?<![\w/={HYPHENS}])[{HYPHENS}]{{2,3}} | (?<![^\s?])[{HYPHENS}])
      (?P<name>(?i:no\s+(?:web|context|hold)\b) | [a-zA-Z]\w*(?:[{HYPHENS}]+\w+)*)
    """,
    re.VERBOSE,
)


def take_flags(text: str, known: Mapping[str, str | None]) -> tuple[str, list[tuple[str, str]]]:
    """The text without its flags, and each flag with its value ("" for a switch).

    `known` maps a name to an example of its value, or to None if it takes none. A near miss or a
    missing value raises UsageError. Any other dashed word, such as `--force`, stays in the text.
    """
    kept, flags = "", []
    copied = position = 0
    while token := _TOKEN.search(text, position):
        position = token.end()
        name = token["name"] and _flag_meant(token, known)
        if not name:
            continue
        value, position = _value_after(text, position, name, known[name])
        flags.append((name, value))
        kept = (kept + text[copied : token.start()]).rstrip(" \t")
        copied = position
    return (kept + text[copied:]).strip(), flags


def as_code(typed: str) -> str:
    """The owner's own words, made fit to quote in a reply."""
    line = " ".join(typed.replace("`", "'").split())
    return f"`{line[:40]}…`" if len(line) > 40 else f"`{line}`"


def _flag_meant(token: re.Match[str], known: Mapping[str, str | None]) -> str | None:
    name, dash = re.sub(f"[{HYPHENS}]", "-", token["name"].lower()), token["dash"]
    near = name if name in known else _near_miss(name, known)
    if near in _ALSO_PROSE and (name != near or len(dash) == 1):
        found = _VALUE.match(token.string, token.end())
        if not (found and re.match(_ALSO_PROSE[near], found["value"])):
            return None
    if name in known and dash != "-":
        return name
    # One dash is common in prose ("—around 5%", "-bound"), so it takes a closer likeness.
    if near is None or (len(dash) == 1 and name[:2] != near[:2]):
        return None
    raise UsageError(
        f"There is no option {as_code(token[0])}. Did you mean {_usage(near, known[near])}? "
        "If it is part of your text, put it in backticks."
    )


def _near_miss(name: str, known: Mapping[str, str | None]) -> str | None:
    close = difflib.get_close_matches(name[:40], known, n=1, cutoff=_SPELLING_CUTOFF)
    if close:
        return close[0]
    for flag, example in known.items():
        swapped_letters = sorted(name) == sorted(flag)
        if swapped_letters or name in (example, flag.removeprefix("no-"), f"{flag[:-1]}ion"):
            return flag
    return None


def _value_after(text: str, position: int, name: str, example: str | None) -> tuple[str, int]:
    if example is None:
        if _VALUE_OF_A_SWITCH.match(text, position):
            raise UsageError(
                f"`--{name}` takes no value. Type it alone; `/help` lists the options."
            )
        return "", position
    found = _VALUE.match(text, position)
    if not found:
        raise UsageError(f"`--{name}` needs a value, as in {_usage(name, example)}.")
    return found["value"], found.end()


def _usage(name: str, example: str | None) -> str:
    return f"`--{name} {example}`" if example else f"`--{name}`"
