"""Gathering the lines of one section into passages, keeping together what belongs together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from moot.grounding.documents.lengths import divide, fits, sentences_of, size_of
from moot.text.sentences import Span

_SHORTEST_TO_END_AT_A_PARAGRAPH = 300
_LONGEST_LABEL = 80
_DEEPEST_INDENT = 24
_OPENING = re.compile(r"([^\S\n]*)(- |\d{1,9}[.)] )?")
_COLONS = ":："


class Stretch(NamedTuple):
    start: int
    end: int
    under: tuple[str, ...] = ()
    """What introduces it but stands in an earlier passage: a lead-in, a term, an outer item."""


@dataclass
class _Line:
    """A line or a block of code, with the lines that it introduces."""

    start: int
    end: int
    depth: int
    children: list["_Line"] = field(default_factory=list)

    def whole(self) -> Span:
        return self.start, self.children[-1].whole()[1] if self.children else self.end


def pack(text: str, lines: Sequence[Span]) -> list[Stretch]:
    """Short lines are gathered and long ones divided. A block of code counts as one line."""
    passages: list[Stretch] = []
    for line in _outline(text, lines):
        for stretch in _stretches(text, line, ()):
            if passages and _belongs_with(text, passages[-1], stretch):
                passages[-1] = passages[-1]._replace(end=stretch.end)
            else:
                passages.append(stretch)
    return passages


def _outline(text: str, spans: Sequence[Span]) -> list[_Line]:
    """Indented lines go under the one before, and a block under the colon that announces it."""
    path = [_Line(0, 0, -1)]
    announced = False
    for start, end in spans:
        last, opening = path[-1], _OPENING.match(text, start)
        assert opening is not None
        new_block = last.depth < 0 or text.count("\n", last.end, start) > 1
        if new_block:
            announced = last.depth == 0 and text[last.end - 1] in _COLONS
            announced = announced and (text[end - 1] not in _COLONS or bool(opening[2]))
            del path[2 if announced else 1 :]
        depth = min(len(opening[1]), _DEEPEST_INDENT) // 2 * 2 + bool(opening[2]) + announced
        if text.startswith("```", start) and not new_block:
            depth = last.depth + (not text.startswith("```", last.start))
        elif depth == last.depth and not opening[2] and not new_block:
            depth += text[last.end - 1] in _COLONS and text[end - 1] not in _COLONS
        while path[-1].depth >= depth:
            path.pop()
        path[-1].children.append(line := _Line(opening.end(1), end, depth))
        path.append(line)
    return path[0].children


def _stretches(text: str, line: _Line, under: tuple[str, ...]) -> list[Stretch]:
    if fits(text, line.whole()):
        return [Stretch(*line.whole(), under)]
    own = [Stretch(*span, under) for span in divide(text, (line.start, line.end))]
    if not line.children:
        return own
    *before, lead_in = sentences_of(text, (own[-1].start, own[-1].end))
    announces = text[line.end - 1] in _COLONS
    label = text[slice(*lead_in)] if announces else text[line.start : line.end]
    inner = (*under, label) if announces or len(label) <= _LONGEST_LABEL else under
    below = [part for child in line.children for part in _stretches(text, child, inner)]
    # With all that follows if that fits, or else with the start of it.
    for count in (len(below), 1):
        end = below[count - 1].end
        if fits(text, (own[-1].start, end)):
            return [*own[:-1], own[-1]._replace(end=end), *below[count:]]
        if announces and before and fits(text, (lead_in[0], end)):
            rest = own[-1]._replace(end=before[-1][1])
            return [*own[:-1], rest, Stretch(lead_in[0], end, under), *below[count:]]
    return own + below


def _belongs_with(text: str, passage: Stretch, following: Stretch) -> bool:
    # What introduces the end of one list is not true of the text after it.
    if following.under[: len(passage.under)] != passage.under:
        return False
    if not fits(text, (passage.start, following.end)):
        return False
    new_block = text.count("\n", passage.end, following.start) > 1
    shorter = min(size_of(text, (part.start, part.end)) for part in (passage, following))
    return not new_block or shorter < _SHORTEST_TO_END_AT_A_PARAGRAPH
