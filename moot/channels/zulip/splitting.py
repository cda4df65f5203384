"""One post as messages that fit the server's limit, which would otherwise cut them silently."""

import re

from moot.channels.zulip.escaping import (
    CODE_SPAN,
    LINK,
    as_code_block,
    bold,
    clean,
    inert,
    open_fence,
)

_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"\n", r"(?<=[.!?])\s+|(?<=[。！？])", r"\s+")]
_UNBREAKABLE = re.compile(f"{CODE_SPAN}|{LINK}")
_ROOM_FOR_NUMBER_AND_FENCE = 50
_SMALLEST_PIECE = 100


def compose(heading: str, body: str, limit: int, mention: str = "", footer: str = "") -> list[str]:
    """Inert messages, each under a heading. `mention` and `footer` stay live, on the last one."""
    heading = heading[: min(200, limit // 5)]
    room = limit - len(bold(heading) + mention + footer) - _ROOM_FOR_NUMBER_AND_FENCE
    size = room
    while True:
        # Made inert after cutting, because a cut can turn code into prose. That adds length.
        pieces = [inert(piece) for piece in _split(clean(body), max(size, _SMALLEST_PIECE))]
        if size <= _SMALLEST_PIECE or all(len(piece) <= room for piece in pieces):
            break
        size = size * 9 // 10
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


def _split(text: str, size: int) -> list[str]:
    pieces = []
    text = text.strip("\n").rstrip()
    while len(text) > size:
        end, resume = _best_break(text, size)
        piece, line_goes_on = text[:end], "\n" not in text[end:resume]
        # A new line keeps its indentation.
        text = text[resume if line_goes_on else text.rindex("\n", end, resume) + 1 :]
        if fence := open_fence(piece):
            text = f"{fence}\n{text}"
        elif line_goes_on and piece.rpartition("\n")[2].startswith(">"):
            text = f"> {text}"
        if piece.strip():
            pieces.append(piece)
    return [*pieces, text]


def _best_break(text: str, size: int) -> tuple[int, int]:
    """Where a piece ends and the next starts: the strongest break in the second half."""
    spans = [found.span() for found in _UNBREAKABLE.finditer(text, 0, 2 * size)]
    for pattern in _BREAKS:
        for gap in reversed(list(pattern.finditer(text, size // 2, size))):
            if not any(start < gap.start() < end for start, end in spans):
                return gap.span()
    cut = next((start for start, end in spans if size // 2 < start < size < end), size)
    return cut, cut
