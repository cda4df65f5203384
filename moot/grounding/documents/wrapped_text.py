"""Undoing the line breaks that a typesetter or an editor put inside paragraphs."""

import re
import unicodedata

_ITEM = re.compile(r"(?:[-*•◦▪‣]|\(?\d{1,2}[.)]|\[\d+\])\s")
_RULE = re.compile(r"[-=~*_]{3,}")
_ROW = re.compile(r"\t|\||\S {3,}\S|^[\w.-]+ ?[=:] |^[\"{}]|\S,\S+,\S")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]?$")
_HEADING = re.compile(r"#{1,6} +(?=\S)")
_NARROWEST_COLUMN = 35
_WIDEST_COLUMN = 160


def unwrap(text: str) -> str:
    """One line for each paragraph, list item and table row, and one blank line between blocks."""
    blocks = ([line.strip() for line in block.split("\n")] for block in re.split(r"\n\s*\n", text))
    joined = (_join([line for line in block if line]) for block in blocks)
    return "\n\n".join(block for block in joined if block)


def _join(lines: list[str]) -> str:
    if len(lines) == 2 and _RULE.fullmatch(lines[1]) and not _RULE.fullmatch(lines[0]):
        return f"# {lines[0]}"
    lines = [line for line in lines if not _RULE.fullmatch(line)]
    if len(lines) == 1:
        return _tidy(_HEADING.sub("# ", lines[0], 1) if _HEADING.match(lines[0]) else lines[0])
    widths = sorted(map(_width, lines))
    column = widths[len(widths) * 3 // 4] if widths else 0
    parts = []
    for index, line in enumerate(lines):
        before = lines[index - 1]
        if index == 0 or not _continues(before, line, column):
            # A comment inside a block must not pass for a heading.
            parts.append("\n " if line.startswith("# ") else "\n")
        elif not (_is_wide(before[-1]) and _is_wide(line[0])) and not re.search(r"\w-$", before):
            parts.append(" ")
        parts.append(_tidy(line))
    return "".join(parts)[1:]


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


def _tidy(line: str) -> str:
    return " ".join(line.split())


def _width(line: str) -> int:
    return len(line) if line.isascii() else len(line) + sum(map(_is_wide, line))


def _is_wide(character: str) -> bool:
    """Chinese and Japanese, which wrap without a space. Korean is wide too, but has spaces."""
    return unicodedata.east_asian_width(character) in "WF" and not "가" <= character <= "힣"
