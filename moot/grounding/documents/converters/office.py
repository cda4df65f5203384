"""Word, PowerPoint, Excel, OpenDocument and RTF files, through anydoc."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any

import anydoc

from moot.errors import MootError
from moot.grounding.documents.converters.archive import DAMAGED
from moot.grounding.documents.converters.office_html import Html
from moot.grounding.documents.converters.office_markup import prepare
from moot.grounding.documents.converters.package import HIDDEN, NEW_SLIDE, PAGE_NUMBER, Prepared
from moot.grounding.documents.converters.process import (
    BOLD,
    STORED,
    TOO_MUCH,
    Converted,
    Part,
    Slot,
    serve,
)
from moot.grounding.documents.converters.stored_values import unformatted, unrounded
from moot.grounding.documents.converters.symbols import HAS_UNKNOWN, PRIVATE, UNKNOWN

_WORKBOOKS = ("xlsx", "ods")
_REASONS: dict[type[Exception], str] = {
    anydoc.EncryptedError: "It needs a password. Save a copy without one.",
    anydoc.UnsupportedError: "It is an archive, or in another format that moot does not read.",
    anydoc.ResourceLimitError: TOO_MUCH,
}
_NUMBERING = re.compile(rf"(?:\b\w+\.? +)?{PAGE_NUMBER}\d*(?: *(?:\w+|/) *{PAGE_NUMBER}\d*)?")


def convert(data: bytes, ocr: dict[str, Any]) -> Converted:
    try:
        file = prepare(data)
        document = anydoc.to_document(file.data)
    except anydoc.ConvertError as error:
        raise MootError(_REASONS.get(type(error), DAMAGED)) from error
    pictures = [file.pictures.get(asset.origin_part, asset.data) for asset in document.assets]
    # By the number of the part that they follow.
    shown: dict[int, list[bytes]] = {}
    if anydoc.format_from_bytes(file.data) in _WORKBOOKS:
        parts = list(_sheets(document.blocks, file))
    else:
        parts, html = [], Html(document.notes)
        for place, blocks in _slides(document.blocks):
            text = html.blocks(blocks)
            shown[len(parts)] = [pictures[number] for number in html.take_pictures()]
            parts.append(Part(place, text.translate(file.stand_ins).replace(PAGE_NUMBER, "")))
    if len(shown) < 2:
        shown = {len(parts) - 1: [*(file.pictures.values() if file.parts else pictures)]}
    converted = Converted(parts, date=file.date, unread=file.unread)
    if any(shown.values()):
        from moot.grounding.documents.converters.picture import add_pictures

        add_pictures(converted, shown, ocr)
    if margins := _margins(file.margins):
        parts.append(Part("header or footer", margins))
    for part in parts:
        part.html = PRIVATE.sub(UNKNOWN, part.html)
        converted.unread += [HAS_UNKNOWN] * (UNKNOWN in part.html)
    return converted


def _sheets(blocks: Sequence[anydoc.Block], file: Prepared) -> Iterator[Part]:
    grids, bare = _grids(blocks, file), unformatted(file.data)
    stored = _grids(anydoc.to_document(bare).blocks, file) if bare else {}
    for name in file.sheets or grids:
        key, hidden = " ".join(name.split()), HIDDEN * file.sheets.get(name, False)
        rows = grids.get(key, [])
        _add_stored(rows, stored.get(key, []))
        _set_bold(rows, file.column_names[name])
        boxes = "".join(f"<p>{escape(text)}</p>" for text in file.text_boxes[name] if text.strip())
        if rows or boxes:
            heading = f"<h1>{escape(name)}{' (hidden)' * bool(hidden)}</h1>"
            yield Part(name and f"{hidden}sheet {name}", heading + boxes, rows, name)


def _grids(blocks: Sequence[anydoc.Block], file: Prepared) -> dict[str, list[list[Slot]]]:
    """anydoc names the sheets only where there are several."""
    name, grids = next(iter(file.sheets), ""), {}
    for block in blocks:
        if block.kind == "heading":
            name = _plain(block.content)
        elif block.table:
            grids[" ".join(name.split())] = [list(map(_slot, row)) for row in block.table.grid]
    return grids


def _add_stored(rows: list[list[Slot]], stored: list[list[Slot]]) -> None:
    for row, values in zip(rows, stored, strict=False):
        for column, (shown, value) in enumerate(zip(row, values, strict=False)):
            if shown != value and isinstance(shown, str) and isinstance(value, str):
                row[column] = shown + STORED + unrounded(shown.lstrip(BOLD), value)


def _set_bold(rows: list[list[Slot]], tables: list[list[str]]) -> None:
    """Excel shows a declared table's column names in bold, but does not store them so."""
    for names in filter(None, tables):
        for row in (row for row in rows if names[0] in row):
            for start in range(len(row)):
                if row[start : start + len(names)] == names:
                    row[start : start + len(names)] = [BOLD + name for name in names]


def _slot(slot: anydoc.CellSlot) -> Slot:
    if (cell := slot.cell) is None:
        return [slot.origin_row or 0, slot.origin_col or 0]
    return " ".join(_plain(block.content) for block in cell.blocks)


def _plain(content: Sequence[anydoc.Inline] | None) -> str:
    return "".join(
        " " if inline.kind == "line_break" else inline.text or _plain(inline.content)
        for inline in content or ()
        if not (inline.style and inline.style.strike)
    )


def _slides(blocks: Sequence[anydoc.Block]) -> list[tuple[str, list[anydoc.Block]]]:
    """Each with its place. What is no presentation is one part."""
    slides: list[tuple[str, list[anydoc.Block]]] = [("", [])]
    for block in blocks:
        if (text := _plain(block.content)).startswith(NEW_SLIDE):
            slides.append((f"{HIDDEN * (text != NEW_SLIDE)}slide {len(slides)}", []))
        else:
            slides[-1][1].append(block)
    return slides


def _margins(lines: Sequence[str]) -> str:
    """Each line once, without the number of the page."""
    pieces = (_NUMBERING.sub("", line).split("\t") for line in lines)
    texts = (" | ".join(filter(None, (p.strip(" |-–·") for p in line))) for line in pieces)
    return "".join(f"<p>{escape(text)}</p>" for text in dict.fromkeys(texts) if text)


if __name__ == "__main__":
    serve(convert)
