"""The blocks that liteparse finds on a page, set right where the page's words show it wrong."""

import re
from collections.abc import Iterator, Sequence
from html import escape, unescape
from itertools import chain, groupby, pairwise
from statistics import median

from liteparse.types import LayoutBlock, ParsedPage, TextItem
from markdown_it import MarkdownIt

from moot.grounding.documents.cells import Cell, filled, is_figure
from moot.grounding.documents.converters.page_blocks import Block, paragraphs, with_tables
from moot.grounding.documents.converters.page_tables import Grid
from moot.grounding.documents.converters.page_words import (
    Line,
    Word,
    columns_of,
    halves_of_spread,
    lines_of,
    phrases,
)
from moot.grounding.documents.converters.pdf_words import (
    box_of,
    is_slanted,
    rules_of,
    with_additions,
    words_of,
)

_INLINE = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable("entity")
_TAG = re.compile(r"<s>.*?</s>|<[^<>]*>")
_NO_LETTER = re.compile(r"[\W_]+")
_TEX = re.compile(r"(\$[^$\s][^$]*[\\^_][^$]*\$)")


def blocks_of(page: ParsedPage) -> list[Block]:
    """A block is kept unless a table of figures, a gutter, a fold or an addition cuts into it."""
    printed, rules = words_of(page), rules_of(page)
    theirs = [block for block in page.blocks or () if block.text or block.rows or block.lines]
    place, lost = _places(printed, theirs), len(theirs)
    members: list[list[Word]] = [[] for _ in range(lost + 1)]
    for word in printed:
        members[place[word]].append(word)
    words, touched = with_additions(page, printed, rules)
    halves = halves_of_spread(words, rules, page.width / 2) if page.width > page.height else []
    columns = [lines for half in halves or [words] for lines in columns_of(lines_of(half), rules)]
    column = {word: n for n, lines in enumerate(columns) for line in lines for word in line}
    parts = [
        lines_of(part.words)
        if isinstance(part, Block) and _is_better(theirs, members, place, part)
        else part
        for lines in columns
        for part in with_tables(lines, rules)
    ]
    touched += [word for part in parts if isinstance(part, Block) for word in part.words]
    cut = {lost, *(place.get(word, lost) for word in touched)}
    layout = page.complexity and page.complexity.layout
    is_out_of_order = bool(halves or (touched and layout and layout.column_count < 2))
    for number, block in enumerate(theirs):
        lines = lines_of(members[number])
        is_across = any(len({column[w] for w in line if w in column}) > 1 for line in lines)
        is_out_of_order |= is_across
        if is_across or (block.kind == "paragraph" and _has_gap(lines)):
            cut.add(number)
    ordered = [
        (number, converted)
        for number, block in enumerate(theirs)
        if number not in cut
        for converted in _converted(block, members[number], page.text_items)
    ]
    last = -1
    for made in _remade(parts, {word for word in words if place.get(word, lost) in cut}, words):
        if (number := min(place.get(word, lost) for word in made.words)) == lost:
            above = (n for n, b in enumerate(theirs) if box_of(b.bbox).top < made.words[0].top)
            number = max(above, default=-1)
        ordered.append((last := max(last, number), made))
    blocks = [block for _, block in sorted(ordered, key=lambda pair: pair[0])]
    if is_out_of_order:
        held = (part.words if isinstance(part, Block) else chain(*part) for part in parts)
        order = {word: number for number, inside in enumerate(held) for word in inside}
        blocks.sort(key=lambda b: min(((order.get(w, 0), w.top) for w in b.words), default=(0, 0)))
    slanted = " ".join(dict.fromkeys(item.text for item in page.text_items if is_slanted(item)))
    return _mended(blocks) + [Block("p", escape(slanted, quote=False))] * bool(slanted)


def _has_gap(lines: Sequence[Line]) -> bool:
    """liteparse joins a running head to a sentence that began on the page before."""
    return any(
        b[0].top - a[0].bottom > max(a[0].height, b[0].height) * 1.4 for a, b in pairwise(lines)
    )


def _places(words: Sequence[Word], blocks: Sequence[LayoutBlock]) -> dict[Word, int]:
    """The block that each word went into. One that liteparse lost has a place after them all.

    Blocks overlap, and a heading's box may cover only its first line.
    """
    boxes = [box_of(block.bbox) for block in blocks]
    texts = [
        _NO_LETTER.sub(
            "",
            " ".join(
                [
                    b.text or "",
                    *(b.lines or ()),
                    *(c.text for row in (b.header or (), *(b.rows or ())) for c in row),
                ]
            ),
        )
        for b in blocks
    ]
    places = {}
    for line in lines_of(words):
        level = [
            n
            for n, box in enumerate(boxes)
            if box.top - line[0].height * 4 < line[0].middle < box.bottom + line[0].height * 4
        ]
        for word in line:
            holding = [number for number in level if boxes[number].holds(word)]
            if len(holding) != 1:
                key = _NO_LETTER.sub("", word.text)
                holding = [n for n in holding or level if key in texts[n]] or holding
            places[word] = min(
                holding, key=lambda n: abs(boxes[n].middle - word.middle), default=len(blocks)
            )
    return places


def _is_better(
    theirs: Sequence[LayoutBlock],
    members: Sequence[list[Word]],
    place: dict[Word, int],
    table: Block,
) -> bool:
    """Whether liteparse has these lines as code, or as a few rows of a table of words."""
    assert table.grid is not None
    taken = set(table.words)
    for number in {place.get(word, len(theirs)) for word in taken} - {len(theirs)}:
        others = lines_of(word for word in members[number] if word not in taken)
        rows = [phrases(line, 1) for line in others]
        worded = sum(len(row) > 1 and not any(is_figure(c.text) for c in row[1:]) for row in rows)
        is_worded = (
            worded > 1
            and worded * 3 > len(rows) + len(table.grid.rows)
            and worded * 4 > len(rows) * 3
        )
        if (theirs[number].rows and is_worded) or (theirs[number].lines and not table.grid.names):
            return True
    return False


def _remade(
    parts: Sequence[Block | list[Line]], loose: set[Word], page: Sequence[Word]
) -> Iterator[Block]:
    for part in parts:
        if isinstance(part, Block):
            yield part
        else:
            for is_loose, run in groupby(([w for w in line if w in loose] for line in part), bool):
                yield from paragraphs(list(run), page) if is_loose else ()


def _converted(block: LayoutBlock, words: list[Word], items: Sequence[TextItem]) -> Iterator[Block]:
    if block.rows:
        yield from _tables(block, words)
    elif block.lines:
        yield Block("pre", escape("\n".join(block.lines), quote=False), words)
    elif block.kind == "list_item":
        marker = block.marker or ""
        # A number or a box says something. A bullet does not.
        label = f"{escape(marker)} " if block.ordered or marker in ("☐", "☑", "☒") else ""
        yield Block("li", label + _inline(block.text or ""), words)
    elif block.kind == "heading":
        yield Block(f"h{min(block.level or 1, 6)}", _inline(block.text or ""), words)
    else:
        yield Block("p", _inline(_with_short_lines_apart(block, items)), words)


def _tables(block: LayoutBlock, words: list[Word]) -> Iterator[Block]:
    """A heading between two tables is no row of the first."""
    height = median([word.height for word in words] or [0])
    rows: list[list[Cell]] = []
    found = [row for row in (block.header, *(block.rows or ())) if row]
    columns = [box_of(cell.bbox) for cell in max(found, key=lambda r: sum(bool(c.bbox) for c in r))]
    for row in found:
        inside = [
            [word for word in words if box.holds(word)] for box in (box_of(c.bbox) for c in row)
        ]
        cells = [
            Cell(
                unescape(_TAG.sub("", _inline(cell.text))),
                is_bold=bool(held) and all(w.is_bold for w in held),
            )
            for cell, held in zip(row, inside, strict=True)
        ]
        if len(filled(cells)) == 1 and any(
            w.height > height * 1.2 for held in inside for w in held
        ):
            yield from [Block("table", words=words, grid=Grid(rows, columns, []))] if rows else ()
            yield Block("h3", escape(filled(cells)[0].text, quote=False), words)
            rows = []
        else:
            rows.append(cells)
    yield from [Block("table", words=words, grid=Grid(rows, columns, []))] if rows else ()


def _mended(blocks: Sequence[Block]) -> list[Block]:
    """liteparse ends a block where the font changes, even inside a sentence."""
    mended: list[Block] = []
    for block in blocks:
        last = _TAG.sub("", mended[-1].html) if mended and mended[-1].tag in ("p", "li") else ""
        is_cut_off = len(last) > 40 and last[-1] not in ".!?:。"
        if len(mended) == 1 and len(lines_of(mended[0].words)) == 1 and block.words:
            is_cut_off &= not _has_gap([list(mended[0].words), list(block.words)])
        if is_cut_off and block.tag == "p" and block.html[:1].islower():
            mended[-1].html += f" {block.html}"
            mended[-1].words = [*mended[-1].words, *block.words]
        else:
            mended.append(block)
    return mended


def _with_short_lines_apart(block: LayoutBlock, items: Sequence[TextItem]) -> str:
    """liteparse joins a title or the lines of an address to what follows, as if they wrapped."""
    text, box = block.text or "", box_of(block.bbox)
    inside = [item for item in items if box.holds(box_of(item))]
    for item, following in pairwise(inside):
        is_short = item.x + item.width - box.left < (box.right - box.left) * 0.6
        end, start = item.text.strip()[-30:], following.text.strip()[:30]
        if is_short and following.y > item.y + item.height / 2 and not start[:1].islower():
            text = text.replace(f"{end} {start}", f"{end}  \n{start}", 1)
    return text


def _inline(markdown: str) -> str:
    """A formula is TeX, whose backslashes and underscores are not Markdown's."""
    protected = _TEX.sub(lambda tex: re.sub(r"([\\_*\[\]])", r"\\\1", tex[0]), markdown)
    return str(_INLINE.renderInline(protected)).replace("&quot;", '"')
