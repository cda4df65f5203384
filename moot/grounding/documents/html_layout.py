"""Laying an HTML element out as the text of a snapshot.

Every format that has structure comes through here, since its converter gives HTML.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from lxml import etree
from lxml.html import HtmlElement

from moot.grounding.documents.builder import TextBuilder, tidy
from moot.grounding.documents.cells import Cell, Link
from moot.grounding.documents.html_tables import grid_of, recast_as_list
from moot.grounding.documents.tables import write_table, write_unmarked
from moot.grounding.documents.tasks import with_task_state

Resolver = Callable[[str], str | None]
"""From a link's `href` to its target, or to None if it leads nowhere that moot can read."""

PICTURES_UNREAD = "The pictures that are set into it are not read."

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_GROUPS = {"ul", "ol", "dl", "menu"}
_BLOCKS = {
    *_HEADINGS,
    *_GROUPS,
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "hr"),
    *("li", "dt", "dd", "table", "tr", "td", "th", "caption", "figure", "figcaption", "pre"),
    *("form", "details", "summary", "address", "center", "fieldset", "legend"),
}
_ADMONITIONS = {"note", "tip", "warning", "caution", "important", "admonition"}
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]{1,20})")
_DEEPEST_INDENT = 24
_LARGEST_ICON = 10_000


def lay_out(root: HtmlElement, builder: TextBuilder, resolve: Resolver) -> None:
    layout = _Layout(builder, resolve)
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            if layout.open(element):
                walk.skip_subtree()
        else:
            layout.close(element)
            if element is not root:
                layout.write(element.tail)
    layout.end_line()
    builder.end_block()
    builder.is_quoting = False


@dataclass
class _Group:
    """An open list."""

    number: int | None
    """That of its next item, if they are numbered."""
    heading: tuple[int, str]
    """What it stands under."""


class _Layout:
    def __init__(self, builder: TextBuilder, resolve: Resolver) -> None:
        self._builder, self._resolve = builder, resolve
        self._pending: list[str] = []
        self._links: list[Link] = []
        self._groups: list[_Group] = []
        self._quote: HtmlElement | None = None
        self._open_items = 0
        self._marker = ""
        self._heading = self._written_heading = (0, "")

    def open(self, element: HtmlElement) -> bool:
        """Start an element. True if its whole content has been dealt with."""
        if element.tag == "table":
            recast_as_list(element)
        tag = element.tag
        if tag in _BLOCKS:
            self._end_block()
        if "data-quoted" in element.attrib and not self._builder.is_quoting:
            self.end_line()
            self._builder.is_quoting = True
            self._quote = None if element.get("data-quoted") else element
        if (
            tag == "img"
            and element.get("src", "").startswith("data:")
            and len(element.get("src", "")) > _LARGEST_ICON
        ):
            self._builder.unread.append(PICTURES_UNREAD)
        if tag in _HEADINGS and not _holds_blocks(element):
            self._open_heading(element)
            return True
        if tag == "pre":
            self._code(element)
            return True
        if tag == "table" and self._table(element):
            return True
        if tag in _GROUPS:
            start = _number(element.get("start"), 1) if tag == "ol" else None
            self._groups.append(_Group(start, self._heading))
        elif tag in ("li", "dd"):
            self._open_item(element)
        elif tag == "dt":
            self._open_term(element)
        elif tag == "br":
            self.end_line()
        elif tag == "a":
            self._links += self._links_of(element)
        self.write(element.text)
        return False

    def close(self, element: HtmlElement) -> None:
        if element.tag in _BLOCKS:
            self.end_line()
            if element.tag in ("li", "dd"):
                self._open_items -= 1
                self._marker = ""
            elif element.tag in _GROUPS:
                heading = self._groups.pop().heading
                self._heading = heading if element.tag == "dl" else self._heading
            self._end_block()
        if element is self._quote:
            self.end_line()
            self._builder.is_quoting = False

    def write(self, text: str | None) -> None:
        if text:
            self._pending.append(text)

    def end_line(self) -> None:
        line = with_task_state(tidy("".join(self._pending)))
        self._pending.clear()
        if line:
            self._write_heading()
            indent = self._indent() - (2 if self._marker else 0)
            self._builder.line(self._marker + line, indent, self._links)
            self._marker, self._links = "", []

    def _end_block(self) -> None:
        self.end_line()
        if not self._groups:
            self._builder.end_block()

    def _indent(self) -> int:
        return min(2 * self._open_items, _DEEPEST_INDENT)

    def _open_item(self, element: HtmlElement) -> None:
        self._open_items += 1
        if element.tag == "li":
            self._marker = "- "
            if self._groups and (number := self._groups[-1].number) is not None:
                number = _number(element.get("value"), number)
                # With a full stop, the number would count as a sentence.
                self._marker, self._groups[-1].number = f"{number}) ", number + 1

    def _open_term(self, term: HtmlElement) -> None:
        """A term with an anchor is a manual's entry, whose later paragraphs no longer name it."""
        before = term.getprevious()
        if term.get("id") and self._groups and (before is None or before.tag != "dt"):
            name = self._cell(term).text.partition("(")[0].strip("¶# ")
            self._heading = (self._groups[-1].heading[0] + 1, name)

    def _open_heading(self, element: HtmlElement) -> None:
        cell, parent = self._cell(element), element.getparent()
        self._links += cell.links
        if not (words := with_task_state(cell.text.strip("¶ ").removesuffix(" #"))):
            return
        # The title of a boxed remark does not head the text that follows the box.
        classes = set() if parent is None else set(parent.get("class", "").split())
        if classes & _ADMONITIONS and len(words.split()) == 1:
            self.write(f"{words.rstrip(':')}:")
        else:
            self._heading, self._written_heading = (int(str(element.tag)[1]), words), (0, "")
            self._write_heading()

    def _write_heading(self) -> None:
        if self._heading != self._written_heading:
            self._builder.heading(*self._heading)
            self._written_heading = self._heading

    def _code(self, element: HtmlElement) -> None:
        for child in element.iter("br", "div"):
            child.tail = "\n" + (child.tail or "")
        language = _LANGUAGE.search(" ".join(element.xpath("@class|code/@class")))
        self._write_heading()
        self._builder.code(element.text_content(), language[1] if language else "")

    def _table(self, table: HtmlElement) -> bool:
        if (grid := grid_of(table, self._cell)) is None:
            return False
        self._write_heading()
        for caption in table.findall("caption"):
            if words := self._cell(caption).text.rstrip(".:"):
                self.write(f"{words}:")
                self._end_block()
        self._builder.table_goes_on = "data-goes-on" in table.attrib
        is_marked = any(cell.is_header for row in grid for cell in row)
        (write_table if is_marked else write_unmarked)(self._builder, grid, self._indent())
        self._builder.table_goes_on = False
        return True

    def _cell(self, root: HtmlElement) -> Cell:
        parts, links = [], []
        for event, element in etree.iterwalk(root, events=("start", "end")):
            if element.tag in _BLOCKS or element.tag == "br":
                is_next_item = element.tag == "li" and element.getprevious() is not None
                parts.append("; " if is_next_item and event == "start" else " ")
            if event == "start":
                parts.append(element.text or "")
                links += self._links_of(element) if element.tag == "a" else []
            elif element is not root:
                parts.append(element.tail or "")
        # A tick or a cross is often a picture.
        text = tidy("".join(parts)).replace(" ; ", "; ") or " ".join(root.xpath(".//img/@alt"))
        return Cell(tidy(text), links=links)

    def _links_of(self, anchor: HtmlElement) -> list[Link]:
        target = anchor.get("data-note") or self._resolve(anchor.get("href", ""))
        return [Link(tidy(anchor.text_content()), target)] if target else []


def _holds_blocks(element: HtmlElement) -> bool:
    """Whether a heading that was never closed has swallowed what follows it."""
    return next(element.iterdescendants("p", "pre", "table", *_GROUPS), None) is not None


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 9 else default
