"""Whether the sources of a filed note still say what it quotes. It never edits a note."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel

from moot.auditing.filed_claims import FiledNote, Quoted
from moot.auditing.judges import Claim, Judge
from moot.auditing.reading import Read, Unread, read_sources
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
    judge: str = ""
    """`encoder`, or the model's name. Empty if no quotation had changed."""

    @property
    def is_lost(self) -> bool:
        return self.verdict == "unsupported" or self.is_missing


def recheck_notes(
    notes: Sequence[FiledNote], settings: Settings, reach: Reach, judge: Judge
) -> Iterator[RecheckedClaim]:
    """Within `reach`, a note may also contact the hosts that its own thread named."""
    fetcher = Fetcher(settings.web)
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
        owner_words = note.thread.owner_words if note.thread else ()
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
            yield _rechecked(row, quoted, sources, judge, owner_words)


@lru_cache(maxsize=32)
def _wording(text: str) -> str:
    """Layout does not count, but "<5" is not "5"."""
    return wording(_SIGN_OF_A_FIGURE.sub(lambda sign: f" {unicodedata.name(sign[0])} ", text))


def _rechecked(
    row: RecheckedClaim,
    quoted: Sequence[Quoted],
    sources: Mapping[str, Read | Unread],
    judge: Judge,
    owner_words: Sequence[str],
) -> RecheckedClaim:
    read = {q: s for q in quoted if isinstance(s := sources.get(q.locator), Read)}
    unread = [s for q in quoted if isinstance(s := sources.get(q.locator, _NO_ADDRESS), Unread)]
    gone = [
        q
        for q, source in read.items()
        if not q.quote or _wording(q.quote) not in _wording(source.text)
    ]
    if gone:
        distinct = list({source.source.id: source for source in read.values()}.values())
        (whole,) = judge.opinions([Claim(row.claim, distinct)], owner_words)
        # The claim may be a step beyond its quotation, so it holds too if that is still said.
        own = judge.opinions([Claim(q.quote, [read[q]]) for q in gone if not whole.holds])
        is_reworded = whole.holds or (not unread and all(opinion.holds for opinion in own))
        nearest = (c.quote for opinion in own or [whole] for c in opinion.citations)
        row.now, row.judge = _BETWEEN_QUOTATIONS.join(dict.fromkeys(nearest)), whole.judge
        reason = whole.check.reason
        row.verdict, row.reason = ("reworded", "") if is_reworded else ("unsupported", reason)
        if not is_reworded and not whole.check.verdict:
            row.verdict, row.reason = "unread", f"its source has changed, and {reason}"
        elif not is_reworded and not row.now and all(q.is_extract for q in gone):
            row.verdict = "unread"
            row.reason = "the page does not show what the search service gave"
    elif unread:
        row.verdict, row.now = "unread", ""
        row.reason = "; ".join(dict.fromkeys(source.reason.rstrip(".") for source in unread))
        row.is_missing = any(source.is_missing for source in unread)
    return row
