"""A text that moot did not write, as sentences and the addresses that each one cites."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot.auditing.citation_marks import MARK, Marked, Reference
from moot.auditing.source_lists import SourceLists, is_title
from moot.evidence.blocks import Filled, blocks_of
from moot.evidence.markup import unstyled
from moot.evidence.prose import is_a_name, sentences_in
from moot.evidence.records import Block, Prose, Sentence
from moot.text.language import language_of
from moot.text.words import shorten, words

_STOP = re.compile(r"(?<!\bet al)\. [A-Z]")
_LONGEST_CITING_HEADING = 4
"""In words. A longer heading that cites a source is a claim."""


@dataclass(frozen=True)
class Footnote:
    addresses: tuple[str, ...]
    quotation: str
    """What it has in curly quotation marks at its start."""


@dataclass(frozen=True)
class Cited:
    """What one sentence cites."""

    addresses: tuple[str, ...] = ()
    dead_ends: tuple[str, ...] = ()
    """Why a reference leads to no address."""
    footnotes: tuple[Footnote, ...] = ()


@dataclass(frozen=True)
class CitedText:
    prose: Prose
    """The list of sources is remarks."""
    cited: tuple[Cited, ...]
    """For each sentence."""
    language: str


def read_cited_text(markdown: str) -> CitedText:
    reader = _Reader(Marked(markdown))
    text = reader.read()
    # Some exports lose the raising of their citations: "deep.1 Tides".
    if reader.lists.numbers and not any(c.addresses or c.dead_ends for c in text.cited):
        return _Reader(Marked(markdown, flattened=reader.lists.numbers)).read()
    return text


class _Reader:
    def __init__(self, marked: Marked) -> None:
        self._marked = marked
        self._filled = list(map(self._as_claim, blocks_of(marked.tokens)))
        self._language = language_of(" ".join(t for _, texts in self._filled for t in texts))
        self.lists = SourceLists(marked, self._filled)

    def read(self) -> CitedText:
        blocks, found = [], list[tuple[Sentence, list[Reference]]]()
        columns: tuple[str, ...] = ()
        for index, (block, texts) in enumerate(self._filled):
            if block.kind in ("heading", "header"):
                columns = tuple(self._marked.in_text(name)[0].strip() for name in block.columns)
                block = block.but(text=self._marked.in_text(block.text)[0], columns=columns)
            blocks.append(block)
            if block.kind == "row" and index not in self.lists.lines:
                found += self._row(index, texts, columns)
            elif texts:
                said, stray = self._sentences(self.lists.prose.get(index, texts[0]), index)
                # A citation on a line of its own belongs to the sentence before it.
                found += said
                if found and found[-1][0].mark != "remark":
                    found[-1][1].extend(stray)
            found += (
                (Sentence(text=self._entry(line), mark="remark", block=index), [])
                for line in self.lists.lines.get(index, ())
            )
        return CitedText(
            Prose(blocks=tuple(blocks), sentences=tuple(_marked(*pair) for pair in found)),
            tuple(self._resolved(references, s.block) for s, references in found),
            self._language,
        )

    def _as_claim(self, filled: Filled) -> Filled:
        block = filled.block
        is_long = len(block.text.split()) > _LONGEST_CITING_HEADING
        if block.kind == "heading" and is_long and MARK.search(block.text):
            return Filled(Block(depth=block.depth, marker=block.marker), (block.text,))
        return Filled(block, tuple(map(unstyled, filled.texts)))

    def _sentences(
        self, text: str, block: int, cell: int = 0
    ) -> tuple[list[tuple[Sentence, list[Reference]]], list[Reference]]:
        """Each with what it cites, and the references of a text that has no words."""
        # A line that is wrapped goes on in lower case, or after no stop.
        text = re.sub(r"(?<![.!?:。⟧])\n|\n(?=[a-z⟦⟪(])", " ", text)
        plain, references = self._marked.in_text(text)
        # Whether "Dr." ends a sentence is for the splitter to say, wherever the line was wrapped.
        plain = _ended_at(plain.replace(".\n", ". "), [offset for offset, _ in references])
        spans = [s for s in sentences_in(plain, self._language) if words(plain[s[0] : s[1]])]
        if not spans:
            return [], [reference for _, reference in references]
        said = [
            (
                Sentence(text=" ".join(plain[a:b].split()), mark="cited", block=block, cell=cell),
                list[Reference](),
            )
            for a, b in spans
        ]
        starts = [start for start, _ in spans]
        for offset, reference in references:
            said[max(bisect_left(starts, offset) - 1, 0)][1].append(reference)
        return said, []

    def _row(
        self, block: int, cells: Sequence[str], columns: Sequence[str]
    ) -> Iterator[tuple[Sentence, list[Reference]]]:
        """A cell that only cites, or the row's name, cites for the whole row."""
        read = [self._sentences(text, block, cell) for cell, text in enumerate(cells)]
        name = " ".join(sentence.text for sentence, _ in read[0][0])
        shared = [reference for _, stray in read for reference in stray]
        is_named = len(cells) > 1 and is_a_name(name) and any(said for said, _ in read[1:])
        for cell, (said, _) in enumerate(read):
            for sentence, references in said:
                if is_named and not cell:
                    shared += references
                    yield sentence.but(mark="remark"), []
                else:
                    subject = ", ".join(filter(None, (name, columns[cell]))) if cell else ""
                    yield sentence.but(subject=subject), references or [*shared]

    def _entry(self, line: str) -> str:
        def spelt_out(mark: re.Match[str]) -> str:
            reference = self._marked.references[int(mark[1])]
            return f" {reference.address or f'[{reference.number or reference.footnote}]'}"

        return " ".join(re.sub("[⟪⟫]", "", MARK.sub(spelt_out, line)).split())

    def _resolved(self, references: Sequence[Reference], block: int) -> Cited:
        addresses, dead_ends, footnotes = list[str](), [], []
        for reference in references:
            found: list[Reference] | None = [reference]
            if reference.footnote:
                text = self._marked.footnotes.get(reference.footnote)
                found = None if text is None else self._marked.addresses_in(text)
                quotation = re.match(r"\s*“(.*)”", self._entry(text or ""))
                linked = tuple(entry.address.partition("#")[0] for entry in found or ())
                footnotes.append(Footnote(linked, quotation[1] if quotation else ""))
            elif reference.number:
                found = self.lists.entry(reference.number, block)
            addresses += (entry.address.partition("#")[0] for entry in found or ())
            if not found:
                name = (
                    f"footnote {reference.footnote}"
                    if reference.footnote
                    else f"reference {reference.number}"
                )
                lack = "is not in the text" if found is None else "gives no address"
                dead_ends.append(f"{shorten(name, 60)} {lack}")
        return Cited(
            tuple(dict.fromkeys(addresses)), tuple(dict.fromkeys(dead_ends)), tuple(footnotes)
        )


def _ended_at(text: str, citations: Sequence[int]) -> str:
    """A stop beside a citation ends its sentence, even where "14 m." looks like an initial."""
    characters = list(text)
    for offset in citations:
        if stop := _STOP.search(text, max(offset - 1, 0), offset + 3):
            characters[stop.start() + 1] = "\n"
    return "".join(characters)


def _marked(sentence: Sentence, references: Sequence[Reference]) -> Sentence:
    if references or sentence.mark == "remark":
        return sentence
    is_lead_in = sentence.text.endswith(":") and is_a_name(sentence.text)
    return sentence.but(mark="remark" if is_lead_in or is_title(sentence.text) else "inference")
