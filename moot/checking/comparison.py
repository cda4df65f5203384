"""One claim against what it cites: the verdict, and the fewest sentences that carry it."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from moot.checking.amounts import amounts, reckon
from moot.checking.entailment import Judgement
from moot.checking.pieces import Material, Piece, as_prose
from moot.checking.scoring import RESTATES, Assessment, Signals
from moot.checking.vocabulary import keys, standardise, stems, unmentioned_names, weighted_keys
from moot.evidence.records import Support
from moot.text.words import coverage, is_unspaced, words

_SURE, _LIKELY = 0.9, 0.5
_SLACK = 0.1
"""How far the score may fall, for a shorter quotation."""
_FEW, _MOST_OF_A_PAGE = 3, 4
_NEARBY = 700
_BEFORE_A_FIGURE = re.compile(r"([^\W\d]+)\W+\d")
_PROGRAM_OR_OPTION = re.compile(r"^[a-z]\w+(?= )|(?<!\S)--?[A-Za-z][\w-]*", re.MULTILINE)


@dataclass(frozen=True)
class Finding:
    support: Support
    pieces: tuple[Piece, ...] = ()
    """The best first."""
    stretches: tuple[Piece, ...] = ()
    """The same with neighbours joined: where `support.quotes` stand."""
    assessment: Assessment | None = None
    """What the score was made from, unless a rule settled it."""

    @property
    def is_disputed(self) -> bool:
        """Whether the source seems to say otherwise, and not merely to be silent."""
        view = self.assessment.judgement if self.assessment else None
        return view is not None and view.contradiction > max(view.entailment, _LIKELY)


class Comparison:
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
        self._claim = as_prose(standardise(claim, language), language)
        near = {
            piece: standardise(material.words(piece), material.language)
            for piece in order[:_MOST_OF_A_PAGE]
        }
        self._reckoning = reckon(self._claim, near, material.everything)
        self._everything = self._with_results(material.everything)
        self._shares_words = language == material.language and not is_unspaced(claim)

    def run(self, threshold: float) -> Finding:
        if not self._order:
            return self._refused("the source says nothing about this")
        best = self._order[0]
        if _bare(self._as_written) == _bare(self._material.words(best)):
            return found(self._material, [best], Support(supported=True, score=1, quote=""))
        if fault := self._reckoning.fault:
            return self._refused(fault, is_contrary=self._changes_only_a_figure(best))
        names = _PROGRAM_OR_OPTION.findall("\n".join(self._claim.split("`")[1::2]))
        if invented := [name for name in names if name.lower() not in self._everything.lower()]:
            return self._refused(f"the passage does not mention {invented[0]}")
        shown = self._with_operands([best])
        assessment = self._assess(shown)
        score = assessment.score(self._weights)
        if assessment.judgement.entailment < _SURE or score < threshold:
            most = None if self._material.is_short else _MOST_OF_A_PAGE
            shown = self._with_operands(self._order[:most])
            assessment = self._assess(shown)
            if (score := assessment.score(self._weights)) >= threshold:
                shown = self._fewest(shown, max(threshold, score - _SLACK))
        support = Support(supported=score >= threshold, score=score, quote="")
        if support.supported:
            support = support.but(derived=tuple(self._reckoning.workings))
        else:
            is_restated = max(self._shared_with(best)) >= RESTATES
            is_contrary = assessment.is_denied and is_restated and not self._may_be_amended(best)
            shown, support = [best], support.but(reason=assessment.doubt, is_contrary=is_contrary)
        return replace(found(self._material, shown, support), assessment=assessment)

    def _shared_with(self, piece: Piece) -> tuple[float, float]:
        """The share of the claim's words that it has, and of its words that the claim has.

        An encoder takes much that applies a passage for its opposite, so it is believed only where
        the two are nearly the same sentence.
        """
        claimed, said, titled = (
            stems(text, self._language).keys()
            for text in (self._claim, self._material.words(piece), self._material.premise([piece]))
        )
        if not (self._shares_words and claimed and said):
            return 0, 0
        return len(claimed & titled) / len(claimed), len(claimed & said) / len(said)

    def _changes_only_a_figure(self, piece: Piece) -> bool:
        """One that the claim adds, such as the owner's own, is no denial, nor is "more than 10"."""
        said = words(self._material.premise([piece]))
        is_in_place = all(word in said for word in _BEFORE_A_FIGURE.findall(self._claim.lower()))
        is_the_same = is_in_place and self._shared_with(piece)[0] == 1
        return is_the_same and self._assess([piece]).is_denied

    def _may_be_amended(self, piece: Piece) -> bool:
        """Whether another passage has the claim's figure. An encoder cannot tell which prevails."""
        others = (text.body for n, text in enumerate(self._material.texts) if n != piece.text)
        claimed, said, elsewhere = (
            {amount.value for amount in amounts(text)}
            for text in (self._claim, self._material.words(piece), "\n".join(others))
        )
        return bool((claimed - said) & elsewhere)

    def _fewest(self, enough: list[Piece], bar: float) -> list[Piece]:
        def suffices(pieces: Sequence[Piece]) -> bool:
            return bool(pieces) and self._assess(pieces).score(self._weights) >= bar

        starts = (self._with_operands(self._order[:size]) for size in range(1, _FEW + 1))
        kept = next(filter(suffices, starts), enough)
        for piece in kept[::-1]:
            without = [other for other in kept if other != piece]
            if piece not in self._reckoning.places and suffices(without):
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
        names = unmentioned_names(claim, self._everything) if self._language == "en" else ()
        return Assessment(
            judgement,
            by_model_alone=self._material.is_short,
            words=len(claim.split()),
            missing_words=missing / math.sqrt(max(math.fsum(worth.values()), 1)),
            missing_names=names,
            restated=coverage(claim, self._material.words(self._order[0])),
            mentioned=coverage(claim, self._everything),
        )

    def _with_operands(self, pieces: Sequence[Piece]) -> list[Piece]:
        return list(dict.fromkeys([*pieces, *self._reckoning.places]))

    def _with_results(self, text: str) -> str:
        return "\n".join([text, *self._reckoning.meanings])

    def _refused(self, reason: str, is_contrary: bool = False) -> Finding:
        support = Support(
            supported=False, score=0, quote="", reason=reason, is_contrary=is_contrary
        )
        return found(self._material, self._order[:1], support)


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
