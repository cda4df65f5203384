"""Reading what a model wrote into sentences that are cited or marked.

Nothing that it writes is trusted: a handle must be one that it was shown, and a quotation is
always taken from the passage itself.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from moot.evidence.blocks import parse_blocks
from moot.evidence.markup import handles_in, lift_quotations, scan
from moot.evidence.quoting import meant, quote
from moot.evidence.records import Block, Citation, Mark, Passage, Prose, Sentence
from moot.text.sentences import Span, sentence_spans

_QUOTED = re.compile(
    r"""`[^`]+`|["“„«»「]([^"“”„«»「」]+)["”“«»」]"""
    r"""|(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['’](?!\w)"""
)
_DOUBLE_MARKS = re.compile(r"""(`[^`]+`)|["“”„«»]""")
_VERBATIM = re.compile(r"`[^`]+`|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)")
_ENDED = re.compile(r"""[.!?:。！？]["'”’)]*$""")
_HEDGE = re.compile(r"\b(may|might|could|perhaps|possibly|probably|likely)\b", re.I)
_LONGEST_NAME = 6
"""Words in a row's name, or in a lead-in such as `To restore it:`. Neither asserts anything."""


@dataclass(frozen=True)
class Shown:
    """What a model had before it when it wrote."""

    passages: Sequence[Passage] = ()
    claims: Mapping[str, Sentence] = field(default_factory=dict)
    """By id. A sentence that names one takes over its citations."""
    openers: Mapping[str, str] = field(default_factory=dict)
    """By a claim's id: the remark that stands for it where it opens a line, as in an objection."""
    remarks: Sequence[str] = ()
    """Wordings that moot offered."""
    words: str = ""
    """All else, from which it may quote."""
    question: str = ""
    language: str = "en"


@dataclass
class _Piece:
    text: str
    block: int
    cell: int = 0
    is_remark: bool = False
    label: str = ""
    handles: list[tuple[str, str]] = field(default_factory=list)
    """Each with the quotation as the model gave it."""


def read_prose(markdown: str, shown: Shown) -> Prose:
    """With no passages and no claims at all, everything is a hypothesis."""
    return _Reader(shown).read(markdown)


def sentences_in(prose: str, language: str) -> list[Span]:
    # No sentence ends inside code or a formula.
    masked = _VERBATIM.sub(lambda match: "X" * len(match[0]), prose)
    # To a sentence splitter, "No." is short for "number".
    return sentence_spans(re.sub(r"(^\s*No\.) (?=\D)", r"\1\n", masked), language)


def is_a_name(text: str) -> bool:
    """Whether a row's first cell, or a lead-in, is too short to assert anything."""
    return len(text.split()) <= _LONGEST_NAME and not re.search(r"[.!。]$", text)


class _Reader:
    def __init__(self, shown: Shown) -> None:
        self._shown = shown
        self._passages = {passage.handle: passage for passage in shown.passages}
        self._seen = _folded(" ".join([shown.words, *(p.text for p in shown.passages)]))
        self._pieces: list[_Piece] = []
        self._quotations: list[str] = []

    def read(self, markdown: str) -> Prose:
        markdown, self._quotations = lift_quotations(markdown, self._passages)
        blocks: list[Block] = []
        for block, texts in parse_blocks(markdown):
            if block.kind == "heading" and self._shown.openers.keys() & handles_in(block.text):
                block, texts = Block(depth=block.depth, marker=block.marker), (block.text,)
            before = len(self._pieces)
            for cell, text in enumerate(texts):
                self._take(text, len(blocks), cell)
            if block.kind in ("heading", "header"):
                block = block.but(
                    text=self._bare(block.text), columns=tuple(map(self._bare, block.columns))
                )
            # A handle on a line of its own leaves no paragraph behind.
            if block.kind != "paragraph" or block.marker or len(self._pieces) > before:
                blocks.append(block)
        while blocks and blocks[-1].kind == "heading":
            blocks.pop()
        self._move_handles_off_verdicts()
        return Prose(blocks=tuple(blocks), sentences=tuple(self._sentences(blocks)))

    def _move_handles_off_verdicts(self) -> None:
        """No quotation says just "No." That is the model's inference from what it says next."""
        for piece, following in pairwise(self._pieces):
            is_one_word = re.fullmatch(r"[^\W\d]{1,4}[.!]", piece.text) and not piece.is_remark
            is_together = (piece.block, piece.cell) == (following.block, following.cell)
            if is_one_word and is_together and not following.is_remark:
                following.handles[:0], piece.handles = piece.handles, []

    def _bare(self, text: str) -> str:
        prose = (mention.value for mention in scan(text, []) if mention.kind == "prose")
        return " ".join("".join(prose).split())

    def _take(self, text: str, block: int, cell: int) -> None:
        pieces, ahead = self._pieces, list[tuple[str, str]]()
        for kind, value, quotation in scan(text, self._quotations, self._shown.openers):
            if kind == "prose":
                known = len(pieces)
                self._add_prose(value, block, cell)
                if pieces[known:]:
                    pieces[known].handles += ahead
                    ahead = []
            elif kind == "opening handle" and value in self._shown.openers:
                opener = self._shown.openers[value]
                pieces.append(_Piece(opener, block, cell, is_remark=True, handles=[(value, "")]))
            elif kind == "opening handle":
                ahead.append((value, quotation))
            elif not pieces or pieces[-1].is_remark:
                continue
            elif kind == "label":
                pieces[-1].label = value
            else:
                pieces[-1].handles.append((value, quotation))
        if pieces and not pieces[-1].is_remark:
            pieces[-1].handles += ahead

    def _add_prose(self, prose: str, block: int, cell: int) -> None:
        remarks = sorted(self._shown.remarks, key=len, reverse=True)
        parts = re.split(f"({'|'.join(map(re.escape, remarks))})", prose) if remarks else [prose]
        for index, part in enumerate(parts):
            if index % 2:
                self._pieces.append(_Piece(part, block, cell, is_remark=True))
            else:
                self._add_sentences(part, block, cell)

    def _add_sentences(self, prose: str, block: int, cell: int) -> None:
        last = self._pieces[-1] if self._pieces else None
        # A citation may stand before the full stop, or in the middle of its sentence.
        continues = (
            last is not None
            and (last.block, last.cell, last.is_remark) == (block, cell, False)
            and not _ENDED.search(last.text)
            and not re.match(r"\s*\n|\s+[A-Z]", prose)
        )
        for start, end in sentences_in(prose, self._shown.language):
            sentence = " ".join(prose[start:end].split())
            if last and continues:
                last.text += sentence if sentence[0] in ".,;:!?。，)" else f" {sentence}"
            elif self._only_names_a_passage(sentence):
                continue
            elif re.search(r"[\w✓✔✗✘✅❌]", sentence):
                self._pieces.append(
                    _Piece(re.sub(r"^[.,;:]+\s+|^[,;:]", "", sentence), block, cell)
                )
            continues = False

    def _only_names_a_passage(self, sentence: str) -> bool:
        """After a handle, a small model may go on to copy the path that stood beside it."""
        trails = [passage.trail for passage in self._shown.passages]
        labels = (*trails, *(trail.partition(" · ")[0] for trail in trails))
        return ("/" in sentence or " · " in sentence) and sentence in labels

    def _sentences(self, blocks: Sequence[Block]) -> Iterator[Sentence]:
        row_names = {p.block: p.text for p in reversed(self._pieces) if p.cell == 0}
        known = {*self._shown.claims, *self._shown.openers}
        for piece in self._pieces:
            subject, is_row = "", blocks[piece.block].kind == "row"
            if is_row and piece.cell:
                header = next(b for b in blocks[piece.block :: -1] if b.kind == "header")
                names = (row_names.get(piece.block, ""), header.columns[piece.cell])
                subject = ", ".join(filter(None, names))
            piece.handles = self._consistent(piece.handles)
            citations = () if piece.is_remark else self._citations(piece, subject)
            is_name = piece.text.endswith(":") or (is_row and not piece.cell)
            piece.is_remark |= is_name and not citations and is_a_name(piece.text)
            yield Sentence(
                text=piece.text if piece.is_remark else _unquote_inventions(piece.text, self._seen),
                mark="cited" if citations else self._mark(piece),
                citations=citations,
                block=piece.block,
                cell=piece.cell,
                subject=subject,
                origins=tuple(dict.fromkeys(h for h, _ in piece.handles if h in known)),
            )

    def _consistent(self, handles: list[tuple[str, str]]) -> list[tuple[str, str]]:
        """Less each claim that cites none of the passages named beside it: its id was made up."""
        named = {handle for handle, _ in handles if handle in self._passages}
        claims = self._shown.claims
        return [
            (handle, given)
            for handle, given in handles
            if not (named and handle in claims)
            or named.intersection(citation.passage for citation in claims[handle].citations)
        ]

    def _citations(self, piece: _Piece, subject: str) -> tuple[Citation, ...]:
        shown, found = self._shown, list[Citation]()
        named = {handle for handle, _ in piece.handles if handle in self._passages}
        for handle, given in piece.handles:
            if passage := self._passages.get(handle):
                about = f"{subject} {shown.question}"
                if not given and len(named) == 1:
                    passage = meant(passage, piece.text, shown.passages)
                found += quote(passage, piece.text, shown.language, given, about)
        own = {citation.passage for citation in found}
        for handle, _ in piece.handles:
            if claim := shown.claims.get(handle):
                found += [citation for citation in claim.citations if citation.passage not in own]
        return tuple(dict.fromkeys(found))

    def _mark(self, piece: _Piece) -> Mark:
        if piece.is_remark:
            return "remark"
        claims = self._shown.claims
        inherited = {claims[handle].mark for handle, _ in piece.handles if handle in claims}
        if not (self._passages or claims) or "hypothesis" in (piece.label, *inherited):
            return "hypothesis"
        return "hypothesis" if not piece.label and _HEDGE.search(piece.text) else "inference"


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _unquote_inventions(sentence: str, seen: str) -> str:
    """Words that nobody wrote lose their quotation marks. A quoted term or two is no quotation."""

    def judge(match: re.Match[str]) -> str:
        inner = match[1] or match[2] or ""
        is_term = len(inner.split()) < 3 and len(inner) < 30
        return match[0] if is_term or _folded(inner).strip(".,…") in seen else inner

    judged = _QUOTED.sub(judge, sentence)
    # Half of a quotation that runs over several sentences cannot be checked.
    is_unpaired = _DOUBLE_MARKS.findall(judged).count("") % 2 and not re.search(r'\d"', judged)
    return _DOUBLE_MARKS.sub(lambda match: match[1] or "", judged) if is_unpaired else judged
