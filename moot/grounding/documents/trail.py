"""One short line that says where a passage stands."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.text.words import shorten

LONGEST_TRAIL = 200

_SEPARATOR = " · "
_NUMBERING = re.compile(r"^(?:- |\d+\) |(?:\d+\.)+ )")
_NO_LETTER = re.compile(r"[\W_]+")


class Setting(NamedTuple):
    """What is true of a whole document."""

    path: str = ""
    """Its folders and its name, or its site."""
    title: str = ""
    date: str = ""
    properties: str = ""


def trail_of(setting: Setting, headings: Sequence[str], lead_ins: Sequence[str] = ()) -> str:
    """Such as `Projects/Otter/Budget · 2025-03-04 · status: draft · Costs > Travel`."""
    path = setting.path if len(setting.path) <= 70 else f"…{setting.path[-69:]}"
    said = {_key(path.rpartition("/")[2]), ""}
    steps = []
    for step in (setting.title, *headings, *lead_ins):
        if (key := _key(step)) not in said:
            # Its number stays, since other documents refer to a clause by that alone.
            steps.append(step.removeprefix("- ").rstrip(":："))
        said.add(key)
    # A manual's entry opens with its heading again, and adds a type or arguments.
    if lead_ins and headings and lead_ins[0].startswith(headings[-1]) and headings[-1] in steps:
        steps = [step for step in steps if step == headings[-1] or step != lead_ins[0]]
    facts = [part for part in (path, "" if setting.date in path else setting.date) if part]
    room = LONGEST_TRAIL - sum(len(fact) + len(_SEPARATOR) for fact in facts)
    outline = _within(steps, room)
    room -= len(outline) + len(_SEPARATOR)
    properties = shorten(setting.properties, min(room, 80)) if room >= 20 else ""
    return _SEPARATOR.join(part for part in (*facts, properties, outline) if part)


def _within(steps: Sequence[str], room: int) -> str:
    """The longest steps are shortened first, so that every level keeps its opening words."""
    for limit in (120, 80, 60, 45, 30, 20):
        if len(line := " > ".join(shorten(step, limit) for step in steps)) <= room:
            break
    return shorten(line, room)


def _key(name: str) -> str:
    return _NO_LETTER.sub("", _NUMBERING.sub("", name)).casefold()
