"""Cutting a long claim into the things that it asserts."""

import re

from moot.evidence.prose import sentences_in
from moot.text.words import words

_FEWEST_WORDS = 4
# Punctuation serves every language. English also joins clauses without any.
_JOINT = re.compile(
    r"`[^`]*`|\([^()]*\)|“[^”]*”|\"[^\"]*\""
    r"|(?P<joint>(?:[,;] | [–—] |[，；])(?:(?:and|but) )?| (?:and|but) (?=\w+ \w+ \w))"
)


def parts_of(claim: str, language: str) -> list[str]:
    """Its clauses, word for word. Code, quotations and brackets are never cut."""
    return [
        part for start, end in sentences_in(claim, language) for part in _clauses(claim[start:end])
    ]


def _clauses(sentence: str) -> list[str]:
    found, start = [], 0
    for match in _JOINT.finditer(sentence):
        sides = sentence[start : match.start()], sentence[match.end() :]
        if match["joint"] and all(len(words(side)) >= _FEWEST_WORDS for side in sides):
            found.append(sides[0])
            start = match.end()
    return [*found, sentence[start:]]
