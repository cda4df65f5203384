"""Which language a text is written in."""

import threading
from collections.abc import Mapping
from functools import cache
from typing import Any

_SAMPLE = 2000
_PRIOR = {"en": 30, "la": 0}
"""A few technical words fit any language, Latin best of all, and to misjudge English switches
the checker off."""
_WORD_LIST_OF = {"no": "nb", "hr": "sh", "bs": "sh", "sr": "sh", "tl": "fil"}
_LOADING = threading.Lock()


def language_of(text: str) -> str:
    """An ISO 639-1 code. Short or technical text is English unless the evidence is clear."""
    # Three-letter labels are dialects and historical forms, which crowd out their standard.
    odds: dict[str, float] = {
        language: probability * _PRIOR.get(language, 1)
        for language, probability in _identifier().rank(text[:_SAMPLE])
        if len(language) == 2
    }
    return max(odds, key=odds.__getitem__)


def word_frequencies(language: str) -> Mapping[str, float]:
    """How often each word that occurs at least once in a million does; empty if unknown."""
    return _word_list(_WORD_LIST_OF.get(language, language))


def preload_language_model() -> None:
    """Unpacking it takes half a second, which another core can spend meanwhile."""
    # Two threads that import NumPy at once can each see half of it.
    import py3langid.langid  # noqa: F401

    threading.Thread(target=_identifier, daemon=True).start()


def _identifier() -> Any:
    with _LOADING:
        return _loaded_identifier()


@cache
def _loaded_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


@cache
def _word_list(name: str) -> Mapping[str, float]:
    import wordfreq

    known = name in wordfreq.available_languages("small")
    return wordfreq.get_frequency_dict(name, "small") if known else {}
