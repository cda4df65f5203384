"""Laying an HTML element out as lines of text."""

import re
import textwrap

from lxml import etree
from lxml.html import HtmlElement

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_LISTS = {"ul", "ol", "table"}
_BLOCKS = {
    *_HEADINGS,
    *_LISTS,
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "hr"),
    *("li", "dl", "dt", "dd", "tr", "td", "th", "caption", "figure", "figcaption", "pre", "form"),
    *("details", "summary", "address", "center", "fieldset", "legend"),
}
_LONGEST_CELL = 1500
_INVISIBLE = re.compile("[\u200b\u00ad\ufeff]")


def lines_of(root: HtmlElement) -> str:
    """A line for each paragraph, item and row, and a blank line between blocks."""
    layout = _Layout()
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            if layout.open(element):
                walk.skip_subtree()
        else:
            layout.close(element)
            if element is not root:
                layout.write(element.tail)
    return layout.finish()


class _Layout:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._pending: list[str] = []
        self._open_lists = 0
        self._after_term = False
        self._headings = [""]
        """What each open definition list stands under, and last what the next line does."""
        self._last_heading = ""

    def open(self, element: HtmlElement) -> bool:
        """Start an element. True if its whole content has been dealt with."""
        tag = element.tag
        if tag in _BLOCKS:
            # A term stays in one block with its definition, and so in one passage.
            self._break(blank=not self._open_lists and not self._after_term)
        if tag in _LISTS:
            self._open_lists += 1
        if tag in _HEADINGS and not _holds_blocks(element):
            if heading := _one_line(element).strip("¶# "):
                self._headings[-1] = heading
                self._write_heading()
            return True
        if tag == "dl":
            self._headings.append(self._headings[-1])
        # A term with an anchor is a manual's entry, whose later paragraphs no longer name it.
        if tag == "dt" and element.get("id") and not self._after_term:
            self._headings[-1] = _one_line(element).partition("(")[0].strip()
        if tag == "pre":
            self._code(element)
            return True
        if tag == "tr" and (row := _row(element)) is not None:
            self.write(row)
            return True
        if tag == "br":
            self._break(blank=False)
        self.write(_opening(element))
        return False

    def close(self, element: HtmlElement) -> None:
        if element.tag in _LISTS:
            self._open_lists -= 1
        if element.tag in _BLOCKS:
            self._break(blank=False)
        if element.tag == "dl":
            self._headings.pop()
        if element.tag == "dt":
            self._after_term = True
        elif element.tag in _BLOCKS and not self._open_lists:
            self._blank()

    def write(self, text: str | None) -> None:
        if text:
            self._pending.append(text)

    def finish(self) -> str:
        self._break(blank=False)
        return "\n".join(self._lines).strip("\n")

    def _break(self, blank: bool) -> None:
        if line := " ".join(_INVISIBLE.sub("", "".join(self._pending)).split()):
            self._add(line)
        self._pending.clear()
        if blank:
            self._blank()

    def _blank(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def _write_heading(self) -> None:
        if self._headings[-1] not in ("", self._last_heading):
            self._last_heading = self._headings[-1]
            self._blank()
            self._lines += [f"# {self._last_heading}", ""]

    def _add(self, line: str) -> None:
        self._write_heading()
        # A comment in a shell script must not pass for a heading.
        self._lines.append(f" {line}" if line.startswith("# ") else line)
        self._after_term = False

    def _code(self, element: HtmlElement) -> None:
        for child in element.iter("br", "div"):
            child.tail = "\n" + (child.tail or "")
        for line in textwrap.dedent(element.text_content()).splitlines():
            if line.strip():
                self._add(line.rstrip())


def _opening(element: HtmlElement) -> str:
    """The text before an element's first child. Without a mark, 2 to the 31 would read 231."""
    text = element.text or ""
    is_exponent = element.tag == "sup" and re.fullmatch(r"[-−+]?\d+|[a-zA-Z]", text)
    return f"^{text}" if is_exponent else text


def _holds_blocks(element: HtmlElement) -> bool:
    """Whether a heading that was never closed has swallowed what follows it."""
    return next(element.iterdescendants("p", "pre", *_LISTS), None) is not None


def _row(row: HtmlElement) -> str | None:
    """The cells on one line, or None if the table only lays the page out."""
    if next(row.iterdescendants("table", "pre", *_HEADINGS), None) is not None:
        return None
    cells = [_one_line(cell) for cell in row]
    if any(len(cell) > _LONGEST_CELL for cell in cells):
        return None
    return " | ".join(cells) if any(cells) else ""


def _one_line(root: HtmlElement) -> str:
    parts = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in _BLOCKS or element.tag == "br":
            parts.append(" ")
        if event == "start":
            parts.append(_opening(element))
        elif element is not root:
            parts.append(element.tail or "")
    return " ".join(_INVISIBLE.sub("", "".join(parts)).split())
