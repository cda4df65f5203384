"""The words of a claim that a source must have, and how much each one says."""

import math
import re
import unicodedata
from calendar import month_name
from collections.abc import Mapping
from functools import lru_cache

import Stemmer

from moot.checking.amounts import amounts
from moot.text.language import word_frequencies
from moot.text.words import STOPWORDS, terms, words

_COMMON, _RARE = 3e-3, 1e-5
"""A word as frequent as the first says nothing, and one as rare as the second says the most."""
_ISO_DATE = re.compile(r"\b([12]\d{3})-(0[1-9]|1[0-2])-([0-3]\d)(?![\d-])")
_GROUPED_DIGITS = re.compile(r"(?<![\d.,])\d{1,3}(?:,\d{3})+(?!\d)")
_LATIN_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")


def standardise(text: str, language: str) -> str:
    """One spelling of "Zürich", "2024-10-04" and "4,096", which an encoder would tell apart."""
    if language != "en":
        return text
    text = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", text)))
    text = _ISO_DATE.sub(lambda date: f"{int(date[3])} {month_name[int(date[2])]} {date[1]}", text)
    return _GROUPED_DIGITS.sub(lambda number: number[0].replace(",", ""), text)


@lru_cache(maxsize=32768)
def keys(text: str, language: str) -> frozenset[str]:
    """Content words and numbers, in a form that ignores inflection and spelling of numbers."""
    return frozenset(_numbers(text)).union(stems(text, language))


def weighted_keys(text: str, language: str) -> Mapping[str, float]:
    """From 0 to 1. A paraphrase changes common words, and an invention brings rare ones."""
    frequencies = word_frequencies(language)

    def weight(word: str) -> float:
        rarity = math.log(_COMMON / frequencies.get(word, _RARE)) / math.log(_COMMON / _RARE)
        return min(max(rarity, 0), 1)

    weights = {stem: weight(word) for stem, word in stems(text, language).items()}
    return weights | dict.fromkeys(_numbers(text), 1.0)


def unmentioned_names(claim: str, source: str) -> tuple[str, ...]:
    """In English. Any first word has a capital, so that is a name only if it is no common one."""
    known, common = terms(source), word_frequencies("en")
    return tuple(
        word
        for place, word in enumerate(re.findall(r"\w+", claim))
        if ("_" in word or word != word.lower()) and not word[0].isdigit()
        if not (place == 0 and word.istitle() and word.lower() in common)
        if not terms(word) <= known
    )


def stems(text: str, language: str) -> dict[str, str]:
    """Of the content words that are no numbers, each with its word."""
    counted = {word for amount in amounts(text) for word in words(amount.number)}
    content = [w for w in words(text) if not (w in STOPWORDS or w in counted or w[0].isdigit())]
    try:
        return dict(zip(Stemmer.Stemmer(language, 0).stemWords(content), content, strict=True))
    except KeyError:  # Snowball does not know the language.
        return {word: word for word in content}


def _numbers(text: str) -> list[str]:
    return [f"{amount.value.normalize():f}" for amount in amounts(text)]
