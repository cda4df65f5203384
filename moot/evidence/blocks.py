"""A model's Markdown as a flat list of blocks, each with the plain text that it holds."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from moot.evidence.markup import EMPHASIS, STRONG, scan, unstyled
from moot.evidence.records import Block
from moot.text.words import words

_LONGEST_BOLD_HEADING = 8
_JOINERS = "\u200c\u200d"
"""They cannot be seen, but Persian and Indic words are spelt with them."""
_PIPE = re.compile(r"(?<!\\)\|")
_WINDOWS_PATH = re.compile(r"\W*?(?:[A-Za-z]:\\|\\\\\w)")
_BOLD_LEVEL = 7
"""A line that is only bold ranks below every real heading."""


class Filled(NamedTuple):
    block: Block
    texts: tuple[str, ...] = ()
    """A paragraph's one text, or a row's cells, in the markup of `moot.evidence.markup`."""


def parse_blocks(markdown: str) -> list[Filled]:
    """A link becomes its words and its address."""
    found = list(_blocks(SyntaxTreeNode(_parser().parse(_with_every_cell(markdown))).children, 0))
    first = next((at for at, f in enumerate(found) if f.block.level in (0, _BOLD_LEVEL)), 0)
    for place, (block, _) in enumerate(found):
        is_the_answer = block.level == _BOLD_LEVEL and place in (first, len(found) - 1)
        is_a_title = block.text.endswith((":", "：", "?", "？"))
        if block.level and ((is_the_answer and not is_a_title) or block.text.endswith((".", "。"))):
            # As a heading it would go unmarked and unjudged.
            found[place] = Filled(Block(depth=block.depth), (f"{STRONG}{block.text}{STRONG}",))
    return _ranked(found)


def blocks_of(tokens: Sequence[Token]) -> list[Filled]:
    return _ranked(list(_blocks(SyntaxTreeNode(tokens).children, depth=0)))


def _ranked(found: Sequence[Filled]) -> list[Filled]:
    levels = sorted({filled.block.level for filled in found if filled.block.kind == "heading"})
    return [
        Filled(block.but(level=levels.index(block.level) + 1, text=block.text.rstrip(":")))
        if block.level
        else Filled(block, texts)
        for block, texts in found
    ]


def _with_every_cell(markdown: str) -> str:
    """Markdown drops what a row has beyond its header's columns, as after a pipe in code."""
    lines = markdown.split("\n")
    for table in (token for token in _parser().parse(markdown) if token.type == "table_open"):
        first, end = table.map or (0, 0)
        width = len(re.findall("-+", lines[first + 1]))
        for number in range(first + 2, end):
            row = re.sub(r"`[^`]+`", lambda code: _PIPE.sub(r"\\|", code[0]), lines[number])
            indent = row[: len(row) - len(row.lstrip())]
            cells = _PIPE.split(re.sub(r"^\s*\||(?<!\\)\|\s*$", "", row))
            if row != lines[number] or len(cells) > width:
                cells[width - 1 :] = ["\\|".join(cells[width - 1 :])]
                lines[number] = f"{indent}|{'|'.join(cells)}|"
    return "\n".join(lines)


def _keep_path(state: StateInline, silent: bool) -> bool:
    """A backslash in a Windows path escapes nothing."""
    if state.src[state.pos] != "\\":
        return False
    start = max(state.src.rfind(space, 0, state.pos) for space in " \n") + 1
    if is_in_path := bool(_WINDOWS_PATH.match(state.src, start)):
        state.pending += "\\" * (not silent)
        state.pos += 1
    return is_in_path


@cache
def _parser() -> MarkdownIt:
    parser = new_parser(html=False)
    parser.inline.ruler.before("escape", "path", _keep_path)
    return parser


def new_parser(html: bool) -> MarkdownIt:
    # `[S1]: it is deep` defines no link, and a rule below a sentence makes it no heading.
    parser = MarkdownIt("commonmark", {"html": html}).enable("table")
    parser.disable(["reference", "lheading"]).use(texmath_plugin, delimiters="brackets")
    return parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
    )


def _blocks(nodes: Sequence[SyntaxTreeNode], depth: int) -> Iterator[Filled]:
    for node in nodes:
        if node.type in ("bullet_list", "ordered_list"):
            yield from _items(node, depth + 1)
        elif node.type == "blockquote":
            # Set as a quotation, a model's own words would pass for a source's.
            for block, texts in _blocks(node.children, depth):
                means_more = block.kind == "paragraph" and texts and texts[0][:1].isdigit()
                yield Filled(block, (f"> {texts[0]}",) if means_more else texts)
        elif node.type == "table":
            yield from _rows(node, depth)
        elif node.type in ("fence", "code_block", "math_block", "math_block_eqno"):
            yield _verbatim(node, depth)
        elif node.type == "heading":
            yield _heading(node, depth, int(node.tag[1]))
        elif node.type == "paragraph":
            yield from _paragraph(node, depth)


def _items(node: SyntaxTreeNode, depth: int) -> Iterator[Filled]:
    numbers = [int(item.info or 0) for item in node.children]
    if numbers != sorted(set(numbers)):
        numbers = list(range(numbers[0], numbers[0] + len(numbers)))
    for number, item in zip(numbers, node.children, strict=True):
        marker = f"{number}." if node.type == "ordered_list" else "-"
        inside = list(_blocks(item.children, depth))
        if not inside or inside[0].block.depth > depth:
            inside.insert(0, Filled(Block(depth=depth)))
        yield Filled(inside[0].block.but(marker=marker), inside[0].texts)
        yield from inside[1:]


def _rows(table: SyntaxTreeNode, depth: int) -> Iterator[Filled]:
    head, *body = (
        tuple(_text(cell) for cell in row.children)
        for part in table.children
        for row in part.children
    )
    yield Filled(Block(kind="header", depth=depth, columns=tuple(map(unstyled, head))))
    yield from (Filled(Block(kind="row", depth=depth), cells) for cells in body)


def _verbatim(node: SyntaxTreeNode, depth: int) -> Filled:
    text = "".join(c for c in node.content if c.isprintable() or c in "\n\t").strip("\n")
    language = re.match(r"[\w+#-]*", node.info.strip() if node.type == "fence" else "")
    if node.type.startswith("math") or (language and language[0] == "math"):
        return Filled(Block(kind="math", depth=depth, text=text.strip()))
    return Filled(
        Block(kind="code", depth=depth, text=text, language=language[0] if language else "")
    )


def _heading(node: SyntaxTreeNode, depth: int, level: int) -> Filled:
    text = " ".join(unstyled(_text(node)).split())
    if scan(text).tags:
        return Filled(Block(depth=depth), (f"{STRONG}{text}{STRONG}",))  # it cites, so it claims
    return Filled(Block(kind="heading", depth=depth, level=level, text=text))


def _paragraph(node: SyntaxTreeNode, depth: int) -> Iterator[Filled]:
    text = _text(node)
    first, *rest = [c for c in node.children[0].children if c.type != "text" or c.content] or [node]
    if len(rest) == 0 and first.type == "math_inline_double":
        yield Filled(Block(kind="math", depth=depth, text=first.content.strip()))
        return
    line, _, below = text.partition("\n")
    title = unstyled(line)
    is_bold_line = first.type == "strong" and _text(first) == line.rstrip(": ")
    is_title = len(words(title)) <= _LONGEST_BOLD_HEADING and not re.search(r"[.!。]$", title)
    is_title |= title.rstrip().endswith(("?", "？"))
    if is_bold_line and is_title and not depth:
        heading = _heading(first, depth, _BOLD_LEVEL)
        colon = ":" * (heading.block.kind == "heading" and line.rstrip().endswith(":"))
        yield heading._replace(block=heading.block.but(text=heading.block.text + colon))
        text = below
    if text.strip():
        # A line that was only wrapped goes on in lower case.
        yield Filled(Block(depth=depth), (re.sub(r"(?<=[\w,])\n(?=[a-zß-ÿ])", " ", text),))


def _text(node: SyntaxTreeNode) -> str:
    if node.type == "text":
        return "".join(c for c in node.content if c.isprintable() or c.isspace() or c in _JOINERS)
    if node.type in ("softbreak", "hardbreak"):
        return "\n"
    if node.type == "code_inline":
        return f"`{node.content}`"
    if node.type.startswith("math_"):
        return f"${node.content.strip()}$"
    inner = "".join(map(_text, node.children))
    if node.type in ("link", "image"):
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        return f"{inner} ({address})" if inner and inner != address else address
    style = {"strong": STRONG, "em": EMPHASIS}.get(node.type, "")
    edge = node.markup if _is_no_emphasis(node, inner) else style
    return f"{edge}{inner}{edge}"


def _is_no_emphasis(node: SyntaxTreeNode, inner: str) -> bool:
    """Such as `__init__`, `2*3*4`, and two of `COUNT(*)` or `src/**/a`."""
    if node.type not in ("em", "strong"):
        return False
    before = node.previous_sibling
    inside_a_word = before is not None and re.search(r"[A-Za-z\d]$", before.content or " ")
    is_a_wildcard = before is not None and inner[:1] in (")", "/")
    return bool(inside_a_word) or is_a_wildcard or (node.markup == "__" and inner.isidentifier())
