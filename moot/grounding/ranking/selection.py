"""Choosing the few passages of a ranking that are worth a model's time."""

from collections.abc import Collection, Sequence

from moot.evidence.records import Excerpt
from moot.grounding.ranking.ranker import RELEVANT

ANSWERS = 0.5
"""A passage that scores this much for a question may well answer it."""

Ranking = Sequence[tuple[Excerpt, float]]

_SHARE_OF_BEST = 0.25
_NEARLY_AS_GOOD = 0.75


def select(ranking: Ranking, characters: int, named: Collection[str] = ()) -> list[Excerpt]:
    """The best, until `characters` are used. One text counts once, wherever it was found.

    Weak passages only distract a model. But a loosely worded question scores low on its own
    answer, so the best few get some slack, and so do sources that the owner `named`.
    """
    chosen: dict[str, Excerpt] = {}
    for place, (excerpt, score) in enumerate(ranking):
        floor = 0 if excerpt.source in named else RELEVANT if place > 1 else RELEVANT / 3
        is_good = score >= max(floor, _SHARE_OF_BEST * ranking[0][1])
        if (
            is_good
            and excerpt.text not in chosen
            and (len(excerpt.text) <= characters or not chosen)
        ):
            characters -= len(excerpt.text)
            chosen[excerpt.text] = excerpt
    return list(chosen.values())


def with_second_opinions(ranking: Ranking) -> Ranking:
    """Another source's best passage moves up to third place, if it is nearly as good as the first.

    One long page would otherwise fill the list, and hide a source that adds to it or denies it.
    """
    leaders = {excerpt.source for excerpt, _ in ranking[:2]}
    floor = max(ANSWERS, _NEARLY_AS_GOOD * max((score for _, score in ranking[:2]), default=0))
    other = [pair for pair in ranking[2:] if pair[0].source not in leaders and pair[1] >= floor][:1]
    return [*ranking[:2], *other, *(pair for pair in ranking[2:] if pair not in other)]
