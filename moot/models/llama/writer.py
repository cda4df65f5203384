"""Leading a model through a post's moves, so that its citations hold by construction."""

import re

from moot.evidence.markup import cite, closest
from moot.models.llama.decoder import Decoder, OutOfRoom
from moot.models.request import Move, Request
from moot.text.words import coverage, similarity, terms

_SENTENCE_TOKENS = 160
_SAME = 0.85
_FEW_WORDS = 4
_START_WORDS, _START_CHARACTERS = 5, 80
_NOTHING_FITS = "no passage says this]"
_FINISHED = re.compile(r"""[.!?:。！？]["'”’)*」）]*$""")
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*:?")


class Writer:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._said: list[str] = []
        self._repeats = 0
        self.text = ""
        self.stop_reason = "stop"

    def write(self, decoder: Decoder) -> None:
        try:
            for move in self._request.moves:
                if not self._make(move, decoder):
                    break
        except OutOfRoom:
            self._run_out()

    def _run_out(self) -> None:
        """Every sentence kept is whole, so only a post that has none was cut off."""
        self.stop_reason = "limit" if self._said else "length"

    def _make(self, move: Move, decoder: Decoder) -> bool:
        """Whether the post goes on after this move."""
        gap = ("\n\n" if move.new_paragraph else " ") if self.text else ""
        decoder.force(gap + move.cue + move.lead)
        options = (*move.choices, move.way_out) if move.way_out else move.choices
        chosen = options[decoder.choose(options)] if options else None
        opening = (move.lead + (chosen or "")).lstrip()
        if not move.tokens or chosen == move.way_out:
            if not (move.only_if_new and chosen in self._said):
                self._said += [chosen] if chosen else []
                self.text += gap + opening
            return not opening.startswith(self._request.exits)
        start = decoder.written
        for number in range(move.sentences):
            written, handles = self._sentence(decoder, required=number == 0)
            if written is None:
                self._run_out()
                return bool(self._said)
            line = (opening + written).strip()
            if not self.text and line.startswith(self._request.exits):
                self.text = line + _rest_of_line(decoder) if line.endswith(".") else line
                return False
            if not written.strip() or self._strays(written, move, number):
                break
            if number and "\n" in written[: -len(written.lstrip())]:
                gap = "\n\n"
            self._said.append(written)
            self.text += gap + _tidied(line, after_cue=bool(move.cue) and not opening)
            if move.cite and not _HEADING.fullmatch(line):
                self.text += self._citation(written, handles, decoder)
            # Many vocabularies have a full stop and the line breaks after it in one token.
            opening, gap = "", "\n\n" if written.endswith("\n") else " "
            if decoder.written - start >= move.tokens:
                if (
                    len(self._request.moves) == 1
                    and move.sentences > 1
                    and not decoder.wants_to_end()
                ):
                    self._run_out()
                break
        return True

    def _sentence(self, decoder: Decoder, required: bool) -> tuple[str | None, list[str]]:
        """A sentence, or None if it never ended, and the handles that the model gave it."""
        known = list(dict.fromkeys(quotable.handle for quotable in self._request.quotables))
        handles: list[str] = []
        text, ending = decoder.sentence(_SENTENCE_TOKENS, required)
        while ending == "bracket" and self._request.takes_handles and known:
            decoder.force(" [")
            handles.append(known[decoder.choose([f"{handle}]" for handle in known])])
            if _FINISHED.search(text):
                break
            more, ending = decoder.sentence(_SENTENCE_TOKENS, required=False, midway=True)
            # As in "According to [S1], ...", where the handle stood for a noun.
            text += " the source" * (len(text.split()) < _FEW_WORDS and bool(terms(more))) + more
        return None if ending == "length" else text, handles

    def _strays(self, sentence: str, move: Move, number: int) -> bool:
        """A model that has said its piece repeats itself, or goes on to write the next prompt."""
        if sentence.strip().startswith(("Question:", *self._request.exits)):
            return True
        if move.only_if_new:
            # A colon promises a list, which would never come.
            is_empty = not terms(sentence) or sentence.rstrip().endswith(":")
            return is_empty or coverage(sentence, " ".join(self._said)) >= _SAME
        # One restatement is ordinary prose. A second is the start of a loop.
        if number and any(similarity(sentence, earlier) >= _SAME for earlier in self._said):
            self._repeats += 1
            return self._repeats > 1
        return False

    def _citation(self, claim: str, handles: list[str], decoder: Decoder) -> str:
        """The model picks among the real sentences that could bear on its claim, or none."""
        quotables = self._request.quotables
        named = [quotable for quotable in quotables if quotable.handle in handles]
        pool = named or quotables
        # A paraphrase or a translation shares few words, so a named passage is offered whole.
        shortlist = [pool[i] for i in closest(claim, [q.text for q in pool])] or named
        if not shortlist:
            return ""
        decoder.force(" [source:")
        options = [f' "{start}…"]' for start in _starts([q.text for q in shortlist])]
        chosen = decoder.choose([*options, f" {_NOTHING_FITS}"])
        if chosen == len(shortlist):
            return ""
        return " " + cite(shortlist[chosen].handle, shortlist[chosen].text)


def _tidied(line: str, after_cue: bool) -> str:
    if after_cue and re.match(r"[a-z]+\b(?![_.(])", line):
        line = line[0].upper() + line[1:]
    return line if _FINISHED.search(line) or _HEADING.fullmatch(line) else f"{line}."


def _rest_of_line(decoder: Decoder) -> str:
    """A question to the owner may come after a sentence that explains it."""
    more, _ = decoder.sentence(_SENTENCE_TOKENS, required=False)
    return more.partition("\n")[0]


def _starts(sentences: list[str]) -> list[str]:
    """Just enough of each sentence to tell it from the others: reading the rest costs time."""
    split = [sentence.split(" ") for sentence in sentences]
    for count in range(_START_WORDS, max(map(len, split)) + 1):
        starts = [" ".join(words[:count]) for words in split]
        if len(set(starts)) == len(set(sentences)):
            return starts
    return [sentence[:_START_CHARACTERS] for sentence in sentences]
