"""Which sentences of a passage a claim is quoted with, until the checker has picked its own."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from moot.evidence.records import Citation, Passage
from moot.text.sentences import Span, sentence_spans
from moot.text.words import terms

_MIN_COVERAGE = 0.45
_NEARLY_AS_GOOD = 0.9
_SHORTLIST = 3
_LIKELY_MEANT, _CLEARLY_MEANT = 0.6, 0.7
_FEWEST_TO_TELL = 4
_MOST_QUOTED = 3
_WORTH_ANOTHER = 0.25
"""The share of a claim's own words that a further sentence must bring, to be quoted too."""
_KEPT_WHOLE = re.compile(
    r"^(?:```.*\n((?:(?!```).*\n)*?(?!```).*\S.*)\n+```$|.* \| .*)", re.MULTILINE
)
_IDENTIFIER = re.compile(r"[^\W_]+(?:_[^\W_]+)+")


def closest(claim: str, sentences: Sequence[str]) -> list[int]:
    """The few sentences that share enough words with a claim to be worth citing for it."""
    wanted = _features(claim)
    shared = [wanted & _features(sentence) for sentence in sentences]
    weights = _weights(shared)
    good = [
        i
        for i, common in enumerate(shared)
        if common and len(common) >= _MIN_COVERAGE * len(wanted)
    ]
    good.sort(key=lambda i: (-round(weights[i], 6), len(sentences[i])))
    return [i for i in good[:_SHORTLIST] if weights[i] >= _NEARLY_AS_GOOD * weights[good[0]]]


def likest(claim: str, passages: Iterable[Passage], share: float = _LIKELY_MEANT) -> list[Passage]:
    """Those that hold this share of the claim's words, the fullest first.

    It only says where to look. Whether a passage supports the claim is for the checker.
    """
    wanted = _features(claim)
    held = {p: len(wanted & _features(f"{p.trail} {p.text}")) for p in passages}
    enough = (passage for passage, count in held.items() if count >= max(share * len(wanted), 1))
    return sorted(enough, key=held.__getitem__, reverse=True)


def meant(named: Passage, claim: str, shown: Sequence[Passage]) -> Passage:
    """A model mixes handles up. Where another passage has the claim's words, it meant that one.

    A paraphrase or a translation has few words of any passage, and keeps its handle.
    """
    if len(_features(claim)) < _FEWEST_TO_TELL or likest(claim, [named], _MIN_COVERAGE):
        return named
    return next(iter(likest(claim, shown, _CLEARLY_MEANT)), named)


def quote(
    passage: Passage, claim: str, language: str = "en", given: str = "", about: str = ""
) -> list[Citation]:
    """The quotation that the model has `given`, if it is real, or else what covers the claim.

    `about` is the question that the claim answers, which decides between equally good sentences.
    """
    start = passage.text.find(given) if len(terms(given)) > 1 else -1
    if start >= 0:
        spans = [(start, start + len(given))]
    else:
        spans = _covering(passage.text, f"{claim} {given}", about, language)
    return [citation_at(passage, start, end) for start, end in spans]


def citation_at(passage: Passage, start: int, end: int) -> Citation:
    """The offsets are in the passage's text."""
    return Citation(
        source=passage.source,
        passage=passage.handle,
        quote=passage.text[start:end],
        start=passage.start + start,
        end=passage.start + end,
        page=passage.page,
        place=passage.place,
    )


def _covering(text: str, claim: str, about: str, language: str) -> list[Span]:
    spans = quotable_spans(text, language) or [(0, len(text))]
    features = [_features(text[start:end]) for start, end in spans]
    on_topic = _weights([_features(about) & found for found in features])
    left = _features(claim)
    # An answer that repeats its question is no harder to cover for that.
    own = left - _features(about)
    chosen: list[int] = []
    while len(chosen) < _MOST_QUOTED:
        weights = _weights([left & found for found in features])
        best = max(range(len(spans)), key=lambda i: (round(weights[i], 6), on_topic[i]))
        gain = left & features[best]
        if chosen and len(gain) < max(2, _WORTH_ANOTHER * len(own)):
            break
        chosen.append(best)
        left -= gain
    joined: list[Span] = []
    for index in sorted(chosen):
        follows = joined and not text[joined[-1][1] : spans[index][0]].strip()
        start = joined.pop()[0] if follows else spans[index][0]
        joined.append((start, spans[index][1]))
    return joined


def quotable_spans(text: str, language: str) -> list[Span]:
    """Sentences, but a table's row and a block of code whole: a part of one says little."""
    matches = list(_KEPT_WHOLE.finditer(text))
    wholes = [match.span(match.lastindex or 0) for match in matches]
    fences = [match.span() for match in matches]
    sentences = sentence_spans(text, language)
    outside = (s for s in sentences if not any(start <= s[0] < end for start, end in fences))
    return sorted([*wholes, *outside])


def _weights(shared: Sequence[frozenset[str]]) -> list[float]:
    """A word that most sentences have says little about which one is meant."""
    counts = Counter(term for common in shared for term in common)
    return [math.fsum(math.log(1 + len(shared) / counts[t]) for t in common) for common in shared]


def _features(text: str) -> frozenset[str]:
    """An identifier counts whole too: `page_size` is not `DEFAULT_PAGE_SIZE`."""
    return terms(text).union(_IDENTIFIER.findall(text.lower()))
