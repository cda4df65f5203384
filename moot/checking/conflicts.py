"""Finding claims of different seats that cannot both be true."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations

from moot.checking.entailment import Judgement
from moot.checking.mismatches import is_negated, opening_word, unmentioned_names
from moot.checking.premise import keys
from moot.checking.quantities import quantities

Judge = Callable[[Sequence[tuple[str, str]]], list[Judgement]]

MOST_PAIRS = 24
_SHARED_WORDS = 0.5
# Said of two different things, these make a conflict; "is fast" or "supports JSON" do not.
_EXCLUSIVE = re.compile(
    r"\bthe (?:better|first|last|only|most|least|main|default|capital|\w*[bdghlprstw]est)\b"
    r"|\b(?:won|led|leads?|invented|founded|discovered|designed|created|built|wrote|written|born"
    r"|died|located|based|named|called|recommend\w*)\b",
    re.IGNORECASE,
)


def find_conflicts(
    claims: Sequence[tuple[str, str]], judge: Judge, threshold: float
) -> list[tuple[int, int, float]]:
    """Index pairs into the (seat, sentence) `claims`, each with a score, the surest first."""
    places: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for (i, (seat, first)), (j, (other_seat, second)) in combinations(enumerate(claims), 2):
        if seat != other_seat and first != second and _same_subject(first, second):
            places.setdefault((min(first, second), max(first, second)), []).append((i, j))
    pairs = sorted(places, key=lambda pair: -_overlap(*pair))[:MOST_PAIRS]
    forward = {pair: view.contradiction for pair, view in zip(pairs, judge(pairs), strict=True)}
    # A real contradiction holds in both directions; many false alarms do not.
    suspects = [pair for pair in pairs if forward[pair] >= threshold]
    backward = judge([(second, first) for first, second in suspects])
    found = [
        (i, j, min(forward[pair], view.contradiction))
        for pair, view in zip(suspects, backward, strict=True)
        if view.contradiction >= threshold
        for i, j in places[pair]
    ]
    return sorted(found, key=lambda conflict: -conflict[2])


def _same_subject(first: str, second: str) -> bool:
    """Entailment models take any two sentences to describe one thing, so they must be screened."""
    if _overlap(first, second) < _SHARED_WORDS:
        return False
    rival_names = unmentioned_names(first, second) and unmentioned_names(second, first)
    if not rival_names and not (_opens_apart(first, second) and _opens_apart(second, first)):
        return True
    # Two things, each with its own figure or its own yes or no, are a comparison.
    return (
        all(_EXCLUSIVE.search(sentence) for sentence in (first, second))
        and is_negated(first) == is_negated(second)
        and not (_figures(first) - _figures(second) and _figures(second) - _figures(first))
    )


def _opens_apart(sentence: str, other: str) -> bool:
    return not keys(opening_word(sentence)) <= keys(other)


def _figures(sentence: str) -> set[str]:
    return {quantity.key for quantity in quantities(sentence) if not quantity.vague}


def _overlap(first: str, second: str) -> float:
    ours, theirs = keys(first), keys(second)
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))
