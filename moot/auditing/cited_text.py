"""A text that moot did not write, as sentences and the addresses that each one cites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from moot.auditing.citation_marks import MARK, Marked, Reference
from moot.evidence.blocks import blocks_of
from moot.evidence.prose import is_a_name, sentences_in
from moot.evidence.records import Prose, Sentence
from moot.text.language import language_of
from moot.text.words import shorten, words

_LIST_OF_SOURCES = re.compile(
    r"(?:\d+\.? )?(?:(?:key |selected )?(?:references|sources|citations)|bibliography|works cited"
    r"|(?:foot|end)notes|further reading|quellen(?:angaben|verzeichnis)?|literatur(?:verzeichnis)?"
    r"|références|bibliographie|referencias|fuentes|fonti|参考文献|参考资料) ?[:：]?",
    re.IGNORECASE,
)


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
    return _Reader(Marked(markdown)).read()


class _Reader:
    def __init__(self, marked: Marked) -> None:
        self._marked = marked
        self._filled = blocks_of(marked.tokens)
        self._language = language_of(" ".join(t for _, texts in self._filled for t in texts))
        self._entries = {number: [Reference(address=a)] for number, a in marked.definitions.items()}
        self._listed = self._find_the_list()

    def read(self) -> CitedText:
        blocks, found = [], list[tuple[Sentence, list[Reference]]]()
        columns: tuple[str, ...] = ()
        for index, (block, texts) in enumerate(self._filled):
            if block.kind in ("heading", "header"):
                columns = tuple(self._marked.in_text(name)[0].strip() for name in block.columns)
                block = block.but(text=self._marked.in_text(block.text)[0], columns=columns)
            blocks.append(block)
            if index in self._listed:
                lines = (line for text in texts for line in self._lines(text))
                found += (
                    (Sentence(text=self._entry(x), mark="remark", block=index), []) for x in lines
                )
            elif block.kind == "row":
                found += self._row(index, texts, columns)
            elif texts:
                said, stray = self._sentences(texts[0], index)
                # A citation on a line of its own belongs to the sentence before it.
                found += said
                if found:
                    found[-1][1].extend(stray)
        return CitedText(
            Prose(blocks=tuple(blocks), sentences=tuple(_marked(*pair) for pair in found)),
            tuple(self._resolved(references) for _, references in found),
            self._language,
        )

    def _sentences(
        self, text: str, block: int, cell: int = 0
    ) -> tuple[list[tuple[Sentence, list[Reference]]], list[Reference]]:
        """Each with what it cites, and the references of a text that has no words."""
        # A line that is wrapped goes on in lower case, or after no stop.
        text = re.sub(r"(?<![.!?:。⟧])\n|\n(?=[a-z⟦⟪(])", " ", text)
        plain, references = self._marked.in_text(text)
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
        for offset, reference in references:
            said[max(sum(start < offset for start, _ in spans) - 1, 0)][1].append(reference)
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

    def _find_the_list(self) -> set[int]:
        """The blocks that list sources. Their numbered entries are noted on the way."""
        listed, is_under_heading = set(), False
        last_list = self._last_list_of_links()
        for index, (block, texts) in enumerate(self._filled):
            lines = [line for text in texts for line in self._lines(text)]
            title = block.text if block.kind == "heading" else "".join(lines[:1])
            is_title = _LIST_OF_SOURCES.fullmatch(title.strip()) and block.kind != "row"
            if is_title or block.kind == "heading":
                is_under_heading = bool(is_title)
            entries = {n: line for line in lines if (n := self._opening_number(line))}
            if block.marker[:-1].isdigit() and (is_under_heading or index in last_list):
                entries = entries or {block.marker[:-1]: " ".join(lines)}
            links = {n: self._addresses(line) for n, line in entries.items()}
            if is_under_heading or index in last_list or any(links.values()):
                listed.add(index)
                self._entries.update(links)
        return listed

    def _last_list_of_links(self) -> set[int]:
        """A numbered list that ends a text which cites by number needs no heading."""
        start = len(self._filled)
        while start and self._filled[start - 1].block.marker[:-1].isdigit():
            start -= 1
        items = range(start, len(self._filled))
        linked = sum(bool(self._addresses(" ".join(self._filled[i].texts))) for i in items)
        cites_numbers = any(reference.number for reference in self._marked.references)
        return set(items) if cites_numbers and linked > len(items) / 2 else set()

    def _lines(self, text: str) -> list[str]:
        """Entries on lines of their own, each with the lines that it is wrapped over."""
        entries: list[str] = []
        for line in text.split("\n"):
            if entries and self._opening_number(entries[-1]) and not self._opening_number(line):
                line = f"{entries.pop()} {line}"
            entries.append(line)
        return entries

    def _opening_number(self, line: str) -> str:
        mark = MARK.match(line)
        return self._marked.references[int(mark[1])].number if mark else ""

    def _addresses(self, text: str) -> list[Reference]:
        references = (self._marked.references[int(index)] for index in MARK.findall(text))
        return [reference for reference in references if reference.address]

    def _entry(self, line: str) -> str:
        def spelt_out(mark: re.Match[str]) -> str:
            reference = self._marked.references[int(mark[1])]
            return f" {reference.address or f'[{reference.number or reference.footnote}]'}"

        return " ".join(re.sub("[⟪⟫]", "", MARK.sub(spelt_out, line)).split())

    def _resolved(self, references: Sequence[Reference]) -> Cited:
        addresses, dead_ends, footnotes = list[str](), [], []
        for reference in references:
            found: list[Reference] | None = [reference]
            if reference.footnote:
                text = self._marked.footnotes.get(reference.footnote)
                found = None if text is None else self._addresses(text)
                quotation = re.match(r"\s*“(.*)”", self._entry(text or ""))
                linked = tuple(entry.address.partition("#")[0] for entry in found or ())
                footnotes.append(Footnote(linked, quotation[1] if quotation else ""))
            elif reference.number:
                found = self._entries.get(reference.number)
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


def _marked(sentence: Sentence, references: Sequence[Reference]) -> Sentence:
    if references or sentence.mark == "remark":
        return sentence
    is_lead_in = sentence.text.endswith(":") and is_a_name(sentence.text)
    return sentence.but(mark="remark" if is_lead_in else "inference")
