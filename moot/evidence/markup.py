"""The markup that models write, and reading it into sentences that are cited or marked.

A citation follows its sentence: `The default is 4096 bytes. [S2 "a sentence of passage S2"]`.
The quotation may be left out. Nothing that a model writes is trusted: a handle must be one
that it was shown, and a quotation is always taken from the passage itself.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from moot.evidence.records import Citation, Mark, Passage, Sentence
from moot.text.sentences import sentence_spans
from moot.text.words import coverage, terms

ABSTAIN = "The sources do not answer this."
UNSURE = "No passage clearly answers"

_MIN_COVERAGE = 0.45
_NEARLY_AS_GOOD = 0.9
_SHORTLIST = 3

# In round brackets a handle counts only at a sentence's end: "object storage (S3)" is prose.
_HANDLES = re.compile(
    r"""[^\S\n]*(?:[\[【]|\((?=S\d+\)\s*(?:[.\n]|$)))(S\d+(?:\s*[,;]\s*S\d+)*)"""
    r"""(?:[\])】]|[:,]?\s*["“])""",
    re.I,
)
_QUOTE_END = re.compile(r"""["”]\.?[\])]""")
_LABEL = re.compile(r"\s*[\[(]\*?(inference|hypothesis|flagged[^\])]*)\*?[\])]", re.I)
_FAKE_REFERENCE = re.compile(r"(?<![\w\]])\[\^?\d+\](?!\()|\[source:[^\]]*\]", re.I)
_BULLET = re.compile(r"^\s*(?:#+|>+|[-*•]|\d+[.)])\s+", re.M)
_BOLD = re.compile(r"(?<![\w`*])\*\*(?=\S)([^*\n]+)(?<=\S)\*\*(?![\w*])")
# Only names of sections count as headings: any other line might assert something.
_SECTION = (
    "(?:answer|conclusion|facts?|findings|evidence|interpretation|analysis|recommendations?|risks?"
    "|open questions?|summary|objections?|disagreements?|caveats?)"
)
_HEADING = re.compile(rf"^[#* ]*({_SECTION})[*: ]*$", re.M | re.I)
_LINK = re.compile(r"!?\[([^\]]*)\]\((\S+?)\)")
_QUOTED = re.compile(
    r"""["“„«»「]([^"“”„«»「」]+)["”“«»」]|(?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['’](?!\w)"""
)
_DOUBLE_MARKS = re.compile(r"""["“”„«»]""")
_IDENTIFIER = re.compile(r"[^\W_]+(?:_[^\W_]+)+")
_HEDGE = re.compile(r"\b(may|might|could|perhaps|possibly|probably|likely)\b", re.I)


def cite(handle: str, quote: str) -> str:
    return f'[{handle} "{quote}"]'


def abstains(sentence: str) -> bool:
    return sentence.lower().strip('“"*').startswith((ABSTAIN.lower().rstrip("."), UNSURE.lower()))


def defuse(text: str) -> str:
    """Page or chat text for a prompt, with nothing in it that looks like a handle."""
    return re.sub(r"\[(?=S\d)", "[ ", text, flags=re.I)


def without_markup(text: str) -> str:
    """A post in the making, for watching: handles stay, quotations go."""
    return re.sub(r'(\[S\d+) ".*?"\]', r"\1]", text)


def closest(claim: str, sentences: Sequence[str]) -> list[int]:
    """The few sentences that share enough words with a claim to be worth citing for it."""
    wanted = _features(claim)
    shared = [wanted & _features(sentence) for sentence in sentences]
    # A word that most sentences have says little about which one is meant.
    counts = Counter(term for common in shared for term in common)
    weights = [
        sum(math.log(1 + len(shared) / counts[term]) for term in common) for common in shared
    ]
    good = [
        i
        for i, common in enumerate(shared)
        if common and len(common) >= _MIN_COVERAGE * len(wanted)
    ]
    good.sort(key=lambda i: (-round(weights[i], 6), len(sentences[i])))
    return [i for i in good[:_SHORTLIST] if weights[i] >= _NEARLY_AS_GOOD * weights[good[0]]]


def _features(text: str) -> frozenset[str]:
    """An identifier counts whole too: `page_size` is not `DEFAULT_PAGE_SIZE`."""
    return terms(text).union(_IDENTIFIER.findall(text.lower()))


@dataclass
class _Piece:
    text: str
    paragraph: int
    is_remark: bool = False
    label: str = ""
    cites: list[tuple[Passage, str]] = field(default_factory=list)
    """Each with the quotation as the model gave it."""


def read_post(
    text: str,
    passages: Sequence[Passage],
    remarks: Sequence[str] = (),
    quotable_words: str = "",
    language: str = "en",
) -> tuple[Sentence, ...]:
    """Every sentence of a post, each with its citations or its mark.

    `remarks` are wordings that moot offered. `quotable_words` is what else the model was
    shown, from which it may quote. With no passages at all, everything is a hypothesis.
    """
    by_handle = {passage.handle: passage for passage in passages}
    pieces: list[_Piece] = []
    for number, paragraph in enumerate(re.split(r"\n\s*\n", text)):
        ahead: list[tuple[Passage, str]] = []
        for kind, value, quote in _scan(paragraph, by_handle, remarks):
            known = len(pieces)
            if kind == "remark":
                pieces.append(_Piece(value, number, is_remark=True))
            elif kind == "prose":
                _add_prose(pieces, value, number, language)
                if pieces[known:]:
                    pieces[known].cites += ahead
                    ahead = []
            elif kind == "opening handle":
                ahead += [(by_handle[value], quote)] if value in by_handle else []
            elif not pieces or pieces[-1].is_remark:
                continue
            elif kind == "label":
                pieces[-1].label = value
            elif value in by_handle:
                pieces[-1].cites.append((by_handle[value], quote))
    seen = _folded(" ".join([quotable_words, *(passage.text for passage in passages)]))
    return tuple(
        Sentence(
            text=piece.text if piece.is_remark else _unquote_inventions(piece.text, seen),
            mark=_mark(piece, bool(passages)),
            citations=tuple(
                dict.fromkeys(_locate(*cited, piece.text, language) for cited in piece.cites)
            ),
            paragraph=piece.paragraph,
        )
        for piece in pieces
    )


def _scan(
    text: str, passages: dict[str, Passage], remarks: Sequence[str]
) -> Iterator[tuple[str, str, str]]:
    """(kind, value, quotation) for each stretch of prose, remark, label and handle."""
    patterns = [_HANDLES, _LABEL, _HEADING]
    if remarks:
        longest_first = sorted(remarks, key=len, reverse=True)
        patterns.append(re.compile("|".join(map(re.escape, longest_first))))
    position = 0
    while found := [match for p in patterns if (match := p.search(text, position))]:
        match = min(found, key=lambda m: m.start())
        yield "prose", text[position : match.start()], ""
        position = match.end()
        if match.re is _LABEL:
            yield "label", match[1].lower(), ""
        elif match.re is _HEADING:
            yield "remark", f"{match[1]}:", ""
        elif match.re is not _HANDLES:
            yield "remark", match[0], ""
        else:
            handles = re.findall(r"S\d+", match[1].upper())
            quote = ""
            if match[0][-1] not in "])】":
                quote, position = _read_quotation(text, position, passages.get(handles[0]))
            # One that opens a line and has words after it belongs to those words.
            opens = text[: match.start()][-1:] in ("", "\n") and re.match(r" *\w", text[position:])
            yield from (("opening handle" if opens else "handle", h, quote) for h in handles)
    yield "prose", text[position:], ""


def _read_quotation(text: str, start: int, passage: Passage | None) -> tuple[str, int]:
    """A quotation may hold what looks like its own end, so take the longest that is real."""
    ends = list(_QUOTE_END.finditer(text, start))
    if real := [end for end in ends if passage and text[start : end.start()] in passage.text]:
        return text[start : real[-1].start()], real[-1].end()
    quote = text[start:].partition("]")[0]
    return quote.strip('"”'), start + len(quote) + 1


def _add_prose(pieces: list[_Piece], prose: str, paragraph: int, language: str) -> None:
    prose = _LINK.sub(r"\1 (\2)", _FAKE_REFERENCE.sub("", prose))
    prose = "".join(
        c for c in _BOLD.sub(r"\1", _BULLET.sub("", prose)) if c.isprintable() or c.isspace()
    )
    last = pieces[-1] if pieces else None
    # A citation may stand before the full stop, or in the middle of its sentence.
    continues = (
        last is not None
        and last.paragraph == paragraph
        and not re.search(r"""[.!?:。！？]["'”’)]*$""", last.text)
        and not re.match(r"\s*\n|\s+[A-Z]", prose)
    )
    for start, end in sentence_spans(prose, language):
        sentence = " ".join(prose[start:end].split())
        if last and continues:
            last.text += sentence if sentence[0] in ".,;:!?。，" else f" {sentence}"
        elif re.search(r"\w", sentence):
            pieces.append(_Piece(sentence.lstrip(".,; "), paragraph))
        continues = False


def _locate(passage: Passage, quote: str, claim: str, language: str) -> Citation:
    """The model's quotation if it is real, or else the sentence nearest to the claim."""
    start = passage.text.find(quote) if len(terms(quote)) > 1 else -1
    end = start + len(quote)
    if start < 0:
        start, end = max(
            sentence_spans(passage.text, language) or [(0, len(passage.text))],
            key=lambda span: coverage(f"{claim} {quote}", passage.text[span[0] : span[1]]),
        )
    return Citation(
        source=passage.source,
        passage=passage.handle,
        quote=passage.text[start:end],
        start=passage.start + start,
        end=passage.start + end,
        page=passage.page,
    )


def _folded(text: str) -> str:
    return " ".join(text.lower().split())


def _unquote_inventions(sentence: str, seen: str) -> str:
    """Words that nobody wrote lose their quotation marks. A quoted term or two is no quotation."""

    def judge(match: re.Match[str]) -> str:
        inner = match[1] or match[2]
        is_term = len(inner.split()) < 3 and len(inner) < 30
        return match[0] if is_term or _folded(inner).strip(".,…") in seen else inner

    judged = _QUOTED.sub(judge, sentence)
    # Half of a quotation that runs over several sentences cannot be checked.
    is_unpaired = len(_DOUBLE_MARKS.findall(judged)) % 2 and not re.search(r'\d"', judged)
    return _DOUBLE_MARKS.sub("", judged) if is_unpaired else judged


def _mark(piece: _Piece, has_sources: bool) -> Mark:
    if piece.is_remark:
        return "remark"
    if piece.cites:
        return "cited"
    if not has_sources or piece.label == "hypothesis":
        return "hypothesis"
    return "hypothesis" if not piece.label and _HEDGE.search(piece.text) else "inference"
