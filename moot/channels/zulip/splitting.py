"""One post as messages that fit the server's limit, which would otherwise cut them silently."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from moot.channels.zulip.dialect import in_dialect
from moot.channels.zulip.escaping import (
    CODE_SPAN,
    LINK,
    as_code_block,
    bold,
    clean,
    fence_for,
    inert,
    open_fence,
)

_SENTENCE_END = r"(?<=[.!?*\]†⚠])\s+(?![\[†⚠])|(?<=[。！？])"
_BREAKS = [re.compile(p) for p in (r"\n\s*\n(?! )", r"\n(?! )", r"\n", _SENTENCE_END, r"\s+")]
_MARKED = r"\$\$[^$\n]+\$\$|~~[^~\n]+~~|\*\*[^*\n]+\*\*|\*[^*\s][^*\n]*\*"
# A heading stays with what it heads.
_HEADING = r"(?m:^#{1,6} .*\n+(?:.|\Z))"
_UNBREAKABLE = re.compile(f"{CODE_SPAN}|{LINK}|{_MARKED}|{_HEADING}")
_BLOCK = re.compile(
    r"^(?:#{1,6} .*\n+)*(?:(?P<fence>`{3,}|~{3,}).*\n(?:.*\n)*?(?P=fence)$"
    r"|(?P<header>\|.*\n\|[-|: ]+\n)\|.*(?:\n\|.*)*)",
    re.MULTILINE,
)
_NESTED_LINES = re.compile(r"(?P<indent> +).*(?:\n+ .*)*")
_ROOM_FOR_NUMBER_AND_FENCE = 50
_SMALLEST_PIECE = 100
_LONGEST_LABEL = 21


class Fold(NamedTuple):
    """Markdown that opens at a tap. The label is moot's own."""

    label: str
    text: str


def compose(
    heading: str,
    body: str,
    limit: int,
    mention: str = "",
    footer: str = "",
    folds: Sequence[Fold] = (),
) -> list[str]:
    """Inert messages, each under a heading. `mention` and `footer` stay live, on the last one."""
    heading = heading[: min(200, limit // 5)]
    room = limit - len(bold(heading) + mention + footer) - _ROOM_FOR_NUMBER_AND_FENCE
    pieces = _pieces(body, room)
    for fold in folds:
        first, *others = _pieces(fold.text, room, fold.label)
        joined = f"{pieces[-1]}\n\n{first}".lstrip("\n")
        pieces[-1:] = [joined] if len(joined) <= room or not pieces[-1] else [pieces[-1], first]
        pieces += others
    messages = []
    for number, piece in enumerate(pieces, 1):
        head = bold(heading) + (f" ({number}/{len(pieces)})" if len(pieces) > 1 else "")
        if number == len(pieces):
            head, piece = f"{head} {mention}".rstrip(), f"{piece}\n\n{footer}".strip("\n")
        messages.append(f"{head}\n\n{piece}".rstrip())
    return messages


def unformatted(message: str) -> str:
    """A composed message with its body as a code block, for when Zulip cannot render it."""
    head, _, body = message.partition("\n\n")
    return f"{head}\n\n{as_code_block(body)}" if body else head


def _pieces(markdown: str, room: int, label: str = "") -> list[str]:
    size, text = room, in_dialect(clean(markdown))
    while True:
        # Made inert after cutting, because a cut can turn code into prose. That adds length.
        pieces = [inert(piece) for piece in _split(text, max(size, _SMALLEST_PIECE))]
        pieces = [_spoiler(label, piece) for piece in pieces] if label else pieces
        if size <= _SMALLEST_PIECE or all(len(piece) <= room for piece in pieces):
            return pieces
        size = size * 9 // 10


def _spoiler(label: str, text: str) -> str:
    fence = fence_for(text.split("\n"))
    return f"{fence}spoiler {label}\n{text}\n{fence}"


def _split(text: str, size: int) -> list[str]:
    pieces = []
    text = text.strip("\n").rstrip()
    while len(text) > size:
        block = next((b for b in _BLOCK.finditer(text) if b.start() <= size < b.end()), None)
        if block and block.start() and (len(block[0]) <= size or block.start() > size // 2):
            pieces.append(text[: block.start()].rstrip())
            text = text[block.start() :]
            continue
        end, resume = _last_line_in(block, size) or _best_break(text, size)
        piece, line_goes_on = text[:end], "\n" not in text[end:resume]
        # A new line keeps its indentation.
        text = text[resume if line_goes_on else text.rindex("\n", end, resume) + 1 :]
        if fence := open_fence(piece):
            text = f"{fence}\n{text}"
        elif line_goes_on and piece.rpartition("\n")[2].startswith(">"):
            text = f"> {text}"
        elif block and block["header"] and block.end("header") < end and not line_goes_on:
            text = block["header"] + text
        else:
            text = _at_margin(text)
        pieces.append(piece)
    return [*filter(str.strip, pieces), text]


def _last_line_in(block: re.Match[str] | None, size: int) -> tuple[int, int] | None:
    """A table or code that no message can hold is cut between lines, after at least one."""
    if block is None:
        return None
    first_line = block.end("header") if block["header"] else block.end("fence") + _LONGEST_LABEL
    end = block.string.rfind("\n", first_line, size)
    return (end, end + 1) if end > 0 else None


def _at_margin(text: str) -> str:
    """Nested items that open a message have no list to stand in, and would be taken for code."""
    if (nested := _NESTED_LINES.match(text)) is None:
        return text
    moved = re.sub(rf"(?m)^ {{1,{len(nested['indent'])}}}", "", nested[0])
    return moved + text[nested.end() :]


def _best_break(text: str, size: int) -> tuple[int, int]:
    """Where a piece ends and the next starts: the strongest break in the second half."""
    spans = [found.span() for found in _UNBREAKABLE.finditer(text, 0, 2 * size)]
    for pattern in _BREAKS:
        for gap in reversed(list(pattern.finditer(text, size // 2, size))):
            if not any(start < gap.start() < end for start, end in spans):
                return gap.span()
    cut = next((start for start, end in spans if size // 2 < start < size < end), size)
    return cut, cut
