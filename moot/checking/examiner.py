"""Checking what the panel wrote: support, contradictions, links, and sources at the gate."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from moot.checking.citing import citations_of, cited_text
from moot.checking.support import Checker
from moot.checking.trial import Finding
from moot.config.settings import Settings
from moot.deliberation.gate import dead_sources
from moot.deliberation.plan import SubQuestion
from moot.deliberation.provenance import positions
from moot.deliberation.reading import reading_for
from moot.deliberation.thread import Conflict, Dispute, Inspection, Post, SourceCheck, Thread
from moot.errors import MootError
from moot.evidence.quoting import likest, quote
from moot.evidence.records import Citation, LinkCheck, Passage, Prose, Sentence, Source, Support
from moot.grounding.documents.reading import read_file
from moot.grounding.outgoing import reach_of, would_leak
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.links import check_links
from moot.paths import Places
from moot.store.snapshots import Snapshots
from moot.store.store import Store
from moot.text.words import wording

_DISPUTES_A_STEP = 2
_OTHERS_TRIED = 2
_SURE = 0.9
"""The score from which a sentence gets a citation that its writer did not give."""


class Examiner:
    def __init__(self, places: Places, settings: Settings, fetcher: Fetcher, threads: int) -> None:
        self._places, self._settings, self._fetcher = places, settings, fetcher
        self._store = Store(places)
        # Seats cite passages, and need the memory that the model for whole pages would take.
        self._checker = Checker(settings.checker.but(page_model=""), threads, settings.notes)

    def support(self, thread: Thread, prose: Prose) -> tuple[Sentence, ...]:
        """Each cited sentence with its verdict, and with the quotations that it was judged on.

        What the editor left uncited is cited after all, if a passage surely supports it.
        """
        is_editors = not isinstance(prose, Post) or prose.role == "editor"

        def examined(sentence: Sentence) -> Sentence:
            if sentence.support:
                return sentence
            if sentence.citations:
                return self._judged(thread, sentence)
            # One that is taken from a seat's claim keeps that claim's mark.
            is_open = is_editors and sentence.mark == "inference" and not sentence.origins
            return self._with_source(thread, sentence) if is_open else sentence

        return tuple(map(examined, prose.sentences))

    def links(self, thread: Thread, post: Post) -> tuple[LinkCheck, ...]:
        cited = [source.locator for source in _cited(thread, post) if source.kind == "web"]
        # Checking a URL sends it, and a model may have built one from a note.
        withheld = [
            url
            for url in post.recalled
            if url not in cited and would_leak(thread, url, self._store)
        ]
        urls = [url for url in dict.fromkeys([*cited, *post.recalled]) if url not in withheld]
        why = "not sent, since it holds words found only in your notes"
        return (
            *check_links(urls, self._fetcher, reach_of(thread, self._settings.web)),
            *(LinkCheck(url=url, verdict="skipped", detail=why) for url in withheld),
        )

    def conflicts(self, thread: Thread) -> tuple[Conflict, ...]:
        claims = positions(thread)
        pairs = self._checker.contradictions([(claim.seat, claim.text) for claim in claims])
        return tuple(Conflict(first=claims[i], second=claims[j], score=s) for i, j, s in pairs)

    def disputes(self, thread: Thread) -> tuple[Dispute, ...]:
        """Where a quoted answer is contradicted by another source's word on the same question."""
        found: dict[frozenset[str], Dispute] = {}
        for step in thread.steps:
            rivals = _rivals(thread, step)
            quoted = [citation for citation, _ in rivals]
            sides = [(citation.source, words) for citation, words in rivals]
            own: dict[frozenset[str], Dispute] = {}
            for first, second, _ in self._checker.contradictions(sides):
                pair = frozenset((quoted[first].quote, quoted[second].quote))
                if len(pair) == 2:
                    own.setdefault(pair, Dispute(first=quoted[first], second=quoted[second]))
            found.update(islice(own.items(), _DISPUTES_A_STEP))
        return tuple(found.values())

    def inspect(self, thread: Thread) -> Inspection:
        conclusion = thread.conclusion
        assert conclusion is not None
        return Inspection(
            links=self.links(thread, conclusion),
            sources=tuple(self._recheck(thread, conclusion, s) for s in _cited(thread, conclusion)),
        )

    def unload(self) -> None:
        self._checker.unload()

    def _judged(self, thread: Thread, sentence: Sentence) -> Sentence:
        cited = [thread.passage(h) for h in dict.fromkeys(c.passage for c in sentence.citations)]
        independent = [p for p in cited if not thread.source(p.source).panel_output_of]
        try:
            passages = independent or cited
            finding = self._examine(thread, sentence, passages)
            if not finding.support.supported and passages != cited:
                passages, finding = cited, self._examine(thread, sentence, cited)
            # Models mix handles up, so where the cited passages are silent, like ones are tried.
            support = finding.support
            is_silent = support.checked and not (support.supported or support.is_contrary)
            for other in _like_passages(thread, sentence) if is_silent else ():
                second = self._examine(thread, sentence, [other])
                if second.support.supported:
                    passages, finding = [other], second
                    break
        except MootError as error:
            support = Support(supported=False, score=0, quote="", checked=False, reason=str(error))
            return sentence.but(support=support)
        shown = citations_of(finding, passages) if finding.support.checked else ()
        if not finding.support.supported:
            # Whoever mends it, or doubts the flag, needs every passage that it named.
            shown += tuple(
                c for c in sentence.citations if all(c.passage != s.passage for s in shown)
            )
        return sentence.but(support=finding.support, citations=shown)

    def _with_source(self, thread: Thread, sentence: Sentence) -> Sentence:
        # The check of a cited sentence reports a checker that cannot run.
        with suppress(MootError):
            for passage in _like_passages(thread, sentence):
                finding = self._examine(thread, sentence, [passage])
                if finding.support.supported and finding.support.score >= _SURE:
                    citations = citations_of(finding, [passage])
                    return sentence.but(mark="cited", support=finding.support, citations=citations)
        return sentence

    def _examine(self, thread: Thread, sentence: Sentence, passages: Sequence[Passage]) -> Finding:
        texts = [cited_text(thread.source(passage.source), passage) for passage in passages]
        return self._checker.examine(_claim_of(sentence), texts)

    def _recheck(self, thread: Thread, conclusion: Post, source: Source) -> SourceCheck:
        citations = [c for c in conclusion.citations if c.source == source.id]
        snapshot = Snapshots(self._places, thread).text(source) or ""
        check = SourceCheck(
            source=source.id,
            quotes_not_in_snapshot=tuple(
                c.quote for c in citations if snapshot[c.start : c.end] != c.quote
            ),
        )
        live = self._live_text(thread, source)
        if live is None or not snapshot or (now := wording(live)) == wording(snapshot):
            return check
        gone = (c.quote for c in citations if wording(c.quote) not in now)
        return check.but(changed=True, quotes_gone=tuple(dict.fromkeys(gone)))

    def _live_text(self, thread: Thread, source: Source) -> str | None:
        """None where there is nothing to compare: a service's extract is not the page's text."""
        if source.kind == "machine" or source.service:
            return None
        try:
            if source.kind == "web":
                return self._fetcher.read(source.locator, reach_of(thread, self._settings.web)).text
            return read_file(source.locator).text
        except MootError:
            # The link check speaks for a page. A file that is gone no longer says anything.
            return None if source.kind == "web" else ""


def _like_passages(thread: Thread, sentence: Sentence) -> list[Passage]:
    """Of the sources' passages that were read and that it does not cite, those with its words."""
    cited, dead = {citation.passage for citation in sentence.citations}, dead_sources(thread)
    read = (handle for step in thread.steps for handle in reading_for(thread, step))
    others = (thread.passage(handle) for handle in (*thread.core, *read) if handle not in cited)
    usable = (
        p for p in others if not (p.source in dead or thread.source(p.source).panel_output_of)
    )
    return likest(sentence.text, usable)[:_OTHERS_TRIED]


def _claim_of(sentence: Sentence) -> str:
    """A cell that opens with its column's name stands alone, and its row's would only mislead."""
    column = sentence.subject.rpartition(", ")[2]
    is_whole = sentence.text.startswith(column) and sentence.text.endswith(".")
    return sentence.text if is_whole else sentence.statement


def _rivals(thread: Thread, step: SubQuestion) -> list[tuple[Citation, str]]:
    """Each quotation with what it is taken to say.

    The answers, what they quote, and the nearest sentence of each other source that was read.
    """
    quoted = step.citations
    for passage in map(thread.passage, reading_for(thread, step) if quoted else ()):
        is_own_output = thread.source(passage.source).panel_output_of
        if not is_own_output and all(citation.source != passage.source for citation in quoted):
            quoted += quote(passage, quoted[0].quote, thread.brief.language, about=step.text)[:1]
    answers = ((found.citations[0], found.text) for found in step.findings)
    return list(dict.fromkeys([*answers, *((citation, citation.quote) for citation in quoted)]))


def _cited(thread: Thread, post: Post) -> list[Source]:
    return list(dict.fromkeys(thread.source(citation.source) for citation in post.citations))
