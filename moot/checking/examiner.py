"""Checking what the panel wrote: its form, its links, its sources at the gate, and who judges."""

import time
from collections.abc import Sequence

from moot.checking import form
from moot.checking.appointment import Scores
from moot.checking.citing import check_of, citations_of, cited_text
from moot.checking.code_names import unsourced
from moot.checking.scoring import RESTATES
from moot.checking.support import Checker
from moot.config.settings import Settings
from moot.deliberation.closing import Inspection, SourceCheck
from moot.deliberation.discussion import Post
from moot.deliberation.events import Appointed, Reviewed
from moot.deliberation.thread import Thread
from moot.errors import MootError
from moot.evidence.records import Block, Check, LinkCheck, Passage, Sentence, Source
from moot.grounding.documents.reading import read_file
from moot.grounding.outgoing import reach_of
from moot.grounding.web.fetch import Fetcher
from moot.grounding.web.links import check_links
from moot.paths import Places
from moot.store.snapshots import Snapshots
from moot.tasks.trial import trial
from moot.text.words import coverage, wording

_MOST_NEAR = 3
_ENCODER_JUDGES = "The encoder judges, and it doubts many sound sentences that apply a passage"


class Examiner:
    def __init__(self, places: Places, settings: Settings, fetcher: Fetcher, threads: int) -> None:
        self._places, self._settings, self._fetcher = places, settings, fetcher
        self._scores = Scores(places, settings.checker)
        # Seats cite passages, and need the memory that the model for whole pages would take.
        self._checker = Checker(settings.checker.but(page_model=""), threads, settings.notes)

    def appoint(self, thread: Thread) -> Appointed:
        choice, model = thread.bench.judge, thread.bench.critic.model
        encoder = Appointed(at=time.time(), key="", who="encoder")
        if choice == "model":
            return encoder.but(who="model")
        if not self._settings.checker.languages:
            return encoder
        if choice == "encoder":
            return encoder.but(notice=f"{_ENCODER_JUDGES}. The setting `judge` chose it.")
        if (score := self._scores.of(model)) is None and thread.judge.who == "undecided":
            notice = f"{model.label} takes the judge's trial, which is remembered."
            return encoder.but(who="on trial", cases=len(trial().cases), notice=notice)
        try:
            score = score or self._scores.record(model, thread.judge.answers, self._checker)
        except MootError as error:
            return encoder.but(notice=f"The judge's trial could not be scored. {error}")
        if score.has_passed:
            return encoder.but(who="model", notice=f"{model.label} judges. It scored {score}.")
        return encoder.but(notice=f"{_ENCODER_JUDGES}. {model.label} scored {score}.")

    def review(self, thread: Thread, post: Post) -> Reviewed:
        """The encoder judges what no model has, and code checks the form of it all."""
        said = [*thread.owner_words, f"{thread.today}"]
        # In a discussion, a seat may quote a seat.
        posts = [p.words for p in thread.published if post.role != "editor" and p.id != post.id]
        sentences = tuple(self._checked(thread, post, s, said, posts) for s in post.sentences)
        unchecked = {s.check.reason: None for s in sentences if s.check and not s.verdict}
        return Reviewed(
            at=time.time(),
            key="",
            sentences=sentences,
            blocks=self._with_unsourced(thread, post.blocks),
            links=self._links(thread, post),
            notices=tuple(f"Support was not checked: {why.rstrip('.')}." for why in unchecked),
        )

    def inspect(self, thread: Thread) -> Inspection:
        conclusion = thread.conclusion
        assert conclusion is not None
        return Inspection(
            links=self._links(thread, conclusion),
            sources=tuple(self._recheck(thread, conclusion, s) for s in _cited(thread, conclusion)),
        )

    def unload(self) -> None:
        self._checker.unload()

    def _checked(
        self, thread: Thread, post: Post, sentence: Sentence, said: list[str], posts: list[str]
    ) -> Sentence:
        passages = list(map(thread.passage, sentence.handles))
        texts = [f"{thread.source(p.source).title}\n{p.trail}\n{p.text}" for p in passages]
        fault = form.fault_in(sentence, texts, [*said, *posts])
        if not (sentence.check or sentence.is_undenied):
            sentence = self._unless_denied(thread, post, sentence)
        if sentence.mark == "computed":
            results = [p.text for p in passages if thread.source(p.source).kind == "computed"]
            sentence = form.against_results(sentence, [*texts, *said], results)
        elif passages and not sentence.check:
            sentence = self._by_encoder(thread, sentence, passages)
        if fault and not sentence.is_doubted:
            return sentence.but(check=Check(verdict="unsupported", by="code", reason=fault))
        return sentence

    def _unless_denied(self, thread: Thread, post: Post, sentence: Sentence) -> Sentence:
        """Dropping its handle, or citing a result, must not get a sentence past its source."""
        is_own = sentence.mark in ("inference", "hypothesis") and post.role == "editor"
        near = [
            passage
            for passage in (thread.passages if is_own or sentence.mark == "computed" else ())
            if (is_own or passage.handle in sentence.handles)
            and thread.source(passage.source).kind != "computed"
            # The encoder is believed only of a near restatement, so the rest can be spared.
            and coverage(sentence.text, passage.text) >= RESTATES
        ]
        check = self._by_encoder(thread, sentence, near[:_MOST_NEAR]).check if near else None
        return sentence.but(check=check) if check and check.verdict == "contradicted" else sentence

    def _by_encoder(
        self, thread: Thread, sentence: Sentence, passages: Sequence[Passage]
    ) -> Sentence:
        texts = [cited_text(thread.source(passage.source), passage) for passage in passages]
        try:
            finding = self._checker.examine(_claim_of(sentence), texts)
        except MootError as error:
            return sentence.but(check=Check(verdict=None, by="encoder", reason=str(error)))
        picked = citations_of(finding, passages) if finding.support.checked else ()
        citations = tuple(
            citation
            for whole in sentence.citations
            for citation in [c for c in picked if c.passage == whole.passage] or [whole]
        )
        return sentence.but(check=check_of(finding, passages), citations=citations)

    def _with_unsourced(self, thread: Thread, blocks: Sequence[Block]) -> tuple[Block, ...]:
        if all(block.kind != "code" for block in blocks):
            return tuple(blocks)
        snapshots = Snapshots(self._places, thread)
        read = (s for s in thread.sources if s.kind != "computed" and not s.panel_output_of)
        texts = [*thread.owner_words, *(snapshots.text(source) or "" for source in read)]
        return tuple(
            block.but(unsourced=unsourced(block, texts)) if block.kind == "code" else block
            for block in blocks
        )

    def _links(self, thread: Thread, post: Post) -> tuple[LinkCheck, ...]:
        """Checking a URL sends it, and a model that has seen a note may have built it from that."""
        cited = [source.locator for source in _cited(thread, post) if source.kind == "web"]
        is_private = post.is_private or thread.plan.concerns == "owner"
        withheld = [url for url in post.recalled if is_private and url not in cited]
        urls = [url for url in dict.fromkeys([*cited, *post.recalled]) if url not in withheld]
        why = "not sent, since its author had seen private text"
        return (
            *check_links(urls, self._fetcher, reach_of(thread, self._settings.web)),
            *(LinkCheck(url=url, verdict="skipped", detail=why) for url in withheld),
        )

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
        if source.kind in ("machine", "computed") or source.service:
            return None
        try:
            if source.kind == "web":
                return self._fetcher.read(source.locator, reach_of(thread, self._settings.web)).text
            return read_file(source.locator).text
        except MootError:
            # The link check speaks for a page. A file that is gone no longer says anything.
            return None if source.kind == "web" else ""


def _claim_of(sentence: Sentence) -> str:
    """A cell that opens with its column's name stands alone, and its row's would only mislead."""
    column = sentence.subject.rpartition(", ")[2]
    is_whole = sentence.text.startswith(column) and sentence.text.endswith(".")
    return sentence.text if is_whole else sentence.statement


def _cited(thread: Thread, post: Post) -> list[Source]:
    return list(dict.fromkeys(thread.source(citation.source) for citation in post.citations))
