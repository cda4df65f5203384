"""What code can check without judging meaning: handles, quoted words and computed figures."""

import re
from collections.abc import Sequence

from moot.actions.base import RESULT
from moot.evidence.records import Check, Ruling, Sentence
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


def against_results(sentence: Sentence, known: Sequence[str], results: Sequence[str]) -> Sentence:
    """A sentence that cites results is computed only if it gives a figure of theirs."""
    values = [text.rpartition(RESULT)[2].removeprefix(" 1 row") for text in results]
    figures = {figure.written for figure in figures_in(sentence.text)}
    gives_one = len(missing_figures(sentence.text, values)) < len(figures)
    stray = missing_figures(sentence.text, known)
    if sentence.check and gives_one:
        # Beside the result a judge may pass a count, such as of months, but no other sum.
        stray = [figure for figure in stray if not figure.isdigit()]
    elif not (sentence.check or gives_one) and len(results) == len(sentence.handles):
        # A term of a sum is easily given for its total.
        stray = sorted(figures)
    if stray and not sentence.is_doubted:
        reason = f"the result that it cites does not have {', '.join(stray)}"
        return sentence.but(check=Check(verdict="unsupported", by="code", reason=reason))
    if not sentence.check:
        reason = "" if gives_one else "the encoder cannot judge words against a result"
        verdict: Ruling | None = "stated" if gives_one else None
        sentence = sentence.but(check=Check(verdict=verdict, by="code", reason=reason))
    if gives_one or stray:
        return sentence
    return sentence.but(mark="applied" if sentence.verdict == "follows" else "cited")
