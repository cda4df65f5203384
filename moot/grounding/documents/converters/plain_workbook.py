"""Writing cells as a bare `xlsx` file, so that anydoc shows their numbers as Excel would."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

import anydoc

from moot.grounding.documents.converters.package import zipped

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINKS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_CONTROLS = dict.fromkeys(range(32), " ")

Value = str | tuple[float, str]
"""A text, or a number with its format."""


class Sheet(NamedTuple):
    name: str
    rows: Iterable[Sequence[Value]]
    merged: Sequence[str] = ()
    """Ranges, such as `A1:B2`."""


def formatted(numbers: Sequence[tuple[float, str]], since_1904: bool) -> list[str]:
    book = workbook_of([Sheet("S", [[number, "."] for number in numbers])], since_1904)
    rows = [row for b in anydoc.to_document(book, "xlsx").blocks if b.table for row in b.table.grid]
    cells = [row[0].cell.blocks if row[0].cell else [] for row in rows]
    return ["".join(part.text or "" for b in cell for part in b.content or ()) for cell in cells]


def workbook_of(sheets: Sequence[Sheet], since_1904: bool) -> bytes:
    formats: dict[str, int] = {}

    def cell(value: Value) -> str:
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t xml:space="preserve">{_xml(value)}</t></is></c>'
        return f'<c s="{formats.setdefault(value[1], len(formats))}"><v>{value[0]}</v></c>'

    parts = {}
    for number, sheet in enumerate(sheets):
        rows = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in sheet.rows)
        merged = "".join(f'<mergeCell ref="{cells}"/>' for cells in sheet.merged)
        parts[f"xl/{number}.xml"] = _part("worksheet", sheetData=rows, mergeCells=merged)
    codes = (f'<numFmt numFmtId="{200 + n}" formatCode="{_xml(c)}"/>' for c, n in formats.items())
    styles = (f'<xf numFmtId="{200 + number}"/>' for number in formats.values())
    names = (f'<sheet name="{_xml(s.name)}" r:id="{n}"/>' for n, s in enumerate(sheets))
    settings = f'<workbookPr date1904="{since_1904:d}"/>'
    members = {str(number): "worksheet" for number in range(len(sheets))} | {"styles": "styles"}
    parts |= {
        "xl/styles.xml": _part("styleSheet", numFmts="".join(codes), cellXfs="".join(styles)),
        "xl/workbook.xml": _part("workbook", settings, sheets="".join(names)),
        "xl/_rels/workbook.xml.rels": _links(members),
        "_rels/.rels": _links({"xl/workbook": "officeDocument"}),
    }
    return zipped({name: part.encode(errors="replace") for name, part in parts.items()})


def _part(root: str, opening: str = "", **children: str) -> str:
    content = "".join(f"<{tag}>{inner}</{tag}>" for tag, inner in children.items())
    return f'<{root} {_MAIN} xmlns:r="{_LINKS}">{opening}{content}</{root}>'


def _links(kinds: dict[str, str]) -> str:
    links = "".join(
        f'<Relationship Id="{name}" Type="{_LINKS}/{kind}" Target="{name}.xml"/>'
        for name, kind in kinds.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def _xml(text: str) -> str:
    return escape(text.translate(_CONTROLS))
