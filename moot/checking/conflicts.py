"""Finding claims of different seats that cannot both be true."""

import re
from collections.abc import Callable, Sequence
from itertools import combinations

from moot.checking.entailment import Judgement
from moot.checking.mismatches import opening_word, unmentioned_names
from moot.checking.quantities import quantities
from moot.checking.spelling import standardise
from moot.checking.vocabulary import keys
from moot.grounding.ranking.ranker import Vectors
from moot.text.words import is_negated

Judge = Callable[[Sequence[tuple[str, str]]], list[Judgement]]
Embed = Callable[[Sequence[str]], Vectors | None]

MOST_PAIRS = 24
_SHARED_WORDS = 0.5
_SAME_MEANING = 0.8
"""The cosine from which two sentences in different languages are on one subject."""
# Said of two different things, these make a conflict; "is fast" or "supports JSON" do not.
_EXCLUSIVE = re.compile(
    r"\bthe (?:better|first|last|only|most|least|main|default|capital|\w*[bdghlprstw]est)\b"
    r"|\b(?:won|led|leads?|invented|founded|discovered|designed|created|built|wrote|written|born"
    r"|died|located|based|named|called|recommend\w*)\b",
    re.IGNORECASE,
)


def find_conflicts(
    claims: Sequence[tuple[str, str, str]], judge: Judge, embed: Embed, threshold: float
) -> list[tuple[int, int, float]]:
    """Index pairs into the (seat, sentence, language) `claims`, with scores, the surest first."""
    is_mixed = len({language for _, sentence, language in claims if sentence}) > 1
    vectors = embed([sentence for _, sentence, _ in claims]) if is_mixed else None
    places: dict[tuple[str, str], list[tuple[int, int]]] = {}
    likeness: dict[tuple[str, str], float] = {}
    for i, j in combinations(range(len(claims)), 2):
        (seat, first, language), (other_seat, second, other_language) = claims[i], claims[j]
        if seat == other_seat or first == second or not (first and second):
            continue
        like = _likeness(standardise(first, language), standardise(second, language), language)
        if language != other_language and not like and vectors is not None:
            cosine = float(vectors[i] @ vectors[j])
            like = cosine if cosine >= _SAME_MEANING else 0
        if like:
            pair = (min(first, second), max(first, second))
            places.setdefault(pair, []).append((i, j))
            likeness[pair] = like
    pairs = sorted(places, key=lambda pair: -likeness[pair])[:MOST_PAIRS]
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


def _likeness(first: str, second: str, language: str) -> float:
    """The share of the shorter one's words that both have, or 0 if their subjects differ."""
    ours, theirs = keys(first, language), keys(second, language)
    overlap = len(ours & theirs) / max(1, min(len(ours), len(theirs)))
    return overlap if overlap >= _SHARED_WORDS and _same_subject(first, second) else 0


def _same_subject(first: str, second: str) -> bool:
    """Entailment models take any two sentences to describe one thing, so they must be screened."""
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
