"""Keeping the distinctive words of the owner's notes out of what a seat sends away.

When in doubt a word counts as private: a withheld query costs little, a leak cannot be undone.
"""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from urllib.parse import unquote

import Stemmer

from moot.grounding.ranking.keywords import without_accents
from moot.text.language import language_of, word_frequencies
from moot.text.words import STOPWORDS

# Frequencies are on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
_RARE = 3.5
_TOO_COMMON_FOR_A_NAME = 5.7
_NAME_LANGUAGES = ("en", "de", "fr", "es")
_SHORTEST_HIDDEN_WORD = 4

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_TOKEN = re.compile(rf"\d+(?:[.,'’]\d+)+|[^\W_{_UNSPACED}]+")
_PART = re.compile(r"\d+|[A-Z]+(?![^\W\dA-Z])|[^\W\d][^\W\dA-Z]*")
_THOUSANDS = re.compile(r"\d{1,3}(?:[.,'’]\d{3})+")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])\W*$")


def private_words(outgoing: str, notes_shown: Sequence[str], public: Sequence[str]) -> list[str]:
    """The names, numbers and rare terms in a query or URL that only the notes could have given.

    They are spelled as in the notes. Case, accents, plurals, percent-encoding, and words run
    together or pulled apart make no difference. A paraphrase or a cipher is not noticed.
    """
    if not notes_shown:
        return []
    notes, known = _visible("\n".join(notes_shown)), _visible("\n".join(public))
    sent = _visible(_unquoted(outgoing))
    languages = {"en", *(language_of(note) for note in notes_shown)}
    known_stems = {_stem(key) for key in _keys(known)}
    message = _Message(sent, known_stems, languages)
    found: dict[str, str] = {}
    for word, opens_sentence in _words(notes):
        key = _key(word)
        if key in found or _stem(key) in known_stems or not message.holds(key):
            continue
        if _is_distinctive(word, opens_sentence, languages):
            found[key] = word
    return [*found.values(), *_private_pairs(sent, notes, known)]


class _Message:
    """What is about to be sent, in the forms in which a word could hide."""

    def __init__(self, text: str, known_stems: set[str], languages: set[str]) -> None:
        keys = _keys(text)
        self._stems = {_stem(key) for key in keys}
        self._unfamiliar = [
            key
            for key in keys
            if _stem(key) not in known_stems and _frequency(key, languages) < _RARE
        ]
        self._joined = ""
        self._boundaries = {0}
        for part in _PART.findall(text.replace("_", " ")):
            self._joined += _key(part)
            self._boundaries.add(len(self._joined))

    def holds(self, key: str) -> bool:
        if _stem(key) in self._stems:
            return True
        if len(key) >= _SHORTEST_HIDDEN_WORD and any(key in other for other in self._unfamiliar):
            return True
        return any(
            {match.start(), match.start() + len(key)} <= self._boundaries
            for match in re.finditer(f"(?={re.escape(key)})", self._joined)
        )


def _is_distinctive(word: str, opens_sentence: bool, languages: set[str]) -> bool:
    key = _key(word)
    if len(key) < 2 or key in STOPWORDS:
        return False
    frequency = _frequency(key, languages)
    if frequency < _RARE or any(character.isdigit() for character in key):
        return True
    if word.islower() or frequency >= _TOO_COMMON_FOR_A_NAME:
        return False
    # A capital at the start of a sentence proves nothing, but a name is at home in any language.
    at_home = sum(_frequency(key, {other}) >= max(3, frequency - 1) for other in _NAME_LANGUAGES)
    return at_home >= 3 or (word[0].isupper() and not opens_sentence)


def _private_pairs(sent: str, notes: str, known: str) -> list[str]:
    """Scripts without spaces are compared by pairs of characters, less the everyday words."""
    letters = "".join(_UNSPACED_RUN.findall(sent))
    pairs = dict.fromkeys(letters[start : start + 2] for start in range(len(letters) - 1))
    return [
        pair
        for pair in pairs
        if pair in notes and pair not in known and _frequency(pair, {"zh", "ja"}) < _RARE + 1
    ]


def _words(text: str) -> Iterator[tuple[str, bool]]:
    """Each word, and the parts of one like `ProjectFalcon7`, with whether it opens a sentence."""
    for match in _TOKEN.finditer(text):
        word = match.group()
        before = text[max(0, match.start() - 6) : match.start()]
        yield word, bool(_SENTENCE_START.search(before))
        if len(parts := _PART.findall(word)) > 1 and not _THOUSANDS.fullmatch(word):
            yield from ((part, False) for part in parts if len(part) > 2)


def _keys(text: str) -> set[str]:
    return {_key(word) for word, _ in _words(text)}


def _key(word: str) -> str:
    return "".join(filter(str.isalnum, without_accents(word).casefold()))


def _stem(key: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(key))


def _visible(text: str) -> str:
    normal = unicodedata.normalize("NFKC", text)
    return "".join(letter for letter in normal if unicodedata.category(letter) != "Cf")


def _unquoted(text: str) -> str:
    while (plainer := unquote(text)) != text:
        text = plainer
    return text


def _frequency(key: str, languages: set[str]) -> float:
    return max(_frequencies(language).get(key, 0.0) for language in languages)


@cache
def _frequencies(language: str) -> dict[str, float]:
    """The language's words down to one in a million, by their keys."""
    # Of two words with one key, the commoner comes later and is kept.
    shares = sorted(word_frequencies(language).items(), key=lambda entry: entry[1])
    return {_key(word): math.log10(share) + 9 for word, share in shares}
