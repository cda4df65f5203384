"""Calculating over cited figures."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import Field

from moot.actions.base import RESULT, Action, Library, Result
from moot.evidence.quoting import quotable_spans
from moot.text.calculating import SYNTAX, calculate
from moot.text.figures import missing_figures
from moot.text.words import shorten

_LONGEST_LINE, _LINES = 200, 12
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
"""Code cannot find "30 June next year" by its figures, so a date is left to the judge."""


class Calculate(Action):
    """Have moot do arithmetic on figures from passages. Never do it in your head."""

    action: Literal["calculate"] = "calculate"
    expression: str = Field(min_length=1, description=SYNTAX)
    passages: list[str] = Field([], description="The handles of those that give its figures.")

    @property
    def summary(self) -> str:
        return f"calculate `{shorten(self.expression, 300)}`"

    def run(self, library: Library) -> Result:
        value = calculate(self.expression)
        inputs = list(self._inputs(library))
        lines = [f"Calculation: {self.expression}", *(f"From {n}: {text}" for n, text in inputs)]
        outcome = f"It comes to {value}."
        known = [
            *(library.passage(handle)[1].text for handle in self.passages),
            *library.owner_words,
        ]
        if own := ", ".join(missing_figures(_DATE.sub("", self.expression), known)):
            lines.append(unsourced := f"No cited passage, nor the owner, has in digits: {own}")
            outcome += f" {unsourced}."
        text = "\n".join([*lines, f"{RESULT} {value}"])
        return Result(outcome, [library.computed("calculation", text)])

    def _inputs(self, library: Library) -> Iterator[tuple[str, str]]:
        """Each cited line that has one of its figures, with the name of its source."""
        for handle in dict.fromkeys(self.passages):
            source, passage = library.passage(handle)
            if used := self._giving(list(_lines(passage.text.rpartition(RESULT)[2]))):
                yield source.title, " … ".join(used)

    def _giving(self, lines: Sequence[str]) -> list[str]:
        """Code cannot tell which of two lines with a figure was meant, so it shows both."""
        figures = len(missing_figures(self.expression, []))
        given = {line: figures - len(missing_figures(self.expression, [line])) for line in lines}
        fullest = sorted(filter(given.get, given), key=given.__getitem__, reverse=True)[:_LINES]
        return [line for line in given if line in fullest]


def _lines(text: str) -> Iterator[str]:
    """A long one comes in sentences. Cut short, it might lose the very figure."""
    for line in (" ".join(line.removeprefix("- ").split()) for line in text.split("\n")):
        spans = quotable_spans(line, "en") if len(line) > _LONGEST_LINE else [(0, len(line))]
        yield from (line[start:end] for start, end in spans)
