"""Whether a question may be about the owner's computer, and so needs the machine block.

Dropping the block wrongly makes models invent hardware, and keeping it wrongly only distracts
them. No list holds every way to ask about a computer, so the lack of such a word is not enough:
the question must also name another subject, or ask for facts that are the same for everyone.
"""

import re
import unicodedata

from moot.grounding import machine_words as signs
from moot.text.language import language_of, word_frequencies
from moot.text.words import words

_LONG_WORDS = ("quantisation", "quantization", "inference", "memory")
_UNDERSTOOD = ("en", "de", "fr", "es", "zh")
_FEWEST_WORDS = 3


def concerns_machine(question: str) -> tuple[bool, str]:
    """Whether to keep the machine block, and why, as a clause for the owner."""
    text = _folded(question)
    if word := _word_that_always_keeps(text):
        return True, f'the question mentions "{word}"'
    for pattern in (signs.HARDWARE, signs.LOCAL_MODELS, signs.THIS_MACHINE):
        if match := pattern.search(text):
            return True, f'the question mentions "{match[0]}"'
    if len(words(text)) < _FEWEST_WORDS:
        return True, "the question is too short to tell"
    if (language := language_of(question)) not in _UNDERSTOOD:
        return True, "the check does not know the question's language"
    capacity = signs.CAPACITY.search(text)
    if signs.ANOTHER_SUBJECT.search(text) and not signs.COMPUTING.search(text):
        return False, "the question is on another subject"
    if capacity:
        return True, f'"{capacity[0]}" may refer to this computer'
    if signs.OWN_CASE.search(text) or (
        signs.ADVICE.search(text) and _may_name_software(question, language)
    ):
        return True, "the question asks for advice that may depend on this computer"
    return False, "the question asks for general facts"


def _may_name_software(question: str, language: str) -> bool:
    """A word that no list knows may be the name of a program."""
    known = word_frequencies(language)
    return bool(signs.COMPUTING.search(_folded(question))) or any(
        word not in known and not word.isdigit() for word in words(question)
    )


def _folded(question: str) -> str:
    decomposed = unicodedata.normalize("NFKD", question.casefold().replace("’", "'"))
    return " ".join("".join(c for c in decomposed if not unicodedata.combining(c)).split())


def _word_that_always_keeps(text: str) -> str | None:
    if match := signs.ALWAYS.search(text):
        return match[0]
    for word in re.findall("[a-z]{4,}", text):
        if any(_is_typo_of(word, meant) for meant in _LONG_WORDS) or word in ("modle", "modles"):
            return str(word)
    return None


def _is_typo_of(word: str, meant: str) -> bool:
    """One letter added, dropped, changed or swapped with its neighbour."""
    if word[0] != meant[0]:
        return False
    while word and meant and word[0] == meant[0]:
        word, meant = word[1:], meant[1:]
    swapped = word[1::-1] + word[2:]
    return meant in (word[1:], swapped) or meant[1:] in (word, word[1:])
