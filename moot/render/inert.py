"""Text that a page or a model wrote, as Markdown that shows it and does nothing else.

Zulip knows no backslash escapes, so a word that would act as markup is set as code. That reads
the same in Zulip, Obsidian, a terminal and a pipe, and it can be copied.
"""

import re
from collections.abc import Iterator
from itertools import groupby

ZERO_WIDTH = "\u200b"
_JOINERS = "\u200c\u200d"

CODE_SPAN = re.compile(r"(`[^` ](?:[^`]*[^` ])?`)")
# Neither `$HOME/$USER`, `$5-$10` nor `$5 or 10$` is one. `$n$th` is.
FORMULA = re.compile(
    r"(?<![A-Za-z\d\\$])\$(?!\s|\d[^$\\=^_]* [a-z]{2})(?P<tex>[^$`\n]+)(?<![\s\\])\$"
    r"(?:(?=th\b)|(?![A-Za-z\d_${]))"
)
_MARKUP = re.compile(
    r"""
      \[[^\[\]]{0,60}\] | </?[A-Za-z][^<>]{0,60}>   # short ones whole, so that they read well
    | [\[\]*\\] | <(?![ \d=]|$) | &\#?\w+;
    | (?<![^\W_])_ | _(?![^\W_])                    # inside a word it is no emphasis
    | ~~ | ^~ | ~$ | == | ::
    | \$(?!\d)                                      # a price stays prose
    | (?<![^\W_])\#(?!\d+(?![\w/-])) | (?<!\w)\^ | \^$
    | [⟨⟩⚠]                                         # moot's own signs
    | // | \bwww\. | \bmailto: | (?<=\S)@(?=\S)     # what renderers turn into links
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Typographic marks end a word, and so do scripts that are written without spaces.
_WORD = re.compile(r"[^ \u2010-\u2027\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef]+")
_OPENS_BLOCK = re.compile(r">|[-+](?: |$)|[-=|: ]+$|\d+[.)](?: |$)")
_CODE_OR_SIGNED = re.compile(rf"({CODE_SPAN.pattern}|{FORMULA.pattern})|[^\s`]*[⟨⟩⚠][^\s`]*")
_TEMPLATE = re.compile(r"<(?=`*%)|\{(?=`*[{%])|%(?=%)")


def inert(text: str) -> str:
    """One line that renders as it reads. Code spans in it stay code."""
    line, is_code = "", list[bool]()
    for index, piece in enumerate(CODE_SPAN.split(one_line(text))):
        is_span = index % 2 == 1
        line += piece if is_span else piece.replace("`", "ˋ")
        is_code += [is_span] * len(piece)
    is_markup = [False] * len(line)
    for match in (*_MARKUP.finditer(line), *FORMULA.finditer(line)):
        for place in range(*match.span()):
            is_markup[place] = not is_code[place]
    for start, end in _words(line):
        if any(is_markup[start:end]):
            is_code[start:end] = [True] * (end - start)
    runs = groupby(zip(line, is_code, is_markup, strict=True), key=lambda row: row[1] or row[2])
    pieces = (("".join(c for c, _, _ in run if c != "`"), as_code) for as_code, run in runs)
    shown = "".join(code(piece) if as_code else piece for piece, as_code in pieces)
    shown = without_prices(shown) if could_end_formula(shown) else shown
    return ZERO_WIDTH * bool(_OPENS_BLOCK.match(shown)) + without_templates(shown)


def code(text: str) -> str:
    """One code span, whatever the text holds."""
    line = without_templates(one_line(text).replace("`", "ˋ"))
    # Obsidian's Dataview runs inline code that begins with = or $=.
    return f"`{ZERO_WIDTH * (not line or line.startswith(('=', '$=')))}{line}`"


def signs_as_code(text: str) -> str:
    """For HTML, where of all markup only the signs of moot's marks could mislead."""
    return _CODE_OR_SIGNED.sub(lambda match: match[1] or f"`{match[0]}`", text)


def without_templates(text: str) -> str:
    """Template engines, and Obsidian's %% comments, do not stop at code spans."""
    return _TEMPLATE.sub(rf"\g<0>{ZERO_WIDTH}", text)


def without_prices(line: str) -> str:
    """To a reader of formulas, a price's dollar sign can open one that ends anywhere."""
    return re.sub(r"(`[^`]+`)|\\?\$", lambda match: match[1] or r"\$", line)


def could_end_formula(text: str) -> bool:
    return bool(re.search(r"\$(?!\d)", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def printable(text: str) -> str:
    """Line breaks and tabs stay. Any other gap becomes a space, and control characters go."""
    kept = (c if c.isprintable() or c in f"\n\t{_JOINERS}" else " " * c.isspace() for c in text)
    return "".join(kept)


def _words(line: str) -> Iterator[tuple[int, int]]:
    """Where each word is, without the sentence's punctuation around it."""
    for match in _WORD.finditer(line):
        word = match[0].rstrip(".,;:!?")
        closes_aside = word.endswith(")") and (word[0] == "(" or word.count(")") > word.count("("))
        opens_aside = word.startswith("(") and (closes_aside or word.count("(") > word.count(")"))
        yield match.start() + opens_aside, match.start() + len(word) - closes_aside
