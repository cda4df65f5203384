"""Telling a text's lists of sources from its prose, and what each numbered entry points to.

A number leads to a line that begins with `[1]`, to a numbered list or table under a heading such as
"References", or else to the last numbered list of links. Of several lists, the next one counts.
"""

import re
from collections.abc import Sequence
from itertools import groupby

from moot.auditing.citation_marks import MARK, Marked, Reference
from moot.evidence.blocks import Filled

_TITLE = re.compile(
    r"(?:\d+\.? )?(?:(?:key |selected )?(?:references|sources|citations)|bibliography|works cited"
    r"|(?:foot|end)notes|further reading|quellen(?:angaben|verzeichnis)?|literatur(?:verzeichnis)?"
    r"|références|bibliographie|referencias|fuentes|fonti|参考文献|参考资料) ?[:：]?",
    re.IGNORECASE,
)
# A wrapped sentence may leave its citation, and then its stop, at the start of a line.
_OPENING_MARK = re.compile(r" ?⟦(\d+)⟧(?![.,;])")
_OPENING_DIGITS = re.compile(r"(\d{1,3})[.)]? ")
_OPENING_LINK = re.compile(r"⟪\[(\d+)\]⟫.*⟧ *(?![a-z]+ )[^\W\d]")
_BELOW_EVERY_HEADING = 99


def is_title(line: str) -> bool:
    return _TITLE.fullmatch(line.strip()) is not None


class SourceLists:
    def __init__(self, marked: Marked, filled: Sequence[Filled]) -> None:
        self._marked, self._filled = marked, filled
        self.lines: dict[int, list[str]] = {}
        """By block: the lines that list sources."""
        self.prose: dict[int, str] = {}
        """By block: what stands above those lines."""
        self._entries: dict[str, dict[int, list[Reference]]] = {}
        """By number, and then by block."""
        self._latest: list[Reference] = []
        self._find_lists()
        if not self._entries:
            self._find_a_list_without_a_title()

    @property
    def numbers(self) -> frozenset[str]:
        return frozenset(self._entries)

    def entry(self, number: str, block: int) -> list[Reference] | None:
        """Each section may number its sources anew, so the next list counts."""
        if entries := self._entries.get(number):
            return entries[next((place for place in entries if place >= block), max(entries))]
        address = self._marked.definitions.get(number)
        return [Reference(address=address)] if address else None

    def _find_lists(self) -> None:
        # The open list's title has a level. After its items, a plain paragraph is prose again.
        level, depth, is_closed = 0, 0, False
        for index, (block, texts) in enumerate(self._filled):
            if block.kind == "heading":
                if is_title(block.text):
                    level = block.level
                elif block.level <= level:
                    level = 0
                depth, is_closed, self._latest = 0, False, []
                continue
            lines = [" ".join(texts)] if block.kind == "row" else "\n".join(texts).split("\n")
            is_item = bool(block.depth) or block.kind != "paragraph"
            has_left_the_item = block.marker and block.depth <= depth
            if level and (has_left_the_item or not self._goes_on(lines[0], is_item, is_closed)):
                level = 0
            start = 0 if level else self._start(index, lines)
            if start is None or not texts:
                continue
            if is_title(lines[start]):
                level, is_closed = level or _BELOW_EVERY_HEADING, len(lines) > start + 1
                depth = block.depth
            is_closed |= is_item
            self._take(index, lines, start, is_titled=bool(level))

    def _goes_on(self, line: str, is_item: bool, is_closed: bool) -> bool:
        if self._number(line, is_titled=True) or is_title(line):
            return True
        cites = any(not reference.address for reference in self._marked.references_in(line))
        return not cites and (is_item or not is_closed)

    def _start(self, index: int, lines: Sequence[str]) -> int | None:
        """The line at which a paragraph turns into a list of sources."""
        if self._filled[index].block.kind != "paragraph":
            return None
        if titles := [place for place, line in enumerate(lines) if is_title(line)]:
            return titles[0]
        numbers = [self._number(line, is_titled=False) for line in lines]
        following = "".join(
            text for each in self._filled[index + 1 : index + 2] for text in each.texts
        )
        next_number = self._number(following, is_titled=False)
        if numbers[0].isdigit() and next_number == str(int(numbers[0]) + 1):
            return 0
        # In a wrapped text, a citation may open a line of prose.
        firsts = [p for p, n in enumerate(numbers) if n and (not p or n == "1" != next_number)]
        if firsts and self._marked.addresses_in(" ".join(lines[firsts[-1] :])):
            return firsts[-1]
        return None

    def _take(self, index: int, lines: Sequence[str], start: int, is_titled: bool) -> None:
        self.prose[index] = "\n".join(lines[:start])
        listed = self.lines[index] = []
        block = self._filled[index].block
        item = block.marker[:-1] if block.marker[:-1].isdigit() and block.depth == 1 else ""
        is_in_entry = False
        for line in (entry for each in lines[start:] for entry in self._split(each)):
            if number := self._number(line, is_titled and not item) or ("" if listed else item):
                self._latest = self._entries.setdefault(number, {}).setdefault(index, [])
            self._latest += self._marked.addresses_in(line)
            listed.append(f"{listed.pop()} {line}" if is_in_entry and not number else line)
            is_in_entry |= bool(number)

    def _split(self, line: str) -> list[str]:
        """Entries that a converter has run together."""
        if not self._number(line, is_titled=False):
            return [line]
        marks = (m for m in MARK.finditer(line) if self._marked.references[int(m[1])].number)
        cuts = sorted({0, *(mark.start() for mark in marks)})
        return [line[a:b] for a, b in zip(cuts, [*cuts[1:], len(line)], strict=True)]

    def _number(self, line: str, is_titled: bool) -> str:
        if mark := _OPENING_MARK.match(line):
            return self._marked.references[int(mark[1])].number
        opening = _OPENING_LINK.match(line) or (is_titled and _OPENING_DIGITS.match(line))
        return opening[1] if opening else ""

    def _find_a_list_without_a_title(self) -> None:
        """The last numbered list of links, if the text cites numbers that lead nowhere else."""
        marked, filled = self._marked, self._filled
        if all(not r.number or r.number in marked.definitions for r in marked.references):
            return
        runs = groupby(range(len(filled)), lambda i: filled[i].block.marker[:-1].isdigit())
        for items in reversed([list(run) for is_numbered, run in runs if is_numbered]):
            cited = [marked.references_in(" ".join(filled[index].texts)) for index in items]
            only_links = all(reference.address for each in cited for reference in each)
            if only_links and sum(map(bool, cited)) > len(items) / 2:
                for index in items:
                    self._take(index, [" ".join(filled[index].texts)], 0, is_titled=True)
                return
