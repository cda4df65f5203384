"""The blocks that liteparse finds on pages, as HTML."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby, pairwise

from liteparse.types import LayoutBlock, ParsedPage, TextItem
from markdown_it import MarkdownIt

from moot.grounding.documents.tables import Cell, could_name_columns

Page = list[LayoutBlock]

_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable("entity")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_TEX = re.compile(r"(\$[^$\s][^$]*[\\^_][^$]*\$)")


def blocks_of(page: ParsedPage) -> Page:
    blocks: Page = []
    for block in page.blocks or ():
        if block.kind == "paragraph":
            _keep_short_lines_apart(block, page.text_items)
        if blocks and _goes_on(blocks[-1], block):
            blocks[-1].text = f"{blocks[-1].text} {block.text}"
        else:
            blocks.append(block)
    return blocks


def _goes_on(block: LayoutBlock, following: LayoutBlock) -> bool:
    """liteparse ends a block where the font changes, even inside a sentence."""
    if not (block.text and following.text) or block.kind not in ("paragraph", "list_item"):
        return False
    is_cut_off = len(block.text) > 40 and block.text.rstrip("*")[-1:] not in ".!?:。"
    return is_cut_off and following.kind == "paragraph" and following.text[0].islower()


def _keep_short_lines_apart(block: LayoutBlock, items: Sequence[TextItem]) -> None:
    """liteparse joins a title or the lines of an address to what follows, as if they wrapped."""
    if not (box := block.bbox) or not block.text:
        return
    inside = [
        item
        for item in items
        if 0 <= item.x + item.width / 2 - box.x <= box.width
        and 0 <= item.y + item.height / 2 - box.y <= box.height
    ]
    for item, following in pairwise(inside):
        is_short = item.x + item.width - box.x < box.width * 0.6
        end, start = item.text.strip()[-30:], following.text.strip()[:30]
        if is_short and following.y > item.y + item.height / 2 and not start[:1].islower():
            block.text = block.text.replace(f"{end} {start}", f"{end}  \n{start}", 1)


def html_of(pages: Sequence[Page]) -> Iterator[str]:
    header: list[str] = []
    for page in _without_running_lines([[b for b in page if _has_text(b)] for page in pages]):
        parts = []
        for is_list, blocks in groupby(page, lambda block: block.kind == "list_item"):
            if is_list:
                parts.append(f"<ul>{''.join(map(_item, blocks))}</ul>")
                header = []
                continue
            for block in blocks:
                html, header = _table(block, header) if block.rows else (_text(block), [])
                parts.append(html)
        text = "".join(parts).replace("&quot;", '"')
        yield _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


def _has_text(block: LayoutBlock) -> bool:
    return bool(block.text or block.rows or any(block.lines or ()))


def _item(block: LayoutBlock) -> str:
    marker = block.marker or ""
    # A number or a box says something. A bullet does not.
    label = f"{escape(marker)} " if block.ordered or marker in ("☐", "☑", "☒") else ""
    return f"<li>{label}{_inline(block.text or '')}</li>"


def _text(block: LayoutBlock) -> str:
    if block.lines:
        lines = escape("\n".join(block.lines), quote=False)
        return f"<pre>{lines}</pre>"
    tag = f"h{min(block.level or 1, 6)}" if block.kind == "heading" else "p"
    return f"<{tag}>{_inline(block.text or '')}</{tag}>"


def _table(block: LayoutBlock, header: list[str]) -> tuple[str, list[str]]:
    """The table and its column names. One that goes on from the page before keeps its names."""
    rows = [[cell.text for cell in row] for row in (block.header, *(block.rows or ())) if row]
    first, second = ([Cell(text) for text in row] for row in [*rows, []][:2])
    is_named = could_name_columns(first, second)
    if len(header) == len(rows[0]) and not (block.header and is_named):
        rows = rows[rows[0] == header :]
    else:
        header = rows.pop(0) if is_named and (block.header or len(first) > 2) else []
    cells = [
        "".join(f"<{tag}>{_inline(text)}</{tag}>" for text in row)
        for tag, row in [("th", header), *(("td", row) for row in rows)]
    ]
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells if row)}</table>", header


def _inline(markdown: str) -> str:
    """A formula is TeX, whose backslashes and underscores are not Markdown's."""
    protected = _TEX.sub(lambda tex: re.sub(r"([\\_*\[\]])", r"\\\1", tex[0]), markdown)
    return str(_INLINE.renderInline(protected))


def _without_running_lines(pages: list[Page]) -> list[Page]:
    """Drop page numbers and running heads: the same line at the edge of most pages.

    liteparse's own rule also takes the first row of a table that stands high on its page.
    """

    def shapes(block: LayoutBlock, page: int) -> set[tuple[str, int | None]]:
        if not (line := block.text) or len(line) > 200:
            return set()
        # A number may differ from page to page only by counting along with the pages.
        numbers = re.findall(r"\d{1,5}", line)
        return {(line, None), *((line.replace(n, "", 1), int(n) - page) for n in numbers)}

    full = {index: page for index, page in enumerate(pages) if len(page) > 2}
    seen = Counter(
        shape
        for index, page in full.items()
        for shape in shapes(page[0], index) | shapes(page[-1], index)
    )
    running = {shape for shape, count in seen.items() if count >= max(3, len(full) * 0.4)}
    trimmed = list(pages)
    for index, page in full.items():
        head, foot = (bool(shapes(page[edge], index) & running) for edge in (0, -1))
        trimmed[index] = page[head : len(page) - foot]
    return trimmed
