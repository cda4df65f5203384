"""Whether a text's sources support its sentences. Ray takes no part."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from moot.auditing.cited_text import Cited, CitedText, read_cited_text
from moot.auditing.judges import Claim, Judge, Opinion, appointed
from moot.auditing.reading import Read, Unread, read_sources
from moot.auditing.text_file import markdown_of
from moot.config.panel import Panel
from moot.errors import UsageError
from moot.evidence.records import Sentence
from moot.export.report.page import render_audit
from moot.export.report.statements import Statement, quotation_in
from moot.grounding.documents.converters.process import BY_OCR
from moot.grounding.web.fetch import Fetcher, Reach
from moot.models.files.progress import Report
from moot.paths import Places, private_directory, write_atomically
from moot.text.urls import is_url

MOST_CITED, MOST_SOURCES, MOST_CHARACTERS = 1000, 300, 500_000

Verdict = Literal["supported", "unsupported", "unread", "uncited"]
_MARKS = {"supported": "cited", "unsupported": "flagged", "unread": "unread", "uncited": "uncited"}


class AuditedSentence(BaseModel):
    sentence: str
    urls: list[str]
    """What it cites: web addresses, and files beside the text."""
    verdict: Verdict
    quote: str = ""
    """What supports it, or else what comes nearest."""
    score: float | None = None
    """The encoder's. A model gives none."""
    reason: str = ""
    """Why it is unsupported or unread."""
    quotes: list[str] = []
    """Every stretch that it was judged on."""
    cautions: list[str] = []
    """Why those may have been misread, such as OCR."""
    derived: list[str] = []
    judge: str = ""
    """`encoder`, or the model's name. Empty if nothing was compared."""


@dataclass(frozen=True)
class Audit:
    sentences: list[AuditedSentence]
    report: Path
    missing: list[str]
    """Cited addresses at which nothing exists."""
    notice: str
    """Who judged, and why."""

    @property
    def holds(self) -> bool:
        return not self.missing and all(s.verdict != "unsupported" for s in self.sentences)


def audit_file(
    file: Path,
    panel: Panel,
    reach: Reach,
    report: Report,
    progress: Callable[[str], None] = lambda _: None,
) -> Audit:
    text = _within_limits(file)
    addresses = list(dict.fromkeys(a for cited in text.cited for a in cited.addresses))
    judged = list[tuple[Sentence, AuditedSentence]]()
    with appointed(panel, report) as judge:
        progress(f"Reading {len(addresses)} sources")
        sources = _sources(addresses, file.resolve().parent, Fetcher(panel.settings.web), reach)
        pairs = zip(text.prose.sentences, text.cited, strict=True)
        for _, paragraph in groupby(pairs, lambda pair: pair[0].block):
            progress(f"Checking sentence {len(judged) + 1} of {len(text.cited)}")
            judged += _judged(list(paragraph), sources, judge)
    return Audit(
        [row for sentence, row in judged if sentence.mark != "remark"],
        _write_report(panel.places, file, text, judged, sources, judge.notice),
        [address for address, s in sources.items() if isinstance(s, Unread) and s.is_missing],
        judge.notice,
    )


def _within_limits(file: Path) -> CitedText:
    def require(count: int, most: int, things: str) -> None:
        if count > most:
            raise UsageError(
                f"{file} has {count:,} {things}, and an audit takes {most:,}. Split it."
            )

    markdown = markdown_of(file)
    require(len(markdown), MOST_CHARACTERS, "characters")
    text = read_cited_text(markdown)
    if not text.prose.claims:
        raise UsageError(f"{file} has no sentence to audit.")
    require(sum(bool(cited.addresses) for cited in text.cited), MOST_CITED, "cited sentences")
    require(len({a for cited in text.cited for a in cited.addresses}), MOST_SOURCES, "sources")
    return text


def _sources(
    addresses: Sequence[str], folder: Path, fetcher: Fetcher, reach: Reach
) -> dict[str, Read | Unread]:
    """A stranger's text may point at any file, so only those in its own folder are read."""
    locators = {address: address for address in addresses if is_url(address)}
    for address in (a for a in addresses if a not in locators and "\0" not in a):
        path = (folder / address.removeprefix("file://")).resolve()
        if path.is_relative_to(folder) and ":" not in address.removeprefix("file:"):
            locators[address] = str(path)
    read = read_sources(locators.values(), fetcher, reach)
    return {
        address: read[locators[address]]
        if address in locators
        else Unread(f"{address} is no web page, and no file in the text's own folder.")
        for address in addresses
    }


def _judged(
    paragraph: Sequence[tuple[Sentence, Cited]], sources: Mapping[str, Read | Unread], judge: Judge
) -> Iterator[tuple[Sentence, AuditedSentence]]:
    claims = {
        place: Claim(sentence.statement, read)
        for place, (sentence, cited) in enumerate(paragraph)
        if sentence.mark == "cited"
        and (read := [s for a in cited.addresses if isinstance(s := sources[a], Read)])
    }
    opinions = dict(zip(claims, judge.opinions(list(claims.values())), strict=True))
    for place, (sentence, cited) in enumerate(paragraph):
        if opinion := opinions.get(place):
            sentence = sentence.but(check=opinion.check, citations=opinion.citations)
        yield sentence, _row(sentence, cited, [sources[a] for a in cited.addresses], opinion)


def _row(
    sentence: Sentence, cited: Cited, its: Sequence[Read | Unread], opinion: Opinion | None
) -> AuditedSentence:
    row = AuditedSentence(
        sentence=sentence.statement, urls=list(cited.addresses), verdict="uncited"
    )
    if sentence.mark != "cited":
        return row
    gaps = [*cited.dead_ends, *(source.reason for source in its if isinstance(source, Unread))]
    row.verdict, reasons = "unread", gaps
    if opinion:
        check = opinion.check
        row.quote, row.quotes = opinion.quote, [citation.quote for citation in opinion.citations]
        row.judge, row.score, row.derived = opinion.judge, check.score, [*check.derived]
        missed = [gap for source in its if isinstance(source, Read) for gap in source.gaps]
        is_scanned = any(BY_OCR in citation.place for citation in opinion.citations)
        row.cautions = [BY_OCR] * is_scanned + missed
        reasons = [check.reason, *gaps, *missed]
        if opinion.holds:
            row.verdict, reasons = "supported", []
        # What one source lacks may stand in another that could not be read.
        elif check.verdict and not gaps:
            row.verdict = "unsupported"
    row.reason = "; ".join(reason.rstrip(".") for reason in reasons)
    return row


def _write_report(
    places: Places,
    file: Path,
    text: CitedText,
    judged: Sequence[tuple[Sentence, AuditedSentence]],
    sources: Mapping[str, Read | Unread],
    notice: str,
) -> Path:
    at = datetime.now(UTC)
    parent = private_directory(places.audits)
    folder = Path(tempfile.mkdtemp(prefix=f"{at:%Y%m%d-%H%M%S}-", dir=parent))
    read = [source for source in sources.values() if isinstance(source, Read)]
    for source in read:
        snapshot = private_directory(folder / "snapshots") / f"{source.source.id}.txt"
        write_atomically(snapshot, source.text)
    homes = {passage.handle: (source, passage) for source in read for passage in source.passages}
    numbers = {address: number for number, address in enumerate(sources, 1)}
    statements = [
        Statement(
            anchor=f"s{place}",
            sentence=sentence,
            mark="" if sentence.mark == "remark" else _MARKS[row.verdict],
            reason=row.reason,
            quotations=tuple(
                quotation_in(source.text, citation, source.source, passage)
                for citation in sentence.citations
                for source, passage in [homes[citation.passage]]
            ),
            numbers=tuple(numbers[address] for address in row.urls),
        )
        for place, (sentence, row) in enumerate(judged, 1)
    ]
    listed = [(a, s.source if isinstance(s, Read) else s.reason) for a, s in sources.items()]
    page = render_audit(file.name, at, text.language, text.prose, statements, listed, notice)
    write_atomically(folder / "report.html", page)
    return folder / "report.html"
