"""An `xls` file, written again with what the looks of its cells say. anydoc reads none of them."""

from collections.abc import Iterator
from io import StringIO
from itertools import groupby, pairwise
from struct import unpack_from

import xlrd

from moot.grounding.documents.converters.package import Prepared
from moot.grounding.documents.converters.plain_workbook import Sheet, Value, workbook_of
from moot.grounding.documents.converters.process import BOLD, INDENT
from moot.grounding.documents.converters.sheet_markup import HAS_HIDDEN_CELLS
from moot.grounding.documents.converters.symbols import in_font
from moot.grounding.documents.notation import as_exponent

_SHEET, _TEXT_BOX, _CONTINUED = 0x85, 0x1B6, 0x3C


def rewrite(file: Prepared, stream: bytes) -> None:
    try:
        book = xlrd.open_workbook(
            file_contents=stream, formatting_info=True, ragged_rows=True, logfile=StringIO()
        )
    except xlrd.XLRDError as error:
        raise ValueError from error
    sheets = []
    for sheet in book.sheets():
        file.sheets[sheet.name] = bool(sheet.visibility)
        lines = (*sheet.rowinfo_map.values(), *sheet.colinfo_map.values())
        if any(line.hidden and not line.outline_level for line in lines):
            file.unread.append(HAS_HIDDEN_CELLS.format(sheet.name))
        rows = [
            [_value(book, sheet, r, c) for c in range(sheet.row_len(r))] for r in range(sheet.nrows)
        ]
        merged = [
            f"{xlrd.cellname(a, c)}:{xlrd.cellname(b - 1, d - 1)}"
            for a, b, c, d in sheet.merged_cells
        ]
        sheets.append(Sheet(sheet.name, rows, merged))
    comments = {note.text for sheet in book.sheets() for note in sheet.cell_note_map.values()}
    for name, text in _text_boxes(stream):
        file.text_boxes[name] += [] if text in comments else text.splitlines()
    if b"\x89PNG" in stream or b"\xff\xd8\xff\xe0" in stream:
        file.unread.append("In this old format, pictures are not read. Save it as xlsx.")
    file.data = workbook_of(sheets, bool(book.datemode))


def _value(book: xlrd.Book, sheet: xlrd.sheet.Sheet, row: int, column: int) -> Value:
    cell = sheet.cell(row, column)
    style = book.xf_list[cell.xf_index]
    font = book.font_list[style.font_index]
    if cell.ctype == xlrd.XL_CELL_TEXT:
        runs = [
            (0, style.font_index),
            *sheet.rich_text_runlist_map.get((row, column), ()),
            (None, 0),
        ]
        parts = [
            (book.font_list[n], cell.value[start:end]) for (start, n), (end, _) in pairwise(runs)
        ]
        shown = (
            (f.escapement == 1, in_font(part, f.name)) for f, part in parts if not f.struck_out
        )
        texts = (
            (is_raised, "".join(part for _, part in run))
            for is_raised, run in groupby(shown, lambda pair: pair[0])
        )
        text = "".join(as_exponent(part) if is_raised else part for is_raised, part in texts)
        return text and BOLD * (font.weight >= 700) + INDENT * style.alignment.indent_level + text
    if font.struck_out or cell.ctype in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
        return ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    code = book.format_map[style.format_key].format_str
    return cell.value, code or ("yyyy-mm-dd" if cell.ctype == xlrd.XL_CELL_DATE else "General")


def _text_boxes(stream: bytes) -> Iterator[tuple[str, str]]:
    """Each with the name of its sheet. xlrd keeps only those that are comments."""
    starts: dict[int, str] = {}
    place, name, text, length = 0, "", "", 0
    while place + 4 <= len(stream):
        kind, size = unpack_from("<2H", stream, place)
        name, record = starts.get(place, name), stream[place + 4 : place + 4 + size]
        if kind == _SHEET:
            starts[unpack_from("<I", record)[0]] = _string(record[7:])
        elif kind == _TEXT_BOX:
            text, length = "", unpack_from("<H", record, 10)[0]
        elif (
            kind == _CONTINUED
            and len(text) < length
            and len(text := text + _string(record)) >= length
        ):
            yield name, text
        place += 4 + size


def _string(data: bytes) -> str:
    return data[1:].decode("utf-16-le" if data[0] & 1 else "latin-1", "replace")
