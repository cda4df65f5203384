"""Who judges an audit or a recheck: the encoder, or a model that has earned the seat."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from moot.auditing.reading import Read
from moot.checking import form
from moot.checking.appointment import Scores
from moot.checking.citing import check_of, citations_of
from moot.checking.hearing import Hearing
from moot.checking.support import Checker, checker_for
from moot.config.panel import Panel
from moot.config.ray_config import RayConfig
from moot.config.recipients import recipient_notices
from moot.evidence.records import Check, Citation, Passage, Sentence
from moot.grounding.ranking.ranker import Ranker
from moot.models.capacity import cores
from moot.models.files.progress import Report
from moot.models.loader import ModelLoader
from moot.tasks.judge import Case
from moot.tasks.layout import label_of
from moot.tasks.trial import trial
from moot.text.language import language_of
from moot.text.words import counted

ENCODER = "encoder"
_AT_ONCE = 10
_CHARACTERS_A_CLAIM, _CHARACTERS_A_CASE = 4000, 10_000
_MOST_PASSAGES = 12


class Claim(NamedTuple):
    text: str
    sources: Sequence[Read]


class _Shown(NamedTuple):
    claim: Claim
    passages: Sequence[Passage]


class Opinion(NamedTuple):
    judge: str
    check: Check
    citations: tuple[Citation, ...]
    """What supports the claim, or else what comes nearest."""
    quote: str

    @property
    def holds(self) -> bool:
        return self.check.verdict in ("stated", "follows")


@dataclass(frozen=True)
class EncoderJudge:
    checker: Checker
    notice: str = "The encoder judged."

    def opinions(self, claims: Sequence[Claim], owner_words: Sequence[str] = ()) -> list[Opinion]:
        """`claims` are those of one paragraph."""
        return list(map(self._opinion, claims))

    def _opinion(self, claim: Claim) -> Opinion:
        finding = self.checker.examine(claim.text, [t for s in claim.sources for t in s.texts])
        passages = [passage for source in claim.sources for passage in source.passages]
        check, citations = check_of(finding, passages), citations_of(finding, passages)
        return Opinion(ENCODER, check, citations, finding.support.quote)


@dataclass
class ModelJudge:
    name: str
    standing: str
    """Why it has the seat."""
    hearing: Hearing
    ranker: Ranker
    encoder: EncoderJudge
    """Takes what the model gives no verdict on."""
    unheard: int = 0

    @property
    def notice(self) -> str:
        left = f" It gave no verdict on {counted(self.unheard, 'sentence')}, so the encoder did."
        return f"{self.name} judged. {self.standing}{left * bool(self.unheard)}"

    def opinions(self, claims: Sequence[Claim], owner_words: Sequence[str] = ()) -> list[Opinion]:
        batches: list[list[_Shown]] = []
        for shown in map(self._with_passages, claims):
            if not batches or not self._fit_together([*batches[-1], shown], owner_words):
                batches.append([])
            batches[-1].append(shown)
        return [opinion for batch in batches for opinion in self._hear(batch, owner_words)]

    def _with_passages(self, claim: Claim) -> _Shown:
        """All of short sources, and of long ones what bears most on it."""
        best = [passage for source in claim.sources for passage in source.passages]
        if sum(len(passage.text) for passage in best) <= _CHARACTERS_A_CLAIM:
            return _Shown(claim, best)
        ranked = self.ranker.rank(claim.text, best, _MOST_PASSAGES)
        best = [excerpt for excerpt, _ in ranked if isinstance(excerpt, Passage)]
        sizes = accumulate((len(passage.text) for passage in best), initial=0)
        chosen = zip(best, sizes, strict=False)
        return _Shown(claim, [p for p, before in chosen if before < _CHARACTERS_A_CLAIM])

    def _fit_together(self, batch: Sequence[_Shown], owner_words: Sequence[str]) -> bool:
        case = _case(batch, owner_words)[0]
        size = sum(len(passage.text) for passage, _ in case.passages)
        return len(batch) <= _AT_ONCE and size <= _CHARACTERS_A_CASE and self.hearing.fits(case)

    def _hear(self, batch: Sequence[_Shown], owner_words: Sequence[str]) -> Iterator[Opinion]:
        case, homes = _case(batch, owner_words)
        heard = {sentence.id: sentence for sentence in self.hearing.hear(case)}
        for asked, (claim, _) in zip(case.sentences, batch, strict=True):
            sentence = heard.get(asked.id, asked)
            if not (check := sentence.check):
                self.unheard += 1
                yield from self.encoder.opinions([claim])
                continue
            texts = [f"{source.source.title}\n{source.text}" for source in claim.sources]
            if not sentence.is_doubted and (fault := form.fault_in(sentence, texts, owner_words)):
                check = Check(verdict="unsupported", by="code", reason=fault)
            # Where the judge named no line of a passage, its citation is still the whole of it.
            lines = [c for c in sentence.citations if c not in asked.citations]
            quoted = check.against or lines or sentence.citations[:1]
            citations = tuple(c.but(passage=homes[c.passage]) for c in quoted)
            quote = citations[0].quote if citations else ""
            yield Opinion(self.name, check.but(against=()), citations, quote)


Judge = EncoderJudge | ModelJudge


@contextmanager
def appointed(panel: Panel, report: Report) -> Iterator[Judge]:
    """The panel's `model`, if it has one, on the terms that a thread's critic has."""
    settings, checker = panel.settings, checker_for(panel.settings)
    if not panel.model:
        yield EncoderJudge(checker)
        return
    bench = panel.roster.bench(panel.bench, model=panel.model)
    spec, loader = bench.critic.model, ModelLoader(settings.engine)
    if bench.judge == "encoder":
        yield EncoderJudge(checker, "The encoder judged. The setting `judge` chose it.")
        return
    loader.measure(spec, report)
    for notice in recipient_notices([bench.critic], RayConfig()):
        report(notice, 0, 0)
    with closing(loader.load(spec, 1)) as model:
        hearing = Hearing(model, bench.thinking_tokens // 2 * bench.critic.reasoning)
        standing = "The setting `judge` chose it."
        if bench.judge == "auto":
            scores = Scores(panel.places, settings.checker)
            if (score := scores.of(spec)) is None:
                report(f"{spec.label} takes the judge's trial, which is remembered.", 0, 0)
                heard = (sentence for case in trial().cases for sentence in hearing.hear(case))
                score = scores.record(spec, {s.id: not s.is_doubted for s in heard}, checker)
            if not score.has_passed:
                yield EncoderJudge(checker, f"The encoder judged. {spec.label} scored {score}.")
                return
            standing = f"It scored {score}."
        ranker = Ranker(settings.notes, settings.engine.threads or cores())
        yield ModelJudge(spec.label, standing, hearing, ranker, EncoderJudge(checker))


def _case(batch: Sequence[_Shown], owner_words: Sequence[str]) -> tuple[Case, dict[str, str]]:
    """With short handles, and for each of those the passage's own."""
    sources = {read.source.id: read.source for claim, _ in batch for read in claim.sources}
    distinct = {passage.handle: passage for _, passages in batch for passage in passages}
    ordered = sorted(distinct.values(), key=lambda passage: (passage.source, passage.start))
    renamed = {p.handle: p.but(handle=f"S{number}") for number, p in enumerate(ordered, 1)}
    sentences = [
        Sentence(
            id=f"K{number}",
            text=claim.text,
            mark="cited",
            citations=tuple(renamed[passage.handle].quoted() for passage in passages),
        )
        for number, (claim, passages) in enumerate(batch, 1)
    ]
    labelled = [(p, label_of(sources[p.source], p)) for p in renamed.values()]
    language = language_of(" ".join(passage.text for passage in ordered))
    homes = {passage.handle: handle for handle, passage in renamed.items()}
    return Case(sentences, labelled, owner_words, language), homes
