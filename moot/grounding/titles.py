"""Which notes a text names or links to."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from moot.evidence.records import Excerpt
from moot.text.words import words

_DISAMBIGUATION = re.compile(r"\s*\([^()]*\)$")
_LONGEST_TITLE = 10
"""Words."""


class Titles:
    def __init__(self, names: Mapping[Path, tuple[str, ...]]) -> None:
        self.names = names
        self._files: dict[tuple[str, ...], dict[Path, None]] = {}
        for file, known_as in names.items():
            for name in known_as:
                for form in (name, _DISAMBIGUATION.sub("", name)):
                    self._files.setdefault(tuple(words(form)), {})[file] = None

    def linked_from(self, passage: Excerpt) -> list[Path]:
        targets = (PurePosixPath(link.partition("#")[0]).name for link in passage.links)
        names = (tuple(words(target.removesuffix(".md"))) for target in targets)
        return [file for name in names if name for file in self._files.get(name, ())]

    def named_in(self, text: str) -> list[Path]:
        """The longest title wins. A single word counts only where it is written as a name."""
        said, found, start = words(text), list[Path](), 0
        as_names = set(words(" ".join(re.findall(r"\b[^\W\da-z]\w*", text))))
        while start < len(said):
            lengths = range(min(_LONGEST_TITLE, len(said) - start), 0, -1)
            length = next((n for n in lengths if tuple(said[start : start + n]) in self._files), 0)
            if length > 1 or (length and said[start] in as_names):
                found += self._files[tuple(said[start : start + length])]
            start += max(length, 1)
        return list(dict.fromkeys(found))
