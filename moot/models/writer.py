"""Leading a model through a post's moves, so that its citations hold by construction."""

import re

from moot.evidence.markup import cite, closest
from moot.models.pen import OutOfRoom, Pen
from moot.models.request import Move, Request
from moot.text.words import coverage

_SENTENCE_TOKENS = 110
_REPEAT = 0.85
_START_WORDS, _START_CHARACTERS = 5, 80
_NOTHING_FITS = "no passage says this]"
_FINISHED = re.compile(r"""[.!?:。！？]["'”’)*」）]*$""")


class Writer:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._said: list[str] = []
        self.text = ""
        self.cut_off = False

    def write(self, pen: Pen) -> None:
        try:
            for move in self._request.moves:
                if not self._make(move, pen):
                    break
        except OutOfRoom:
            # Every sentence kept is whole, so only a post that has none was cut off.
            self.cut_off = not self._said

    def _make(self, move: Move, pen: Pen) -> bool:
        """Whether the post goes on after this move."""
        gap = ("\n\n" if move.new_paragraph else " ") if pen.used and self.text else ""
        pen.force(gap + move.cue + move.lead)
        opening = move.lead
        options = (*move.choices, move.way_out) if move.way_out else move.choices
        chosen = options[pen.choose(options)] if options else None
        opening = (opening + (chosen or "")).lstrip()
        if not move.tokens or chosen == move.way_out:
            self.text += gap + opening
            return not opening.startswith(self._request.exits)
        start = pen.used
        for number in range(move.sentences):
            written, whole = pen.sentence(_SENTENCE_TOKENS, required=number == 0)
            line = (opening + written).strip()
            if not self.text and line.startswith(self._request.exits):
                self.text = line
                return False
            if not whole:
                self.cut_off = not self._said
            if not whole or not written.strip() or self._strays(written):
                break
            if number:
                gap = "\n\n" if "\n" in written[: -len(written.lstrip())] else " "
            self._keep(gap, line, written, move, pen)
            opening = ""
            if pen.used - start >= move.tokens:
                break
        return not self.cut_off

    def _keep(self, gap: str, sentence: str, own_words: str, move: Move, pen: Pen) -> None:
        if not _FINISHED.search(sentence):
            sentence += "."
        self._said.append(own_words)
        self.text += gap + sentence
        if move.cite:
            self.text += self._citation(own_words, pen)

    def _strays(self, sentence: str) -> bool:
        """A model that has said its piece repeats itself, or goes on to write the next prompt."""
        if sentence.strip().startswith(("Question:", *self._request.exits)):
            return True
        return bool(self._said) and coverage(sentence, " ".join(self._said)) >= _REPEAT

    def _citation(self, claim: str, pen: Pen) -> str:
        """The model picks among the real sentences that could bear on its claim, or none."""
        quotables = self._request.quotables
        shortlist = [quotables[i] for i in closest(claim, [q.text for q in quotables])]
        if not shortlist:
            return ""
        pen.force(" [source:")
        options = [
            f' "{start[:_START_CHARACTERS]}…"]' for start in _starts([q.text for q in shortlist])
        ]
        chosen = pen.choose([*options, f" {_NOTHING_FITS}"])
        if chosen == len(shortlist):
            return ""
        return " " + cite(shortlist[chosen].handle, shortlist[chosen].text)


def _starts(sentences: list[str]) -> list[str]:
    """Just enough of each sentence to tell it from the others: reading the rest costs time."""
    split = [sentence.split(" ") for sentence in sentences]
    for count in range(_START_WORDS, max(map(len, split))):
        starts = [" ".join(words[:count]) for words in split]
        if len(set(starts)) == len(set(sentences)):
            return starts
    return sentences
