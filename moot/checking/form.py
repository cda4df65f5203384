"""What code can check without judging meaning: handles, quoted words and computed figures."""

import re
from collections.abc import Sequence

from moot.actions.base import RESULT
from moot.evidence.records import Sentence
from moot.text.figures import figures_in, missing_figures
from moot.text.words import shorten, wording, words

_QUOTED = re.compile(r"""`[^`]+`|(?<!\d)["“„«「]([^"“”„«»「」]+)["”“»」]""")
_FEWEST_QUOTED = 3
"""Words. Fewer in quotation marks are a term, and no quotation."""


def fault_in(sentence: Sentence, cited: Sequence[str], owner_words: Sequence[str]) -> str:
    """`cited` are the texts of its passages, with their titles."""
    if sentence.unknown:
        return f"it cites {', '.join(sentence.unknown)}, which its author was not shown"
    known = wording("\n".join([*cited, *owner_words]))
    for quoted in filter(None, _QUOTED.findall(sentence.text) if cited else ()):
        parts = re.split(r"…|\.\.\.", quoted)
        if any(len(words(part)) >= _FEWEST_QUOTED and wording(part) not in known for part in parts):
            return f"no passage that it cites has the words “{shorten(quoted, 80)}”"
    return ""


def stray_figures(sentence: Sentence, known: Sequence[str], results: Sequence[str]) -> str:
    """Of a sentence that cites results: those of its figures that it has from nowhere."""
    stray = missing_figures(sentence.text, known)
    if sentence.check and gives_its_result(sentence, results):
        # Beside the result a judge may pass a count, such as of months, but no other sum.
        stray = [figure for figure in stray if not figure.isdigit()]
    return ", ".join(stray)


def gives_its_result(sentence: Sentence, results: Sequence[str]) -> bool:
    values = [text.rpartition(RESULT)[2] for text in results]
    return len(missing_figures(sentence.text, values)) < len(figures_in(sentence.text))
