"""Which language a text is written in."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from math import log10

_SAMPLE = 2000
_NOT_PROSE = re.compile(r"https?://[!-~]+|`[^`]*`|[a-z\d]+(?:[._/][a-z\d]+)+|[a-z]*\d[a-z\d]*")
# Indic and Thai vowel signs are no word characters to `re`.
_WORD = re.compile(r"(?:[^\W\d_]|[\u0900-\u0963\u0970-\u0e7f])+")
_ONLY_ENGLISH = re.compile(
    r"\b(?:the|and|what|which|how|why|when|where|who|does|did|should|with|that|this|from)\b"
)
_KANA = re.compile("[\u3040-\u30ff]")
_HAN = re.compile("[\u3400-\u9fff]")
_HANGUL = re.compile("[\uac00-\ud7af]")
_WORD_LIST_OF = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
_UNLISTED = 5e-7
"""The frequency assumed for a word that a list lacks: half that of its rarest entries."""
_CLEAR = 3.0
"""Another language must make the words a thousand times likelier than English does."""


def language_of(text: str) -> str:
    """An ISO 639 code. Short or technical text is English unless the evidence is clear."""
    prose = _NOT_PROSE.sub(" ", unicodedata.normalize("NFC", text[:_SAMPLE]).casefold())
    found = _WORD.findall(prose)
    if not found or len(_ONLY_ENGLISH.findall(prose)) >= max(2, len(found) / 8):
        return "en"
    return _by_script(prose, found) or _by_words(prose, found)


def word_frequencies(language: str) -> Mapping[str, float]:
    """How often each word that occurs at least once in a million does; empty if unknown."""
    return _word_list(_WORD_LIST_OF.get(language, language))


@cache
def _word_list(name: str) -> Mapping[str, float]:
    import wordfreq

    known = name in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(name, "small") if known else {}


def _by_script(prose: str, found: list[str]) -> str | None:
    # Product names stay in Latin letters in any language, so a minority of the words decides.
    latin = len(re.findall("[a-z]+", prose))
    if len(_HANGUL.findall(prose)) > latin:
        return "ko"
    kana, han = len(_KANA.findall(prose)), len(_HAN.findall(prose))
    if kana + han > latin:
        return "ja" if kana > han / 10 else "zh"
    other = [word for word in found if len(word) > 1 and "\u0370" <= word[0] < "\u1e00"]
    if len(other) <= latin / 2:
        return None
    guesses = _guesses(" ".join(other))
    likeliest = max(guesses, key=lambda language: _lead_over_english(other, language))
    return likeliest if _lead_over_english(other, likeliest) >= _CLEAR else guesses[0]


def _by_words(prose: str, found: list[str]) -> str:
    """Letter statistics misjudge short texts, so they propose and word frequencies confirm."""
    english = word_frequencies("en")
    guesses = _guesses(prose)
    if guesses[0] == "en" and len(found) > 12:
        return "en"
    unknown = sum(word not in english for word in found)
    if len(found) >= 12 and unknown > 0.6 * len(found) and not word_frequencies(guesses[0]):
        return guesses[0]
    best = max(guesses, key=lambda language: _lead_over_english(found, language))
    return best if _lead_over_english(found, best) >= _CLEAR else "en"


def _lead_over_english(found: list[str], language: str) -> float:
    listed, english = word_frequencies(language), word_frequencies("en")
    return sum(log10(listed.get(w, _UNLISTED) / english.get(w, _UNLISTED)) for w in found)


def _guesses(text: str) -> list[str]:
    import py3langid

    # Three-letter labels are dialects and historical forms, which crowd out their standard.
    return [language for language, _ in py3langid.rank(text) if len(language) == 2][:4]
