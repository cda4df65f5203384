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
from moot.grounding.documents.converters.process import TOO_MUCH, Converted, Part, Slot, serve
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
    """anydoc names the sheets only where there are several."""
    name, grids = next(iter(file.sheets), ""), {}
    for block in blocks:
        if block.kind == "heading":
            name = _plain(block.content)
        elif block.table:
            grids[name] = [[_slot(slot) for slot in row] for row in block.table.grid]
    by_words = {" ".join(name.split()): rows for name, rows in grids.items()}
    for name in file.sheets or grids:
        rows, hidden = (
            by_words.get(" ".join(name.split()), []),
            HIDDEN * file.sheets.get(name, False),
        )
        boxes = "".join(f"<p>{escape(text)}</p>" for text in file.text_boxes[name] if text.strip())
        if rows or boxes:
            heading = f"<h1>{escape(name)}{' (hidden)' * bool(hidden)}</h1>"
            yield Part(name and f"{hidden}sheet {name}", heading + boxes, rows, name)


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
