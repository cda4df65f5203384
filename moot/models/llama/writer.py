"""Leading a model through a post's moves, and having it name the passage for each sentence.

What it writes is kept as it is, line breaks and indentation too. A sentence that it leaves
uncited, though a passage has much the same words, is held until it has picked a handle or none.
"""

import re

from moot.evidence.markup import OWN_VIEW, handles_in
from moot.evidence.quoting import closest
from moot.models.llama.decoder import Decoder, OutOfRoom
from moot.models.request import Move, Request
from moot.text.words import coverage, similarity, terms

_LONGEST_SENTENCE = 160
"""Tokens."""
_SAME = 0.85
_MOST_CITATIONS = 3
"""For one sentence. A small model can loop on handles as well as on words."""
_FEWEST_TERMS_TO_REPEAT = 4
_HANDLES = r"(?: ?\[[^\[\]]*\])*"
_ANY_HANDLES = re.compile(r" ?\[[SK]\d[^\]]*\]")
_FULL_STOP = re.compile(rf"""[.!?]["'”’)*]*{_HANDLES}$""")
_WIDE_STOP = re.compile(rf"[。！？][”」）]*{_HANDLES}$")
_NO_STOP = re.compile(
    r"(?:^\W*\d+|\b(?:[A-Z]|e\.g|i\.e|z\.\s?B|d\.\s?h|vs|cf|ca|bzw|approx|Mrs?|Ms|Dr|St|No|Jr"
    r"|U\.S|Inc|al|v|Sr|Prof|Gen|Lt|Col|Rev|Mt|Ft|Co|Corp|Ltd|Bros|[Vv]ol|[Ff]ig|pp?))\.$"
)
_OPENING_FENCE = re.compile(r"(?:[-*>\s]|\d+[.)] )*(`{3,}(?=[^`]*$)|~{3,}|\$\$$|\\\[$)")
_WIDE_CLOSERS = tuple(mark.encode() for mark in "”」）")
_NO_CLAIM = re.compile(r"\s*(?:#+ .*|[-*\d. ]*\*\*[^*]+\*\*:?|.*:\**|\$\$.*)\s*", re.DOTALL)


class Writer:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._said: list[str] = []
        self._repeats = 0
        self._pending = b""
        """The sentence under way."""
        self._held: tuple[int, str] | None = None
        """The token that ends its line, and what that has before the line break."""
        self.text = ""
        """Whole sentences only."""
        self.stop_reason = "stop"

    @property
    def so_far(self) -> str:
        return self.text + self._pending.decode(errors="ignore")

    def write(self, decoder: Decoder) -> None:
        try:
            for move in self._request.moves:
                if not self._make(move, decoder):
                    break
        except OutOfRoom:
            self._run_out()
        self.text = self.text.strip()

    def _run_out(self) -> None:
        """Every sentence kept is whole, so only a post that has none was cut off."""
        self.stop_reason = "limit" if self._said else "length"

    def _make(self, move: Move, decoder: Decoder) -> bool:
        """Whether the post goes on after this move."""
        breaks = len(self.text) - len(self.text.rstrip("\n"))
        gap = "\n" * (2 - breaks) if move.new_paragraph else " " * (not breaks)
        gap = "\n" * (not breaks) if move.new_line else gap
        gap = gap if self.text else ""
        decoder.force(gap + move.cue + move.lead)
        options = (*move.choices, move.way_out) if move.way_out else move.choices
        chosen = options[decoder.choose(options)] if options else None
        opening = (move.lead + (chosen or "")).lstrip()
        if move.tokens and chosen != move.way_out:
            self._compose(move, decoder, gap, opening)
        elif not (move.only_if_new and chosen in self._said):
            self._said += [chosen] if chosen else []
            self.text += gap + opening
        return self.stop_reason != "length" and not self._has_left()

    def _has_left(self) -> bool:
        return self.text.lstrip().startswith(self._request.exits)

    def _compose(self, move: Move, decoder: Decoder, gap: str, opening: str) -> None:
        written = sentences = 0
        while True:
            before = self.text if written else self.text + gap + opening
            own, after, tokens = self._sentence(decoder, before, required=written == 0)
            if tokens >= _LONGEST_SENTENCE and not self._is_in_code():
                self._run_out()
                return
            sentence = own
            if written == 0:
                sentence = (opening + own).lstrip()
                sentence = gap + (_capitalised(sentence) if move.cue and not opening else sentence)
            written += tokens
            is_prose = bool(terms(sentence)) and not self._is_in_code(sentence)
            if is_prose and self._strays(sentence, own, move):
                return
            self.text += sentence
            if is_prose:
                self._said.append(_ANY_HANDLES.sub("", sentence))
                sentences += 1
            is_spent = sentences >= move.sentences or written >= move.tokens
            is_mid_row = _is_row(self.text) and not after
            self._close(decoder, sentence, after, move.cite and is_prose and not self._has_left())
            if after is None or (self._has_left() and "\n" in (after or "")):
                return
            if is_spent and not (self._is_in_code() or is_mid_row):
                if len(self._request.moves) == 1 and move.sentences > sentences:
                    self._run_out()
                return

    def _sentence(
        self, decoder: Decoder, before: str, required: bool
    ) -> tuple[str, str | None, int]:
        """A sentence, cell or line of code; the line breaks after it, or None at the reply's end;
        and its length in tokens.

        A token that holds a line break is not yet taken, since a citation may have to go first.
        """
        self._pending, self._held = b"", None
        for count in range(_LONGEST_SENTENCE):
            text = self._pending.decode(errors="ignore")
            must_begin = required and not text.strip()
            is_code = self._is_in_code(text)
            request, is_new_line = self._request, not _last_line(before + text).strip("-* ")
            may_cite = request.takes_handles and (request.opens_with_handles or not is_new_line)
            may_cite &= text.count(" [") < _MOST_CITATIONS
            banned: tuple[bytes, ...] = () if may_cite or is_code else (b"[",)
            token, piece = decoder.propose(not must_begin, banned + (b"\n", b".") * must_begin)
            if piece is None:
                return text, None, count
            visible, newline, rest = piece.partition(b"\n")
            # A row's last bar and its line break may be one token, and a citation goes before both.
            may_end = text.strip() and not is_code and (visible.strip() or not newline)
            if may_end and _ends(_last_line(before + text), text, piece):
                return text, "", count
            if newline and (self._pending + visible).strip():
                self._held = token, visible.decode(errors="ignore")
                whole = (self._pending + visible).decode(errors="ignore")
                return whole, (newline + rest).decode(errors="ignore"), count + 1
            decoder.accept(token)
            self._pending += piece
        return self._pending.decode(errors="ignore"), "", _LONGEST_SENTENCE

    def _close(self, decoder: Decoder, sentence: str, after: str | None, may_cite: bool) -> None:
        """Cite the sentence if it needs it, and let the model have its line break."""
        handles = self._candidates(sentence) if may_cite else []
        self._pending = b""
        if handles:
            decoder.force(f"{self._held[1] if self._held else ''} [")
            options = [*handles, OWN_VIEW]
            chosen = options[decoder.choose([f"{option}]{after or ''}" for option in options])]
            self.text += f" [{chosen}]"
        elif self._held:
            decoder.accept(self._held[0])
        self.text += after or ""

    def _candidates(self, sentence: str) -> list[str]:
        quotables = self._request.quotables
        known = {quotable.handle for quotable in quotables}
        named = handles_in(sentence)
        is_marked = f"[{OWN_VIEW}]" in sentence or any(h in known or h[0] == "K" for h in named)
        is_label = _is_row(self.text) and len(terms(sentence)) < _FEWEST_TERMS_TO_REPEAT
        if is_marked or is_label or _NO_CLAIM.fullmatch(sentence):
            return []
        nearest = closest(sentence, [quotable.text for quotable in quotables])
        return list(dict.fromkeys(quotables[index].handle for index in nearest))

    def _is_in_code(self, more: str = "") -> bool:
        """Whether `more` opens, continues or closes a block of code or a formula."""
        return _has_open_fence(self.text) or _has_open_fence(self.text + more)

    def _strays(self, sentence: str, own: str, move: Move) -> bool:
        """A model that has said its piece repeats itself, or goes on to write the next prompt.

        `own` is the sentence less the words that were put in the model's mouth.
        """
        line = _ANY_HANDLES.sub("", sentence).strip()
        if self._has_left():
            return False
        if self.text and line.startswith((*self._request.stops, *self._request.exits)):
            return True
        if self.text.endswith("\n") and not re.match(move.lines, line):
            return True
        if move.only_if_new:
            # A colon promises a list, which would never come.
            return line.endswith(":") or coverage(own, " ".join(self._said)) >= _SAME
        # One restatement is ordinary prose. A second is the start of a loop.
        is_long = len(terms(line)) >= _FEWEST_TERMS_TO_REPEAT and not _is_row(self.text + sentence)
        if is_long and any(similarity(line, earlier) >= _SAME for earlier in self._said):
            self._repeats += 1
            return self._repeats > 1
        return False


def _ends(line: str, text: str, following: bytes) -> bool:
    """Whether `text`, which ends `line`, is a whole sentence or cell."""
    if following.lstrip().startswith(b"[") or text.count("`") % 2:
        return False
    is_mid_character = b"\x80" <= following[:1] < b"\xc0"
    if line.startswith("#") or is_mid_character or following.startswith(_WIDE_CLOSERS):
        return False
    if _is_row(line):
        is_bar = following.lstrip().startswith(b"|") and not text.endswith("\\")
        return is_bar and bool(terms(text))
    is_full = _FULL_STOP.search(text) and not _NO_STOP.search(text)
    return bool(_WIDE_STOP.search(text) or (is_full and following[:1].isspace()))


def _has_open_fence(text: str) -> bool:
    """Only its own kind of fence closes a block, since code may hold the others."""
    closing = ""
    for line in map(str.strip, text.split("\n")):
        if not closing and (fence := _OPENING_FENCE.match(line)):
            closing = fence[1].replace("[", "]")
        elif closing in ("$$", "\\]"):
            closing = "" if line.endswith(closing) else closing
        elif closing and line.startswith(closing) and not line.strip(closing[0]):
            closing = ""
    return bool(closing)


def _last_line(text: str) -> str:
    return text.rpartition("\n")[2].lstrip()


def _is_row(text: str) -> bool:
    return _last_line(text).startswith("|")


def _capitalised(sentence: str) -> str:
    is_word = re.match(r"[a-z]+\b(?![_.(])", sentence)
    return sentence[0].upper() + sentence[1:] if is_word else sentence
