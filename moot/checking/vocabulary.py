"""The words of a claim that a source must have, and how much each one says."""

import math
from collections.abc import Mapping
from functools import lru_cache

import Stemmer

from moot.checking.quantities import quantities
from moot.text.language import word_frequencies
from moot.text.words import STOPWORDS, words

_COMMON, _RARE = 3e-3, 1e-5
"""A word as frequent as the first says nothing, and one as rare as the second says the most."""


@lru_cache(maxsize=32768)
def keys(text: str, language: str = "en") -> frozenset[str]:
    """Content words and numbers, in a form that ignores inflection and spelling of numbers."""
    return frozenset(_numbers(text)).union(_stems(text, language))


def weighted_keys(text: str, language: str) -> Mapping[str, float]:
    """From 0 to 1. A paraphrase changes common words, and an invention brings rare ones."""
    frequencies = word_frequencies(language)

    def weight(word: str) -> float:
        rarity = math.log(_COMMON / frequencies.get(word, _RARE)) / math.log(_COMMON / _RARE)
        return min(max(rarity, 0), 1)

    stems = {stem: weight(word) for stem, word in _stems(text, language).items()}
    return stems | dict.fromkeys(_numbers(text), 1.0)


def _numbers(text: str) -> list[str]:
    return [quantity.key for quantity in quantities(text) if not quantity.vague]


def _stems(text: str, language: str) -> dict[str, str]:
    counted = {word for quantity in quantities(text) for word in words(quantity.text)}
    content = [w for w in words(text) if not (w in STOPWORDS or w in counted or w[0].isdigit())]
    try:
        return dict(zip(Stemmer.Stemmer(language, 0).stemWords(content), content, strict=True))
    except KeyError:  # Snowball does not know the language.
        return {word: word for word in content}
