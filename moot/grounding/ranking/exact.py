"""Finding exact words, in any case and spacing and with either apostrophe."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence

from moot.errors import UsageError
from moot.evidence.records import Excerpt


class ExactWords:
    def __init__(self, words: str) -> None:
        if not (parts := unicodedata.normalize("NFC", words).split()):
            raise UsageError("Give the words to find.")
        pattern = re.sub("['’]", "['’]", r"\s*".join(map(re.escape, parts)))
        self._pattern = re.compile(pattern, re.IGNORECASE)

    def places(self, text: str, passages: Sequence[Excerpt]) -> list[int]:
        """Which of a text's passages have them. Words in a heading give the passage below it."""
        ends = [passage.start + len(passage.text) for passage in passages]
        edges = (edge for m in self._pattern.finditer(text) for edge in (m.start(), m.end() - 1))
        return sorted({min(bisect_right(ends, edge), len(ends) - 1) for edge in edges if ends})
