"""A text's flat blocks as the tree that they stand for. Markdown and HTML are written from it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from moot.evidence.records import Block, Prose

Run = list[int]
"""Sentences that stand together, by their places in the text."""


@dataclass
class Item:
    marker: str
    nodes: list["Node"] = field(default_factory=list)


@dataclass
class Node:
    kind: Literal["paragraph", "heading", "code", "math", "table", "list"]
    block: Block
    sentences: Run = field(default_factory=list)
    rows: list[list[Run]] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)

    @property
    def is_numbered(self) -> bool:
        return self.block.marker != "-"


def nested(prose: Prose) -> list[Node]:
    """A block whose list item was taken out, as a repeat is, moves up a level."""
    runs: defaultdict[int, Run] = defaultdict(list)
    for place, sentence in enumerate(prose.sentences):
        runs[sentence.block].append(place)
    root = list[Node]()
    open_items: list[tuple[int, list[Node]]] = [(0, root)]
    for index in range(max(len(prose.blocks), max(runs, default=-1) + 1)):
        block = prose.blocks[index] if index < len(prose.blocks) else Block()
        depth = max(block.depth, bool(block.marker))
        while open_items[-1][0] > depth - bool(block.marker):
            open_items.pop()
        if block.marker:
            open_items.append((depth, _new_item(open_items[-1][1], block).nodes))
        nodes = open_items[-1][1]
        if block.kind == "row":
            _add_row(nodes, {place: prose.sentences[place].cell for place in runs[index]})
        elif block.kind == "header":
            nodes.append(Node("table", block))
        elif runs[index] or block.text:
            nodes.append(Node(block.kind, block, runs[index]))
    return root


def _new_item(nodes: list[Node], block: Block) -> Item:
    fresh = Node("list", block)
    if not nodes or nodes[-1].kind != "list" or nodes[-1].is_numbered != fresh.is_numbered:
        nodes.append(fresh)
    nodes[-1].items.append(Item(block.marker))
    return nodes[-1].items[-1]


def _add_row(nodes: list[Node], columns: dict[int, int]) -> None:
    table = nodes[-1]
    width = len(table.block.columns)
    table.rows.append([[at for at in columns if columns[at] == cell] for cell in range(width)])
