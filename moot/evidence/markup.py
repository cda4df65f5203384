"""How models cite: handles in square brackets, after the sentence that they back.

`[S2]` and `[S2, S5]` name passages. `[hypothesis]` marks a guess. All else is the model's text.
"""

import re
from typing import NamedTuple

STRONG, EMPHASIS = "\ue001", "\ue002"
"""Each switches a style on or off. No model can write them, since they are not printable."""

_HANDLE = r"S\d+(?:\.\d+)?"
_MARKUP = re.compile(
    rf"""`[^`]+` | (?P<style>[{STRONG}{EMPHASIS}])
    | [^\S\n]* [\[【] (?: (?P<handles>{_HANDLE}(?:\s*[,;]\s*{_HANDLE})*)
                      | (?P<label>(?i:inference|hypothesis)) ) [\]】]""",
    re.VERBOSE,
)
FRAME_NAMES = "passage|post|owner|result|sentence"
"""Of the tags in which a prompt sets its parts."""
_FRAME = re.compile(rf"<(?=\s*/?\s*(?:{FRAME_NAMES})\b)", re.IGNORECASE)


class Scanned(NamedTuple):
    text: str
    """Without markup."""
    styles: list[frozenset[str]]
    """Of each character."""
    tags: list[tuple[int, str]]
    """Each handle or label, after the offset at which it stood."""


def scan(marked: str) -> Scanned:
    text, styles, tags = "", list[frozenset[str]](), list[tuple[int, str]]()
    style, position = frozenset[str](), 0
    for match in _MARKUP.finditer(marked):
        kept = marked[position : match.start() if match.lastgroup else match.end()]
        text, position = text + kept, match.end()
        styles += [style] * len(kept)
        style ^= set(match["style"] or "")
        tags += [(len(text), name) for name in re.findall(r"S\d+", match["handles"] or "")]
        tags += [(len(text), match["label"].lower())] if match["label"] else []
    rest = marked[position:]
    return Scanned(text + rest, styles + [style] * len(rest), tags)


def unstyled(marked: str) -> str:
    return marked.replace(STRONG, "").replace(EMPHASIS, "")


def defuse(text: str) -> str:
    """Text for a prompt that can neither close the frame it stands in nor pass for a handle."""
    return re.sub(r"\[(?=S\d)", "[ ", _FRAME.sub("‹", text))
