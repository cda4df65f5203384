"""Word, PowerPoint, Excel, OpenDocument and RTF files, through anydoc."""

from collections.abc import Iterator, Sequence
from html import escape

import anydoc

from moot.errors import MootError
from moot.grounding.documents.converters.archive import DAMAGED
from moot.grounding.documents.converters.office_markup import NEW_SLIDE, prepare
from moot.grounding.documents.converters.process import TOO_MUCH, Converted, Part, Slot, serve

_WORKBOOKS = ("xlsx", "ods")
_REASONS: dict[type[Exception], str] = {
    anydoc.EncryptedError: "It needs a password. Save a copy without one.",
    anydoc.UnsupportedError: "It is an archive, or in another format that moot does not read.",
    anydoc.ResourceLimitError: TOO_MUCH,
}


def convert(data: bytes) -> Converted:
    prepared = prepare(data)
    try:
        document = anydoc.to_document(prepared.data)
    except anydoc.ConvertError as error:
        raise MootError(_REASONS.get(type(error), DAMAGED)) from error
    if anydoc.format_from_bytes(prepared.data) in _WORKBOOKS:
        parts = list(_sheets(document.blocks, prepared.first_sheet))
    else:
        parts = _slides(document.blocks, _Html(document.notes))
    return Converted(parts, date=prepared.date, unread=list(prepared.unread))


def _sheets(blocks: Sequence[anydoc.Block], name: str) -> Iterator[Part]:
    """anydoc names the sheets only where there are several."""
    for block in blocks:
        if block.kind == "heading":
            name = _plain(block.content)
        elif block.table:
            rows = [[_slot(slot) for slot in row] for row in block.table.grid]
            yield Part(name and f"sheet {name}", f"<h1>{escape(name)}</h1>", rows, name)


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


def _slides(blocks: Sequence[anydoc.Block], html: "_Html") -> list[Part]:
    """What is no presentation is one part."""
    slides: list[list[anydoc.Block]] = [[]]
    for block in blocks:
        if _plain(block.content) == NEW_SLIDE:
            slides.append([])
        else:
            slides[-1].append(block)
    return [Part(f"slide {n}" if n else "", html.blocks(slide)) for n, slide in enumerate(slides)]


class _Html:
    """anydoc's own Markdown has no merged cells, so its document model is written as HTML."""

    def __init__(self, notes: Sequence[anydoc.Note]) -> None:
        self._notes = {note.id: note for note in notes}
        self._cited: list[anydoc.Note] = []

    def blocks(self, blocks: Sequence[anydoc.Block] | None) -> str:
        return "".join(self._block(block) + self._footnotes() for block in blocks or ())

    def _footnotes(self) -> str:
        """They follow the paragraph that cites them, and so stay under its heading."""
        cited, self._cited = self._cited, []
        return "".join(f"<p>Footnote:</p>{self.blocks(note.blocks)}" for note in cited)

    def _block(self, block: anydoc.Block) -> str:
        if block.table:
            return self._table(block.table)
        if block.list:
            return self._list(block.list)
        if block.kind == "code_block":
            return f"<pre>{escape(block.text or '')}</pre>"
        if block.kind == "math":
            return f"<p>$${escape(block.text or '')}$$</p>"
        tag = f"h{block.level}" if block.kind == "heading" else "p"
        return f"<{tag}>{self._inlines(block.content)}</{tag}>{self.blocks(block.blocks)}"

    def _list(self, listing: anydoc.List) -> str:
        items = "".join(
            # A label such as "4.2(a)" is how a contract's clause is cited.
            f"<li>{self.blocks(item.blocks).replace('<p>', f'<p>{escape(label)} ', 1)}</li>"
            for item in listing.items
            for label in [item.marker_label or ""]
        )
        if listing.marker == "bullet" or any(item.marker_label for item in listing.items):
            return f"<ul>{items}</ul>"
        return f'<ol start="{listing.start}">{items}</ol>'

    def _table(self, table: anydoc.Table) -> str:
        rows = []
        for number, row in enumerate(table.grid):
            tag = "th" if number < table.header_rows else "td"
            cells = "".join(
                f'<{tag} rowspan="{cell.row_span}" colspan="{cell.col_span}">'
                f"{self.blocks(cell.blocks)}</{tag}>"
                for slot in row
                if (cell := slot.cell)
            )
            rows.append(f"<tr>{cells}</tr>")
        role = ' role="presentation"' if table.kind == "layout" else ""
        return f"<table{role}>{''.join(rows)}</table>"

    def _inlines(self, content: Sequence[anydoc.Inline] | None) -> str:
        return "".join(map(self._inline, content or ()))

    def _inline(self, inline: anydoc.Inline) -> str:
        text, style = escape(inline.text or ""), inline.style
        if note := self._notes.pop(inline.note_id or "", None):
            self._cited.append(note)
        if inline.target:
            address = "" if inline.target.kind == "anchor" else escape(inline.target.value)
            return f'<a href="{address}">{self._inlines(inline.content)}</a>'
        if style and (style.strike or style.bold):
            return f"<del>{text}</del>" if style.strike else f"<b>{text}</b>"
        box = "☒ " if inline.checked else "☐ "
        return {"line_break": "<br>", "math": f"${text}$", "checkbox": box}.get(inline.kind, text)


if __name__ == "__main__":
    serve(convert)
