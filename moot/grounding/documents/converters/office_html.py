"""anydoc's document model as HTML. Its own Markdown has no merged cells."""

from collections.abc import Sequence
from html import escape

import anydoc

from moot.grounding.documents.notation import as_numeral

_FIRST_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


class Html:
    def __init__(self, notes: Sequence[anydoc.Note]) -> None:
        self._notes = {note.id: note for note in notes}
        self._cited: list[anydoc.Note] = []
        self._pictures: list[int] = []

    def blocks(self, blocks: Sequence[anydoc.Block] | None) -> str:
        return "".join(self._block(block) + self._footnotes() for block in blocks or ())

    def take_pictures(self) -> list[int]:
        """The assets that were met since the last call."""
        pictures, self._pictures = self._pictures, []
        return pictures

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
        """A label such as "4.2(a)" is how a contract's clause is cited."""
        first, items, is_labelled = _FIRST_NUMERALS.get(listing.marker), [], False
        for number, item in enumerate(listing.items, listing.start):
            html = self.blocks(item.blocks)
            if label := item.marker_label or (first and f"{as_numeral(number, first)})"):
                html, is_labelled = html.replace(">", f">{escape(label)} ", 1), True
            items.append(f"<li>{html}</li>")
        if listing.marker == "bullet" or is_labelled:
            return f"<ul>{''.join(items)}</ul>"
        return f'<ol start="{listing.start}">{"".join(items)}</ol>'

    def _table(self, table: anydoc.Table) -> str:
        rows = []
        # anydoc takes any first row for a header, even a label with its value.
        for row in table.grid:
            cells = "".join(
                f'<td rowspan="{cell.row_span}" colspan="{cell.col_span}">'
                f"{self.blocks(cell.blocks)}</td>"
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
        if inline.source and inline.source.asset_id is not None:
            self._pictures.append(inline.source.asset_id)
        if inline.target:
            address = "" if inline.target.kind == "anchor" else escape(inline.target.value)
            return f'<a href="{address}">{self._inlines(inline.content)}</a>'
        if style and (style.strike or style.bold):
            return f"<del>{text}</del>" if style.strike else f"<b>{text}</b>"
        box = "☒ " if inline.checked else "☐ "
        return {"line_break": "<br>", "math": f"${text}$", "checkbox": box}.get(inline.kind, text)
