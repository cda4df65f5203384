"""Whether the sources of a filed note still say what it quotes. It never edits a note."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel

from moot.auditing.filed_claims import FiledNote, Quoted
from moot.auditing.reading import Read, Unread, read_sources
from moot.checking.support import Checker, checker_for
from moot.config.settings import Settings
from moot.errors import MootError
from moot.grounding.outgoing import reach_of
from moot.grounding.web.fetch import Fetcher, Reach
from moot.text.words import wording

Verdict = Literal["holds", "reworded", "unsupported", "unread"]

_NO_ADDRESS = Unread("Its source is no page or file that can be read again.")
_BETWEEN_QUOTATIONS = " … "
_SIGN_OF_A_FIGURE = re.compile(r"[<>≤≥$€£¥](?= ?\d)|[%€]")


class RecheckedClaim(BaseModel):
    thread: str
    note: str
    claim: str
    verdict: Verdict
    was: str
    """What the note quotes."""
    now: str = ""
    """What the source says in its place."""
    reason: str = ""
    is_missing: bool = False
    """Whether a source of an `unread` claim no longer exists."""

    @property
    def is_lost(self) -> bool:
        return self.verdict == "unsupported" or self.is_missing


def recheck_notes(
    notes: Sequence[FiledNote], settings: Settings, reach: Reach
) -> Iterator[RecheckedClaim]:
    """Within `reach`, a note may also contact the hosts that its own thread named."""
    fetcher, checker = Fetcher(settings.web), checker_for(settings)
    for note in notes:
        own = reach_of(note.thread, settings.web) if note.thread else reach
        own = own.naming(*reach.named_hosts).but(web=own.web and reach.web)
        try:
            claims = note.claims()
        except MootError as error:
            yield RecheckedClaim(
                thread=note.thread_id,
                note=str(note.path),
                claim="",
                verdict="unread",
                was="",
                reason=str(error),
            )
            continue
        sources = read_sources(
            (q.locator for _, all_ in claims for q in all_ if q.locator), fetcher, own
        )
        for claim, quoted in claims:
            was = _BETWEEN_QUOTATIONS.join(q.quote for q in quoted)
            row = RecheckedClaim(
                thread=note.thread_id,
                note=str(note.path),
                claim=claim,
                verdict="holds",
                was=was,
                now=was,
            )
            yield _rechecked(row, quoted, sources, checker)


@lru_cache(maxsize=32)
def _wording(text: str) -> str:
    """Layout does not count, but "<5" is not "5"."""
    return wording(_SIGN_OF_A_FIGURE.sub(lambda sign: f" {unicodedata.name(sign[0])} ", text))


def _rechecked(
    row: RecheckedClaim,
    quoted: Sequence[Quoted],
    sources: Mapping[str, Read | Unread],
    checker: Checker,
) -> RecheckedClaim:
    read = {q: s for q in quoted if isinstance(s := sources.get(q.locator), Read)}
    unread = [s for q in quoted if isinstance(s := sources.get(q.locator, _NO_ADDRESS), Unread)]
    gone = [
        q
        for q, source in read.items()
        if not q.quote or _wording(q.quote) not in _wording(source.text)
    ]
    if gone:
        texts = [
            text for source in {id(s): s for s in read.values()}.values() for text in source.texts
        ]
        support = checker.examine(row.claim, texts).support
        # The claim may be a step beyond its quotation, so it holds too if that is still said.
        own = [
            checker.examine(q.quote, read[q].texts).support for q in gone if not support.supported
        ]
        is_reworded = support.supported or (not unread and all(s.supported for s in own))
        nearest = (quote for found in own or [support] for quote in found.quotes)
        row.now = _BETWEEN_QUOTATIONS.join(dict.fromkeys(nearest))
        row.verdict, row.reason = (
            ("reworded", "") if is_reworded else ("unsupported", support.reason)
        )
        if not is_reworded and not support.checked:
            row.verdict, row.reason = "unread", f"its source has changed, and {support.reason}"
        elif not is_reworded and not row.now and all(q.is_extract for q in gone):
            row.verdict, row.reason = (
                "unread",
                "the page does not show what the search service gave",
            )
    elif unread:
        row.verdict, row.now = "unread", ""
        row.reason = "; ".join(dict.fromkeys(source.reason.rstrip(".") for source in unread))
        row.is_missing = any(source.is_missing for source in unread)
    return row
