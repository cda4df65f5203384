"""Each sentence with its mark, and each of its quotations in the text that surrounds it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from moot.deliberation.discussion import ClaimRef, Post
from moot.deliberation.provenance import origins, same_source
from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, LinkCheck, Passage, Sentence, Source
from moot.render.marks import aside, mark_of
from moot.render.quotations import stretches_of
from moot.store.snapshots import Snapshots

CONTEXT_CHARACTERS = 220
"""On each side of a quotation. With more, it would open out of sight on a phone."""
_LONGEST_WORD = 30

MEANINGS = {
    "cited": "Its quotation states it, in the judge’s view. The judge can be wrong.",
    "applied": "It follows from its quotations and from what the owner said.",
    "computed": "moot worked it out. The statement and its inputs are shown.",
    "flagged": "Its source may not support it.",
    "contradicted": "A source says otherwise.",
    "not checked": "It cites a passage, but no judge has compared the two.",
    "earlier panel output": "It cites only what moot wrote before: no independent support.",
    "inference": "The model’s own reasoning. It cites no passage.",
    "hypothesis": "The model’s guess.",
    "rejected by the owner": "The owner ruled this claim out.",
    "unread": "What it cites could not be read or compared with it.",
    "uncited": "It cites nothing.",
}


@dataclass(frozen=True)
class Quotation:
    citation: Citation
    source: Source
    heading: str
    link: LinkCheck | None
    before: str = ""
    after: str = ""
    is_code: bool = False
    fault: str = ""
    """Why it cannot be shown in its snapshot."""


@dataclass(frozen=True)
class Statement:
    anchor: str
    sentence: Sentence
    mark: str
    """A key of MEANINGS, or empty for a remark."""
    reason: str
    quotations: tuple[Quotation, ...]
    numbers: tuple[int, ...]
    """Of its quotations in its post, as in the Markdown."""
    origins: tuple[ClaimRef, ...] = ()
    author: str = ""
    home: str = "conclusion"
    """The id of the part of the page in which it stands."""
    is_accepted: bool = False
    aside: str = ""
    against: tuple[Quotation, ...] = ()
    """What contradicts it, and is not among its own quotations."""

    @property
    def last_numbers(self) -> list[int]:
        """Those that follow the sentence. The others stand inside it, where its author put them."""
        inside = {run.handle for run in self.sentence.runs}
        numbered = zip(self.numbers, self.sentence.citations, strict=False)
        placed = {number for number, citation in numbered if citation.passage in inside}
        return [number for number in self.numbers if number not in placed]


class Statements:
    """Those of a whole thread. Only cited snapshots are read, and each of them once."""

    def __init__(self, thread: Thread, snapshots: Snapshots) -> None:
        self._thread, self._snapshot = thread, cache(snapshots.text)
        distinct = same_source(thread)
        posts = [thread.conclusion, *thread.in_order] if thread.conclusion else thread.in_order
        self.sources = list(dict.fromkeys(distinct[c.source] for p in posts for c in p.citations))
        """Those that are cited, the conclusion's first."""
        self.of_post = {
            post.id: [self._statement(post, place) for place in range(len(post.sentences))]
            for post in thread.posts
        }

    @property
    def claims(self) -> list[Statement]:
        return [statement for post in self.of_post.values() for statement in post if statement.mark]

    @property
    def unverifiable(self) -> list[Quotation]:
        return [q for claim in self.claims for q in claim.quotations if q.fault]

    def tally(self, post: Post) -> dict[str, int]:
        counts = Counter(statement.mark for statement in self.of_post[post.id])
        return {mark: counts[mark] for mark in MEANINGS if counts[mark]}

    def links(self, post: Post) -> dict[str, LinkCheck]:
        """The latest verdict on each address, which for the conclusion is the gate's."""
        gate = self._thread.gate if post.id == self._thread.closing.conclusion_id else None
        return {check.url: check for check in (*post.links, *(gate.links if gate else ()))}

    def _statement(self, post: Post, place: int) -> Statement:
        sentence = post.sentences[place]
        mark, reason = mark_of(self._thread, sentence)
        is_derived = post.role == "editor" and sentence.mark != "remark"
        verdict = self._thread.verdict_on(sentence)
        return Statement(
            anchor=f"{post.id}-{place + 1}",
            sentence=sentence,
            mark=mark,
            reason=reason,
            quotations=tuple(self._quotation(post, c) for c in sentence.citations),
            numbers=tuple(post.citations.index(c) + 1 for c in sentence.citations),
            origins=tuple(origins(self._thread, sentence)) if is_derived else (),
            author=post.seat,
            home="conclusion" if post.id == self._thread.closing.conclusion_id else post.id,
            is_accepted=bool(verdict and verdict.accepted),
            aside=aside(self._thread, sentence),
            against=tuple(
                self._quotation(post, citation)
                for citation in (sentence.check.against if sentence.check else ())
                if citation not in sentence.citations
            ),
        )

    def _quotation(self, post: Post, citation: Citation) -> Quotation:
        source = self._thread.source(citation.source)
        passage, link = self._thread.passage(citation.passage), self.links(post).get(source.locator)
        return quotation_in(self._snapshot(source), citation, source, passage, link)


def quotation_in(
    snapshot: str | None,
    citation: Citation,
    source: Source,
    passage: Passage,
    link: LinkCheck | None = None,
) -> Quotation:
    heading = passage.heading
    if snapshot is None:
        return Quotation(citation, source, heading, link, fault="is missing or damaged")
    if snapshot[citation.start : citation.end] != citation.quote:
        return Quotation(citation, source, heading, link, fault="does not hold the quotation")
    before, after = _before(snapshot, citation.start), _after(snapshot, citation.end)
    is_code = any(stretch.language is not None for stretch in stretches_of(passage, citation))
    return Quotation(citation, source, heading, link, before, after, is_code)


def _before(text: str, start: int) -> str:
    if start <= CONTEXT_CHARACTERS:
        return _compact(text[:start]).lstrip()
    stretch = text[start - CONTEXT_CHARACTERS : start]
    return "… " + _compact(re.sub(rf"\A\S{{0,{_LONGEST_WORD}}}\s+", "", stretch))


def _after(text: str, end: int) -> str:
    stretch = text[end : end + CONTEXT_CHARACTERS]
    if end + CONTEXT_CHARACTERS >= len(text):
        return _compact(stretch).rstrip()
    return _compact(re.sub(rf"\s+\S{{0,{_LONGEST_WORD}}}\Z", "", stretch)) + " …"


def _compact(text: str) -> str:
    """Line breaks are shown, and a run of them would fill the screen."""
    return re.sub(r"\n\s*\n", "\n\n", text)
