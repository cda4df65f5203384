"""Choosing the few passages that a panel gets to read."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from moot.evidence.records import Excerpt
from moot.grounding.ranking.ranker import RELEVANT

ANSWERS = 0.5
"""A passage that scores this much for a requirement may well answer it."""

Ranking = Sequence[tuple[Excerpt, float]]

_LEANS_BACK = re.compile(r"\b(it|its|they|them|their|this|that|those|these|he|she|his|her)\b", re.I)
_SHARE_OF_BEST = 0.25


def queries_for(requirements: Sequence[str]) -> list[str]:
    """“How can it be changed?” finds nothing without the question before it."""
    return [
        f"{text} {requirements[0]}" if index and _LEANS_BACK.search(text) else text
        for index, text in enumerate(requirements)
    ]


def select(
    by_requirement: Sequence[Ranking], others: Sequence[Ranking], budget: int, named: set[str]
) -> list[Excerpt]:
    """Each query's best passage, then each one's second best, until `budget` characters are used.

    Weak passages only distract a model, but a source that the owner `named` keeps its best one.
    """
    rankings = [sorted(r, key=lambda pair: -pair[1]) for r in (*others, *by_requirement)]
    good = [_worth_showing(ranking, named) for ranking in rankings]
    order = [excerpt for row in zip_longest(*good) for excerpt in row if excerpt]
    best_of_named: dict[str, Excerpt] = {}
    for excerpt, _ in sorted((pair for r in rankings for pair in r), key=lambda pair: -pair[1]):
        if excerpt.source in named:
            best_of_named.setdefault(excerpt.source, excerpt)
    order[len(rankings) : len(rankings)] = best_of_named.values()
    chosen: dict[str, Excerpt] = {}
    for excerpt in order:
        if excerpt.text not in chosen and (len(excerpt.text) <= budget or not chosen):
            budget -= len(excerpt.text)
            bears_on = tuple(
                index
                for index, ranking in enumerate(by_requirement)
                if any(other == excerpt and score >= ANSWERS for other, score in ranking)
            )
            chosen[excerpt.text] = excerpt.but(bears_on=bears_on)
    return list(chosen.values())


def _worth_showing(ranking: Ranking, named: set[str]) -> list[Excerpt]:
    """A loosely worded question scores low on its own answer, so the best few get some slack."""
    return [
        excerpt
        for place, (excerpt, score) in enumerate(ranking)
        if score >= _SHARE_OF_BEST * ranking[0][1]
        and (excerpt.source in named or score >= (RELEVANT if place > 1 else RELEVANT / 3))
    ]
