"""Whether a question may be about the owner's computer, and so needs the machine block.

Dropping the block wrongly makes models invent hardware, and keeping it wrongly only distracts
them. No list holds every way to ask about a computer, so the lack of such a word is not enough:
the question must also name another subject, or ask for facts that are the same for everyone, and
it must not resemble known questions about a computer in meaning.
"""

import hashlib
import io
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

import numpy as np
import yaml

from moot.grounding.machine import signs
from moot.grounding.ranking.ranker import Ranker, Vectors
from moot.paths import private_directory, write_atomically
from moot.text.language import language_of, word_frequencies
from moot.text.words import words

_LONG_WORDS = ("quantisation", "quantization", "inference", "memory")
_UNDERSTOOD = ("en", "de", "fr", "es", "zh")
_FEWEST_WORDS = 3
_NEIGHBOURS = 5
# Chosen by leaving out each example in turn, so that none about a computer lost the block.
_LIKE, _UNLIKE = 0.02, -0.025


def concerns_machine(question: str, likeness: "Likeness | None" = None) -> tuple[bool, str]:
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
    keep, reason = _by_weaker_signs(question, text, language)
    if likeness and (leaning := likeness.leaning(question)) is not None:
        if not keep and leaning > _LIKE:
            return True, "the question resembles ones about a computer"
        if keep and leaning < _UNLIKE:
            return False, "the question is unlike ones about a computer"
    return keep, reason


class Likeness:
    """Compares a question with labelled ones by meaning."""

    def __init__(self, ranker: Ranker, cache: Path | None = None) -> None:
        """`cache` keeps the examples' vectors, which every start would otherwise wait for."""
        self._ranker, self._cache = ranker, cache
        self._examples: list[Vectors | None] = []

    def leaning(self, question: str) -> float | None:
        """Above 0 if it is nearer to questions about a computer. None without an embedder."""
        if not self._examples or self._examples[0] is None:
            labelled = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_bytes())
            self._examples = [self._embedded(labelled[kind]) for kind in ("machine", "other")]
        near, far = (self._ranker.similarity(question, vectors) for vectors in self._examples)
        if near is None or far is None:
            return None
        return float(np.sort(near)[-_NEIGHBOURS:].mean() - np.sort(far)[-_NEIGHBOURS:].mean())

    def _embedded(self, examples: list[str]) -> Vectors | None:
        # The first one's vector tells the model from any other, even one of the same name.
        first = self._ranker.embed_passages(examples[:1])
        if first is None or self._cache is None:
            return self._ranker.embed_passages(examples)
        path = self._cache / f"{hashlib.sha256(repr(examples).encode()).hexdigest()[:16]}.npy"
        with suppress(OSError, ValueError, EOFError):
            kept: Vectors = np.load(path)
            if np.allclose(kept[:1], first, atol=1e-4):
                return kept
        if (vectors := self._ranker.embed_passages(examples)) is not None:
            np.save(file := io.BytesIO(), vectors)
            with suppress(OSError):
                write_atomically(private_directory(self._cache) / path.name, file.getvalue())
        return vectors


def _by_weaker_signs(question: str, text: str, language: str) -> tuple[bool, str]:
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
