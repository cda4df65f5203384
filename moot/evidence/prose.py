"""Reading what a model wrote into sentences, each with the passages that its author named.

No word is changed, and no citation is added or moved. Until a judge has picked the deciding
sentences, a citation quotes its whole passage.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from moot.evidence.blocks import parse_blocks
from moot.evidence.markup import EMPHASIS, STRONG, Scanned, scan, unstyled
from moot.evidence.records import Block, Mark, Passage, Prose, Run, Sentence
from moot.text.sentences import Span, sentence_spans
from moot.text.words import is_unspaced

_VERBATIM = re.compile(r"`[^`]+`|\$[^\s$](?:(?:(?!\. )[^$])*[^\s$])?\$(?!\d)")
_STOP = re.compile(r"\.\s+(?=\S)")
_LONGEST_NAME = 6
"""Words in a row's name, or in a lead-in such as `To restore it:`. Neither asserts anything."""


@dataclass(frozen=True)
class Shown:
    """What a model had before it when it wrote."""

    passages: Sequence[Passage] = ()
    results: Collection[str] = ()
    """The handles of those that moot computed."""
    language: str = "en"
    machine: Collection[str] = ()
    """The handles of the machine block."""

    @property
    def has_sources(self) -> bool:
        return any(passage.handle not in self.machine for passage in self.passages)


@dataclass
class _Piece:
    scanned: Scanned
    start: int
    end: int
    block: int
    cell: int
    tags: list[tuple[int, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.scanned.text[self.start : self.end]


def read_prose(markdown: str, shown: Shown) -> Prose:
    """With no source at all, everything is a hypothesis."""
    blocks, pieces = list[Block](), list[_Piece]()
    for block, texts in parse_blocks(markdown):
        before = len(pieces)
        for cell, text in enumerate(texts):
            scanned = scan(text)
            if not (scanned.text.strip() or _follows_a_sentence(block, blocks, pieces)):
                # Its handles back no sentence, so they stay as they were written.
                written = unstyled(text)
                scanned = Scanned(written, [frozenset()] * len(written), [])
            _take(scanned, len(blocks), cell, pieces, shown.language)
        # A handle on a line of its own leaves no paragraph behind.
        if block.kind != "paragraph" or block.marker or len(pieces) > before:
            blocks.append(block)
    return Prose(blocks=tuple(blocks), sentences=tuple(_sentences(pieces, blocks, shown)))


def sentences_in(prose: str, language: str) -> list[Span]:
    # No sentence ends inside code or a formula.
    masked = _VERBATIM.sub(lambda match: "X" * len(match[0]), prose)
    # A step's number, which its author set in bold with its first words, is no sentence.
    masked = re.sub(r"^(\s*\d+)\.(?= )", r"\1)", masked)
    # To a sentence splitter, "No." is short for "number".
    return sentence_spans(re.sub(r"(^\s*No\.) (?=\D)", r"\1\n", masked), language)


def is_a_name(text: str) -> bool:
    """Whether a row's first cell, or a lead-in, is too short to assert anything."""
    length = len(text) // 2 if is_unspaced(text) else len(text.split())
    return length <= _LONGEST_NAME and not re.search(r"[.!。]$", text)


def _follows_a_sentence(block: Block, before: Sequence[Block], pieces: Sequence[_Piece]) -> bool:
    """In its own row, in the paragraph above, or in one that leads in to the code above."""
    if not pieces or block.marker:
        return False
    if block.kind == "row":
        return pieces[-1].block == len(before)
    own, *between = (other.kind for other in before[pieces[-1].block :])
    leads_in = pieces[-1].text.endswith((":", "：")) and set(between) <= {"code", "math"}
    return own == "paragraph" and (not between or leads_in)


def _spans(scanned: Scanned, language: str) -> Iterator[Span]:
    """A stop with a handle, or at the end of bold, ends a sentence, even after "in May."

    Otherwise the next sentence would get a source that its author did not give it.
    """
    text, tagged = scanned.text, {offset for offset, _ in scanned.tags}
    for start, end in sentences_in(text, language):
        for stop in _STOP.finditer(text, start, end):
            is_set_off = scanned.styles[stop.start()] != scanned.styles[stop.end()]
            is_tagged = not tagged.isdisjoint(range(stop.start(), stop.end() + 1))
            if (is_tagged or is_set_off) and not text[stop.end()].islower():
                yield start, stop.start() + 1
                start = stop.end()
        yield start, end


def _take(scanned: Scanned, block: int, cell: int, pieces: list[_Piece], language: str) -> None:
    """A tag belongs to the words before it, unless it opens a line that has words."""
    own = [_Piece(scanned, *span, block, cell) for span in _spans(scanned, language)]
    for offset, tag in scanned.tags:
        opens_a_line = re.match(r"(?:\A|\n)[^\S\n]*\S", scanned.text[max(offset - 1, 0) :])
        if own and (not offset or (opens_a_line and scanned.text[offset - 1] == "\n")):
            piece = next(piece for piece in own if piece.end > offset)
            piece.tags.append((piece.start, tag))
        elif earlier := [piece for piece in own if piece.start < offset]:
            earlier[-1].tags.append((offset, tag))
        elif pieces:
            pieces[-1].tags.append((pieces[-1].end, tag))
    pieces += own


def _sentences(
    pieces: Sequence[_Piece], blocks: Sequence[Block], shown: Shown
) -> Iterator[Sentence]:
    passages = {passage.handle: passage for passage in shown.passages}
    row_names = {piece.block: piece.text for piece in reversed(pieces) if piece.cell == 0}
    for piece in pieces:
        subject, is_row = "", blocks[piece.block].kind == "row"
        if is_row and piece.cell:
            header = next(b for b in blocks[piece.block :: -1] if b.kind == "header")
            names = (row_names.get(piece.block, ""), header.columns[piece.cell])
            subject = ", ".join(filter(None, names))
        tags = list(dict.fromkeys(tag for _, tag in piece.tags))
        cited = [tag for tag in tags if tag in passages]
        yield Sentence(
            text=" ".join(piece.text.split()),
            runs=_runs(piece, cited),
            mark=_mark(piece, tags, cited, is_row, shown),
            citations=tuple(passages[handle].quoted() for handle in cited),
            unknown=tuple(tag for tag in tags if tag[0] == "S" and tag not in passages),
            block=piece.block,
            cell=piece.cell,
            subject=subject,
        )


def _mark(piece: _Piece, tags: list[str], cited: list[str], is_row: bool, shown: Shown) -> Mark:
    if cited and "hypothesis" not in tags:
        return "computed" if any(handle in shown.results for handle in cited) else "cited"
    is_label = piece.text.endswith((":", "：")) or (is_row and not piece.cell)
    is_only_signs = not re.search(r"[\w✓✔✗✘✅❌]", scan(piece.text).text)
    if not tags and (is_only_signs or (is_label and is_a_name(piece.text))):
        return "remark"
    return "hypothesis" if "hypothesis" in tags or not shown.has_sources else "inference"


def _runs(piece: _Piece, cited: Collection[str]) -> tuple[Run, ...]:
    """Empty for a sentence that is plain, with its handles after its last sign.

    One before the stop stays there, since it may serve as a word: "as stated in [S1]."
    """
    text, styles = piece.scanned.text, piece.scanned.styles
    inside = [(at, tag) for at, tag in dict.fromkeys(piece.tags) if tag in cited and at < piece.end]
    runs = list[Run]()

    def key(at: int) -> tuple[frozenset[str], int]:
        return styles[at], sum(offset <= at for offset, _ in inside)

    for (style, _), places in groupby(range(piece.start, piece.end), key):
        first, *others = places
        runs += [Run(handle=handle) for offset, handle in inside if offset == first]
        words = text[first : first + len(others) + 1]
        runs.append(Run(text=words, is_strong=STRONG in style, is_emphasised=EMPHASIS in style))
    return () if runs == [Run(text=piece.text)] else tuple(runs)
