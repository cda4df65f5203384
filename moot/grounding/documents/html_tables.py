"""An HTML table as a grid of cells."""

from collections.abc import Callable

from lxml.html import HtmlElement

from moot.errors import MootError
from moot.grounding.documents.limits import GIVE_A_PART, MAX_CELLS
from moot.grounding.documents.tables import Cell, could_name_columns, is_figure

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
            cell.is_header = _is_header(element)
            while left in grid[top]:
                left += 1
            columns = range(left, left + min(_span(element, "colspan") or 1, _WIDEST_SPAN))
            for below in grid[top : top + (_span(element, "rowspan") or len(rows))]:
                below.update(dict.fromkeys(columns, cell))
                if (room := room - len(columns)) < 0:
                    raise MootError(f"A table has more than {MAX_CELLS:,} cells; {GIVE_A_PART}")
    filled = [[row.get(n) or Cell("") for n in range(max(row, default=-1) + 1)] for row in grid]
    if not any(cell.is_header for row in filled for cell in row):
        _mark_header(filled, cells)
    return filled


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


def _mark_header(grid: list[list[Cell]], elements: list[list[HtmlElement]]) -> None:
    """Word and older pages rarely mark a header. Two columns are as often labels and values."""
    first = next((n for n, row in enumerate(grid) if len(set(row)) > 1), 0)
    row, below = grid[first], grid[first + 1 :]
    is_bold = all(
        cell.xpath(".//b|.//strong") or not cell.text_content().strip() for cell in elements[first]
    )
    heads_figures = all(is_figure(other[-1].text) for other in below if other and other[-1].text)
    if is_bold or (
        could_name_columns(row, below[0] if below else ()) and (len(row) > 2 or heads_figures)
    ):
        for cell in row:
            cell.is_header = True


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else 1
