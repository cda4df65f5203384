"""Writing the text of a snapshot, which has one form whatever the format was."""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from moot.grounding.documents.cells import Link
from moot.grounding.documents.lengths import LONGEST, size_of
from moot.grounding.documents.limits import GIVE_A_PART, MAX_CHARACTERS
from moot.records import Record

_INVISIBLE = re.compile("[\u200b\u00ad\ufeff\x00-\x08\x0e-\x1b\x7f]")
_LOOKS_LIKE_STRUCTURE = re.compile(r"#{1,6} |```|<!-- ")
_FENCE = re.compile(r"^`{3,}", re.MULTILINE)


class Table(Record):
    """Every row has a cell for each column. A merged cell stands in each place that it covers."""

    name: str = ""
    """That of its sheet, if it is on one."""
    columns: tuple[str, ...]
    """Empty where the file names none. Two may have the same name."""
    rows: tuple[tuple[str, ...], ...]
    """Cells as the file spells them, but never rounded."""
    by_ocr: bool = False


def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


class TextBuilder:
    """Markdown without inline markup.

    A paragraph, a list item and a table row are one line each, and a blank line ends a block.
    Code stands in fences. A form feed ends a page, and a comment such as `<!-- slide 3 -->`
    names the place of what follows.
    """

    def __init__(self) -> None:
        self.anchors: list[tuple[int, str]] = []
        """The offset and the target of each link."""
        self.tables: list[Table] = []
        self.unread: list[str] = []
        self.sheet = ""
        """The name of the tables that are written next."""
        self.by_ocr = False
        """Whether they come from a picture."""
        self.table_goes_on = False
        """Whether the next table is more of the last one, on a new page."""
        self.is_quoting = False
        """Whether the next lines of a mail are from an earlier one."""
        self._was_quoting = False
        self.is_full = False
        self._parts: list[str] = []
        self._length = 0
        self._gap = ""

    def text(self) -> str:
        return "".join(self._parts)

    @property
    def has_content(self) -> bool:
        """Whether there is more than the ends of pages and the names of places."""
        return any(part.strip() and not part.startswith("<!-- ") for part in self._parts)

    def line(self, text: str, indent: int = 0, links: Iterable[Link] = ()) -> None:
        if self.is_full or not (text := tidy(text)):
            return
        # A remark about a shell script must not pass for a heading.
        indent = indent or bool(_LOOKS_LIKE_STRUCTURE.match(text))
        if self.is_quoting != self._was_quoting:
            self._was_quoting = self.is_quoting
            self.place("quoted from an earlier message" if self.is_quoting else "reply")
        self._write(" " * indent + "> " * self.is_quoting + text)
        position = 0
        for label, target in links:
            position = max(position, text.find(label, position))
            self.anchors.append((self._length - len(text) + position, target))

    def paragraph(self, text: str) -> None:
        self.end_block()
        self.line(text)
        self.end_block()

    def heading(self, level: int, text: str) -> None:
        if self.is_quoting:
            self.paragraph(text)
        elif text := tidy(text):
            self._alone(f"{'#' * min(level, 6)} {text}")

    def place(self, name: str) -> None:
        self._alone(f"<!-- {tidy(name)} -->")

    def code(self, source: str, language: str = "") -> None:
        """Long code goes into several fences, so that every passage of it shows what it is."""
        source = textwrap.dedent(_INVISIBLE.sub("", source).replace("\xa0", " "))
        lines = [line.rstrip() for line in source.splitlines()]
        fence = "`" * (max(map(len, _FENCE.findall("\n".join(lines))), default=2) + 1)
        for part in _parts_of_code(lines, LONGEST - 2 * len(fence) - len(language) - 2):
            if code := "\n".join(part).strip("\n"):
                self._write(f"{fence}{language}\n{code}\n{fence}")

    def add_table(self, table: Table) -> None:
        last = self.tables[-1] if self.tables and self.table_goes_on else None
        if last is None:
            self.tables.append(table.but(by_ocr=self.by_ocr))
            return
        # One page's part may have groups of rows, in a further column, and another none.
        columns = max(last.columns, table.columns, key=len)
        rows = tuple(row + ("",) * (len(columns) - len(row)) for row in last.rows + table.rows)
        self.tables[-1] = last.but(columns=columns, rows=rows, by_ocr=last.by_ocr or self.by_ocr)

    def include(self, text: str) -> None:
        """A text that has this form already."""
        self._alone(text)

    def end_block(self) -> None:
        if self._gap:
            self._gap = "\n\n"

    def end_page(self) -> None:
        self._gap = ""
        self._write("\f")
        self._gap = ""

    def _alone(self, line: str) -> None:
        self.end_block()
        self._write(line)
        self.end_block()

    def _write(self, text: str) -> None:
        if self.is_full:
            return
        self._parts += (self._gap, text)
        self._length += len(self._gap) + len(text)
        self._gap = "\n"
        if self._length > MAX_CHARACTERS:
            self.is_full = True
            self.unread.append(f"Its text is cut at {MAX_CHARACTERS:,} characters; {GIVE_A_PART}")


def _parts_of_code(lines: Sequence[str], limit: int) -> Iterator[Sequence[str]]:
    """Each part ends at an empty line, if its second half has one."""
    start = 0
    while start < len(lines):
        end, size, pause = start, -1, None
        while end < len(lines) and (size := size + size_of(lines[end]) + 1) <= limit:
            end += 1
            if not lines[end - 1] and size > limit / 2:
                pause = end
        end = end if end == len(lines) else pause or max(end, start + 1)
        yield lines[start:end]
        start = end
