"""The stretches of a passage that can be quoted."""

import re

from moot.evidence.records import Citation, Passage
from moot.text.sentences import Span, sentence_spans

_KEPT_WHOLE = re.compile(
    r"^(?:```.*\n((?:(?!```).*\n)*?(?!```).*\S.*)\n+```$|.* \| .*)", re.MULTILINE
)


def quotable_spans(text: str, language: str) -> list[Span]:
    """Sentences, but a table's row and a block of code whole: a part of one says little."""
    matches = list(_KEPT_WHOLE.finditer(text))
    wholes = [match.span(match.lastindex or 0) for match in matches]
    fences = [match.span() for match in matches]
    sentences = sentence_spans(text, language)
    outside = (s for s in sentences if not any(start <= s[0] < end for start, end in fences))
    return sorted([*wholes, *outside])


def quoted_with(passage: Passage, words: str) -> Citation:
    """The words that a model copied, if the passage has them. Otherwise all of it."""
    start = passage.text.find(words := words.strip()) if words.strip() else -1
    return passage.quoted(start, start + len(words)) if start >= 0 else passage.quoted()
