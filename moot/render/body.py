"""A post's own text as Markdown, with its structure and its marks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from moot.deliberation.discussion import Post
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, Sentence
from moot.evidence.records import Run as Words
from moot.render.fences import code_block, indented
from moot.render.formulas import acts, formula_block, inline_formula, spans
from moot.render.inert import ZERO_WIDTH, code, could_end_formula, inert, without_prices
from moot.render.marks import FLAG, REJECTED, TAGS, aside, mark_of
from moot.render.nesting import Item, Node, Run, nested

_OWN_LEVELS = 2
"""Headings down to this level are moot's, so a post's own begin below it."""
_STRUCK = (REJECTED, "contradicted")
_WARNINGS = {"flagged": f"{FLAG} Doubted: ", "contradicted": f"{FLAG} Contradicted: "}
_STAND_IN = "\U0001d4d5"
"""A letter that holds a formula's place while the words around it are made inert."""


def body(thread: Thread, post: Post, reference: str = " [{}]", escape_prices: bool = False) -> str:
    """A price's dollar sign is escaped where it could open a formula, or on request always."""
    writer = _Writer(thread, post, reference, escape_prices)
    return "\n\n".join(map(writer.node, nested(post)))


def words(text: str, in_cell: bool = False, escape_prices: bool = False) -> str:
    """As `inert`, but formulas stay formulas."""
    pieces = list(spans(text))
    formulas = [inline_formula(tex, in_cell) for kind, tex in pieces if kind == "formula"]
    held = {"words": "{}", "code": "`{}`", "formula": _STAND_IN}
    line = inert("".join(held[kind].format(value) for kind, value in pieces))
    in_prose = "".join(line.split("`")[::2]).count(_STAND_IN)
    if not len(formulas) == in_prose == line.count(_STAND_IN):
        # Markup touches a formula, and took it along into code.
        line, formulas = inert(text), []
    if escape_prices or could_end_formula(text):
        line = without_prices(line)
    if in_cell:
        line = line.replace("\\|", f"\\{ZERO_WIDTH}|").replace("|", "\\|")
    return re.sub(_STAND_IN, lambda match: formulas.pop(0) if formulas else match[0], line)


@dataclass(frozen=True)
class _Writer:
    thread: Thread
    post: Post
    reference: str
    escape_prices: bool

    def node(self, node: Node) -> str:
        block = node.block
        match node.kind:
            case "heading":
                level = min(_OWN_LEVELS + max(block.level, 1), 6)
                return f"{'#' * level} {words(block.text, escape_prices=self.escape_prices)}"
            case "code":
                names = ", ".join(map(code, block.unsourced))
                warning = f"\n\n{FLAG} No source has {names}." * bool(names)
                return code_block(block.text, block.language) + warning
            case "math":
                tex = block.text
                return code_block(tex, "latex") if acts(tex) else formula_block(tex)
            case "table":
                return self._table(node)
            case "list":
                items = [self._item(item) for item in node.items]
                return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
        return self._run(node.sentences)

    def _item(self, item: Item) -> str:
        # With nothing after its marker, an item would make a heading of the line above.
        has_words = item.nodes and item.nodes[0].kind in ("paragraph", "heading")
        parts = [] if has_words else [ZERO_WIDTH]
        for node in item.nodes:
            follows_closely = node.kind == "list" and node.block.marker in ("-", "1.")
            gap = "" if not parts else "\n" if follows_closely and len(parts) == 1 else "\n\n"
            parts.append(gap + self.node(node))
        return f"{item.marker} {indented(''.join(parts), len(item.marker) + 1)}"

    def _table(self, table: Node) -> str:
        names = [words(name, True, self.escape_prices) for name in table.block.columns]
        rows = [[self._run(cell, in_cell=True) for cell in row] for row in table.rows]
        lines = [names, ["---"] * len(names), *rows]
        return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)

    def _run(self, places: Run, in_cell: bool = False) -> str:
        sentences = [self.post.sentences[place] for place in places]
        escape = self.escape_prices or any(could_end_formula(s.text) for s in sentences)
        return " ".join(self._sentence(sentence, in_cell, escape) for sentence in sentences)

    def _sentence(self, sentence: Sentence, in_cell: bool, escape_prices: bool) -> str:
        text, placed = "", {run.handle for run in sentence.runs}
        for run in sentence.runs or [Words(text=sentence.text)]:
            own = [c for c in sentence.citations if c.passage == run.handle]
            said = _with_recalled(run.text, self.post.recalled)
            piece = self._references(own) or _styled(run, said, in_cell, escape_prices)
            text = _joined(text, piece).lstrip()
        references = self._references(c for c in sentence.citations if c.passage not in placed)
        mark, _ = mark_of(self.thread, sentence)
        text = _joined(f"~~{text}~~" if mark in _STRUCK else text, references)
        beside = TAGS.get(mark) or words(aside(self.thread, sentence), in_cell, escape_prices=True)
        return _WARNINGS.get(mark, "") + text + f" ⟨{beside}⟩" * bool(beside)

    def _references(self, citations: Iterable[Citation]) -> str:
        return "".join(self.reference.format(self.post.citations.index(c) + 1) for c in citations)


def _styled(run: Words, text: str, in_cell: bool, escape_prices: bool) -> str:
    edge = "**" * run.is_strong + "*" * run.is_emphasised
    inner = text.strip() and edge + _joined(words(text, in_cell, escape_prices), edge)
    return " " * text[:1].isspace() + inner + " " * bool(inner and text[-1].isspace())


def _joined(first: str, second: str) -> str:
    """Pieces that are harmless apart must not make an image, a link or a mention together."""
    would_act = first[-1:] + second[:1] in ("![", "](", "]:", "@*", "#*", "**", "``", "$$")
    gap = ZERO_WIDTH * would_act
    # Between a letter outside and punctuation inside, an asterisk is no edge of emphasis.
    if gap or second[:1].isalnum():
        first = re.sub(r"(?<=[^\w*])(?=\*+$)", ZERO_WIDTH, first)
    if gap or first[-1:].isalnum():
        second = re.sub(r"^\*+(?=[^\w*])", rf"\g<0>{ZERO_WIDTH}", second)
    return first + gap + second


def _with_recalled(text: str, urls: Iterable[str]) -> str:
    any_url = "|".join(map(re.escape, sorted(urls, key=len, reverse=True)))
    return re.sub(rf"(?:{any_url})(?![\w/])`?", r"\g<0> (not read)", text) if any_url else text
