"""Finding claims of different seats that cannot both be true."""

from collections.abc import Callable, Sequence
from itertools import combinations

from moot.evidence.entailment import Judgement
from moot.evidence.premise import keys

Judge = Callable[[Sequence[tuple[str, str]]], list[Judgement]]

MOST_PAIRS = 24
_SAME_SUBJECT = 0.6


def find_conflicts(
    claims: Sequence[tuple[str, str]], judge: Judge, threshold: float
) -> list[tuple[int, int, float]]:
    """Index pairs into the (seat, sentence) `claims`, each with a score, the surest first."""
    places: dict[tuple[str, str], list[tuple[int, int]]] = {}
    for (i, (seat, first)), (j, (other_seat, second)) in combinations(enumerate(claims), 2):
        if seat != other_seat and first != second and _overlap(first, second) >= _SAME_SUBJECT:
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


def _overlap(first: str, second: str) -> float:
    ours, theirs = keys(first), keys(second)
    return len(ours & theirs) / max(1, min(len(ours), len(theirs)))
