"""Cutting a text into passages short enough for a small model to read many."""

import re
from dataclasses import dataclass, field, replace

from moot.evidence.records import Excerpt
from moot.grounding.documents.lengths import LONGEST, divide, size_of
from moot.grounding.documents.packing import Stretch, pack
from moot.grounding.documents.trail import Setting, trail_of
from moot.text.sentences import Span
from moot.text.urls import find_urls

__all__ = ["LONGEST", "cut"]

_PIECE = re.compile(
    r"(?P<page>\f)"
    r"|(?P<fence>`{3,})[^\n\f`]*\n[^\f]{0,100000}?\n(?P=fence)(?![^\n\f])"
    r"|(?P<level>#{1,6}) +(?P<heading>[^\n\f]*)"
    r"|<!-- (?P<place>[^\n\f]*) -->(?![^\n\f])"
    r"|[^\n\f]+"
)
_WORD_CHARACTER = re.compile(r"\w")
_FIGURE = re.compile(r"[^\W\d].*\d")
# A shorter heading with no figure and nothing under it is an unfilled part of a template.
_SHORTEST_STATEMENT = 25


@dataclass
class _Section:
    headings: tuple[tuple[int, str], ...] = ()
    """The level and the words of each heading that it stands under, outermost first."""
    page: int | None = None
    place: str = ""
    lines: list[Span] = field(default_factory=list)
    bare_heading: Span | None = None
    """Its heading, if neither text nor a lower heading follows that."""


def cut(text: str, source: str, setting: Setting | None = None) -> list[Excerpt]:
    """The passages of a snapshot, in order. None crosses a heading, a page, a slide or a sheet.

    `TextBuilder` describes the text's form. `setting` is what the trail says besides headings.
    """
    sections, setting = _sections(text), setting or Setting()
    has_body = any(section.lines for section in sections)
    excerpts = []
    for section in sections:
        headings = [words for _, words in section.headings]
        stretches = pack(text, section.lines) or _statement(text, section, setting.title, has_body)
        for start, end, under in stretches:
            if _WORD_CHARACTER.search(passage := text[start:end]):
                excerpt = Excerpt(
                    source=source,
                    start=start,
                    text=passage,
                    heading=headings[-1] if headings else "",
                    page=section.page,
                    place=section.place,
                    trail=trail_of(setting, headings, under),
                    links=tuple(find_urls(passage)) if "://" in passage else (),
                )
                excerpts.append(excerpt)
    return excerpts


def _statement(text: str, section: _Section, title: str, has_body: bool) -> list[Stretch]:
    """A heading that says something by itself. On a page, any large print counts as a heading."""
    if (span := section.bare_heading) is None:
        return []
    words = text[slice(*span)]
    says_much = section.page or size_of(words) >= _SHORTEST_STATEMENT or _FIGURE.search(words)
    if has_body and (words == title or not says_much):
        return []
    return [Stretch(*part) for part in divide(text, span)]


def _sections(text: str) -> list[_Section]:
    sections = [_Section(page=1 if "\f" in text else None)]
    headed = sections[0]
    for piece in _PIECE.finditer(text):
        last = sections[-1]
        if piece["page"]:
            sections.append(_Section(last.headings, (last.page or 0) + 1))
        elif piece["place"]:
            # A scanned page goes on under the headings before it. A slide or a sheet does not.
            sections.append(_Section(last.headings if last.page else (), last.page, piece["place"]))
        elif piece["level"]:
            level, words = len(piece["level"]), piece["heading"].rstrip()
            parents = tuple(heading for heading in last.headings if heading[0] < level)
            if parents == last.headings and parents:
                headed.bare_heading = None
            span = (piece.start("heading"), piece.start("heading") + len(words))
            headings = (*parents, (level, words[:200]))
            headed = replace(last, headings=headings, lines=[], bare_heading=span)
            sections.append(headed)
        elif line := piece[0].rstrip():
            last.lines.append((piece.start(), piece.start() + len(line)))
            if last.headings:
                headed.bare_heading = None
    return sections
