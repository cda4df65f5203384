"""Plain text, without the line breaks that an editor put inside its paragraphs."""

import re
import unicodedata

from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.tasks import with_task_state

_ITEM = re.compile(r"(?:[-*•◦▪‣]|\(?\d{1,2}[.)]|\[[\d xX]+\]|[☐☑☒])\s")
_RULE = re.compile(r"[-=~*_]{3,}")
_ROW = re.compile(r"\t|\||\S {3,}\S|^[\w.-]+ ?[=:] |^[\"{}]|\S,\S+,\S")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]?$")
_HEADING = re.compile(r"(#{1,6}) +(?=\S)")
_STRUCK = re.compile(r"(?<!~)~~[^~\s][^~\n]*(?<!\s)~~(?!~)")
_NARROWEST_COLUMN = 35
_WIDEST_COLUMN = 160


def write_plain_text(builder: TextBuilder, text: str) -> None:
    for block in re.split(r"\n\s*\n", _STRUCK.sub("", text)):
        lines = [line.strip() for line in block.split("\n") if line.strip()]
        if len(lines) == 2 and _RULE.fullmatch(lines[1]) and not _RULE.fullmatch(lines[0]):
            builder.heading(1, lines[0])
        # Inside a block, such a line is more often a comment than a heading.
        elif len(lines) == 1 and (heading := _HEADING.match(lines[0])):
            builder.heading(len(heading[1]), lines[0][heading.end() :])
        else:
            for line in _unwrapped([line for line in lines if not _RULE.fullmatch(line)]):
                builder.line(with_task_state(line))
            builder.end_block()


def _unwrapped(lines: list[str]) -> list[str]:
    widths = sorted(map(_width, lines))
    column = widths[len(widths) * 3 // 4] if widths else 0
    parts = []
    for index, line in enumerate(lines):
        before = lines[index - 1]
        if index == 0 or not _continues(before, line, column):
            parts.append("\n")
        elif not (_is_wide(before[-1]) and _is_wide(line[0])) and not re.search(r"\w-$", before):
            parts.append(" ")
        parts.append(line)
    return "".join(parts).split("\n")


def _continues(before: str, line: str, column: int) -> bool:
    if _ITEM.match(line) or line.startswith("#") or (_ROW.search(before) and _ROW.search(line)):
        return False
    if not _NARROWEST_COLUMN <= column <= _WIDEST_COLUMN:
        return line[0].islower() and " " in before and not _SENTENCE_END.search(before)
    if _SENTENCE_END.search(before):
        return line[0].islower()
    # A line was wrapped if the next word would hardly have fitted on it.
    next_word = 2 if _is_wide(line[0]) else len(line.split()[0])
    return _width(before) + next_word >= column * (0.5 if line[0].islower() else 0.85)


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(_is_wide, line))


def _is_wide(character: str) -> bool:
    """Chinese and Japanese, which wrap without a space. Korean is wide too, but has spaces."""
    return unicodedata.east_asian_width(character) in "WF" and not "가" <= character <= "힣"
