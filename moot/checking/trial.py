"""One claim against what it cites: the verdict, and the fewest sentences that carry it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from moot.checking.arithmetic import reckon
from moot.checking.entailment import Judgement
from moot.checking.mismatches import (
    dropped_negation,
    find_mismatch,
    unmentioned_detail,
    unmentioned_names,
)
from moot.checking.pieces import Material, Piece, as_prose
from moot.checking.scoring import Assessment, Signals
from moot.checking.spelling import standardise
from moot.checking.vocabulary import keys, weighted_keys
from moot.evidence.definitions import dropped_option
from moot.evidence.records import Support
from moot.text.words import coverage, is_unspaced

_SURE, _LIKELY = 0.9, 0.5
_SLACK = 0.1
"""How far the score may fall, for a shorter quotation."""
_FEW, _MOST_OF_A_PAGE = 3, 4
_NEARBY = 700


@dataclass(frozen=True)
class Finding:
    support: Support
    pieces: tuple[Piece, ...] = ()
    """The best first."""
    stretches: tuple[Piece, ...] = ()
    """The same with neighbours joined: where `support.quotes` stand."""
    assessment: Assessment | None = None
    """What the score was made from, unless rules alone settled it."""

    @property
    def is_disputed(self) -> bool:
        """Whether the source seems to say otherwise, and not merely to be silent."""
        view = self.assessment.judgement if self.assessment else None
        return view is not None and view.contradiction > max(view.entailment, _LIKELY)


class Trial:
    """`order` has the pieces that bear on the claim, the best first."""

    def __init__(
        self,
        claim: str,
        language: str,
        material: Material,
        order: Sequence[Piece],
        judge: Callable[[str, str], Judgement],
        weights: Signals,
    ) -> None:
        self._material, self._order, self._judge = material, list(order), judge
        self._language, self._as_written, self._weights = language, claim, weights
        source = {p: standardise(material.words(p), material.language) for p in order}
        self._reckoning = reckon(
            standardise(claim, language), source, (language, material.language)
        )
        self._claim = as_prose(self._reckoning.claim, language)
        self._everything = self._with_results(material.everything)
        self._shares_words = language == material.language and not is_unspaced(claim)

    def run(self, threshold: float) -> Finding:
        if not self._order:
            return self._refused("the source says nothing about this")
        best = self._order[0]
        if _bare(self._as_written) == _bare(self._material.words(best)):
            return found(self._material, [best], Support(supported=True, score=1, quote=""))
        if reason := self._broken_rule():
            # A rule alone cannot tell a denial from a figure that the claim adds.
            return self._refused(reason, is_contrary=self._assess([best]).contradicted)
        shown = self._with_operands([best])
        assessment = self._assess(shown)
        score = assessment.score(self._weights)
        if assessment.judgement.entailment < _SURE or score < threshold:
            most = None if self._material.is_short else _MOST_OF_A_PAGE
            shown = self._with_operands(self._order[:most])
            assessment = self._assess(shown)
            if (score := assessment.score(self._weights)) >= threshold:
                shown = self._fewest(shown, max(threshold, score - _SLACK))
        is_supported = score >= threshold
        if is_supported and (option := self._dropped_option(shown)):
            return self._refused(f"the passage says this only of the option {option}", shown)
        support = Support(
            supported=is_supported,
            score=score,
            quote="",
            reason="" if is_supported else assessment.doubt,
            is_contrary=not is_supported and assessment.contradicted,
            derived=tuple(self._reckoning.workings) if is_supported else (),
        )
        finding = found(self._material, shown if is_supported else [best], support)
        return replace(finding, assessment=assessment)

    def _broken_rule(self) -> str | None:
        closest = standardise(self._material.words(self._order[0]), self._material.language)
        if self._language == self._material.language == "en":
            reason = find_mismatch(self._claim, self._with_results(closest), self._everything)
            near = (standardise(self._material.words(piece)) for piece in self._order[:_FEW])
            reason = reason or next(
                filter(None, (dropped_negation(self._claim, s) for s in near)), None
            )
        else:
            reason = unmentioned_detail(self._claim, self._everything)
        return self._reckoning.fault or reason

    def _dropped_option(self, pieces: Sequence[Piece]) -> str:
        material = self._material
        if not self._language == material.language == "en":
            return ""
        return dropped_option(self._claim, [(material.term(p), material.words(p)) for p in pieces])

    def _fewest(self, enough: list[Piece], bar: float) -> list[Piece]:
        def suffices(pieces: Sequence[Piece]) -> bool:
            return bool(pieces) and self._assess(pieces).score(self._weights) >= bar

        starts = (self._with_operands(self._order[:size]) for size in range(1, _FEW + 1))
        kept = next(filter(suffices, starts), enough)
        for piece in kept[::-1]:
            without = [other for other in kept if other != piece]
            if piece not in self._reckoning.pieces and suffices(without):
                kept = without
        return kept

    def _assess(self, pieces: Sequence[Piece]) -> Assessment:
        premise, claim = self._with_results(self._material.premise(pieces)), self._claim
        judgement = self._judge(premise, claim)
        if not self._shares_words:
            return Assessment(judgement, by_model_alone=True)
        worth = weighted_keys(claim, self._language)
        # A claim whose words are strewn over many sentences is seldom what any of them says.
        best = self._with_results(self._material.premise(pieces[:_FEW]))
        missing = math.fsum(worth[key] for key in worth.keys() - keys(best, self._language))
        names = unmentioned_names(claim, self._everything) if self._language == "en" else []
        return Assessment(
            judgement,
            by_model_alone=self._material.is_short,
            words=len(claim.split()),
            missing_words=missing / math.sqrt(max(math.fsum(worth.values()), 1)),
            missing_names=tuple(names),
            restated=coverage(claim, self._material.words(self._order[0])),
            mentioned=coverage(claim, self._everything),
        )

    def _with_operands(self, pieces: Sequence[Piece]) -> list[Piece]:
        return list(dict.fromkeys([*pieces, *self._reckoning.pieces]))

    def _with_results(self, text: str) -> str:
        return "\n".join([text, *self._reckoning.meanings])

    def _refused(
        self, reason: str, pieces: Sequence[Piece] = (), is_contrary: bool = False
    ) -> Finding:
        support = Support(
            supported=False, score=0, quote="", reason=reason, is_contrary=is_contrary
        )
        return found(self._material, pieces or self._order[:1], support)


def found(material: Material, pieces: Sequence[Piece], support: Support) -> Finding:
    """The verdict with its quotations. `pieces` has the best first."""
    if not pieces:
        return Finding(support)
    stretches, best = material.joined(pieces), pieces[0]
    near = [s for s in stretches if s.text == best.text and abs(s.start - best.start) <= _NEARBY]
    quote = material.words(Piece(best.text, near[0].start, near[-1].end) if near else best)
    support = support.but(quote=quote, quotes=tuple(map(material.words, stretches)))
    return Finding(support, tuple(pieces), tuple(stretches))


def _bare(sentence: str) -> list[str]:
    return sentence.casefold().strip().rstrip(".").split()
