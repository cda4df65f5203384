"""An HTML table as a grid of cells."""

from collections.abc import Callable

from lxml.html import HtmlElement

from moot.errors import MootError
from moot.grounding.documents.cells import Cell
from moot.grounding.documents.limits import GIVE_A_PART, MAX_CELLS

_ROWS = "./tr|./thead/tr|./tbody/tr|./tfoot/tr|./form/tr"
_LONGEST_CELL = 1500
_LONGEST_ITEM = 200
_WIDEST_SPAN = 1000


def grid_of(table: HtmlElement, read: Callable[[HtmlElement], Cell]) -> list[list[Cell]] | None:
    """The rows with their merged cells filled in, or None if the table only lays a page out."""
    rows: list[HtmlElement] = table.xpath(_ROWS)
    cells = [[cell for cell in row if cell.tag in ("td", "th")] for row in rows]
    if _lays_out(table, cells):
        return None
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    room = MAX_CELLS
    for top, elements in enumerate(cells):
        left = 0
        for element in elements:
            cell = read(element)
            cell.is_header, cell.is_bold = _is_header(element), _is_bold(element)
            cell.indent = _number(element, "data-indent", 0)
            cell.follows_gap = "data-gap" in element.attrib
            while left in grid[top]:
                left += 1
            columns = range(left, left + min(_number(element, "colspan") or 1, _WIDEST_SPAN))
            for below in grid[top : top + (_number(element, "rowspan") or len(rows))]:
                below.update(dict.fromkeys(columns, cell))
                if (room := room - len(columns)) < 0:
                    raise MootError(f"A table has more than {MAX_CELLS:,} cells; {GIVE_A_PART}")
    return [[row.get(n) or Cell("") for n in range(max(row, default=-1) + 1)] for row in grid]


def recast_as_list(table: HtmlElement) -> None:
    """A table of one column is a list, if its cells are entries and not the parts of a page."""
    rows: list[HtmlElement] = table.xpath(_ROWS)
    cells = [cell for row in rows for cell in row]
    if len(rows) < 2 or any(len(row) > 1 for row in rows) or table.xpath(".//table|.//h1|.//h2"):
        return
    if any(map(_is_header, cells)) or all(len(c.text_content()) < _LONGEST_ITEM for c in cells):
        table.tag = "ul"
        for cell in cells:
            cell.tag = "li" if cell.tag == "td" else cell.tag


def _lays_out(table: HtmlElement, cells: list[list[HtmlElement]]) -> bool:
    if table.get("role") in ("presentation", "none") or max(map(len, cells), default=0) < 2:
        return True
    # Only cells are read, so a table with text between them is read as ordinary blocks.
    inside = sum(len("".join(cell.text_content().split())) for row in cells for cell in row)
    inside += sum(len("".join(part.text_content().split())) for part in table.findall("caption"))
    if inside < len("".join(table.text_content().split())):
        return True
    if any(_is_header(cell) for row in cells for cell in row):
        return False
    nested = table.iterdescendants("table", "pre", "h1", "h2", "h3", "h4", "h5", "h6")
    return next(nested, None) is not None or any(
        len(cell.text_content()) > _LONGEST_CELL for row in cells for cell in row
    )


def _is_header(cell: HtmlElement) -> bool:
    return cell.tag == "th" or bool(cell.xpath("parent::tr/parent::thead"))


def _is_bold(cell: HtmlElement) -> bool:
    if cell.find(".//b") is None and cell.find(".//strong") is None:
        return False
    plain = cell.xpath(".//text()[not(ancestor::b or ancestor::strong)]")
    return not "".join(plain).strip(" :\n\t\xa0")


def _number(cell: HtmlElement, name: str, default: int = 1) -> int:
    value = cell.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else default
