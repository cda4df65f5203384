"""The formulas in a sentence, and TeX that does nothing but show a formula."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from moot.render.inert import CODE_SPAN, FORMULA, one_line, printable

_CODE_OR_FORMULA = re.compile(f"{CODE_SPAN.pattern}|{FORMULA.pattern}")
# What links, loads, styles, covers the text beside it, changes later formulas or draws a mark.
_ACTS = re.compile(
    r"""\\(?: href | url | require | include\w* | input | html\w* | style | class | cssId | data
          | [gex]?def | let | global | (?:re)?new(?:command|environment) | providecommand
          | Declare\w* | setOptions | unicode | mmlToken | bbox | toggle | (?:math|text)tip
          | (?:math)?[lrc]lap | m?kern | [hm]skip | raise(?:box)? | lower | move(?:left|right)
          )(?![A-Za-z])
      | \\hspace\*?\s*\{\s*- | (?i: url\( | // | www\. | mailto: ) | [@`$\#⚠⟨⟩]
      | \\langle [^,|]{0,20} (?: applied | computed )""",
    re.VERBOSE,
)
# TeX ignores spaces, so one can part all that is markup to a reader who knows no TeX.
_MARKUP = re.compile(
    r"\](?=[(\[:])|\[(?=[\[^])|!(?=\[)|<(?=[A-Za-z/!?])|\{(?=\{)|&(?=\w+;)|([*~=:])(?=\1)"
)
_OPENS_BLOCK = re.compile(r"^(?=>|[-+*] |[-=|:*_ ]+$|\d+[.)](?: |$))", re.MULTILINE)


class Span(NamedTuple):
    kind: Literal["words", "code", "formula"]
    text: str
    """Without its backticks or dollar signs."""


def spans(text: str) -> Iterator[Span]:
    """Of a sentence, a heading or a column's name."""
    line, position = one_line(text), 0
    for match in _CODE_OR_FORMULA.finditer(line):
        if match.start() > position:
            yield Span("words", line[position : match.start()])
        if match["tex"] and not acts(match["tex"]):
            yield Span("formula", match["tex"])
        else:
            yield Span("code", match[0].strip("`"))
        position = match.end()
    if line[position:]:
        yield Span("words", line[position:])


def acts(tex: str) -> bool:
    """Such a formula is shown as its source."""
    return bool(_ACTS.search(printable(tex)))


def inline_formula(tex: str, in_cell: bool = False) -> str:
    if in_cell:
        tex = tex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")
    return f"${_spaced(tex).strip()}$"


def formula_block(tex: str) -> str:
    lines = "\n".join(filter(None, map(str.strip, _spaced(printable(tex)).split("\n"))))
    return f"$$\n{_OPENS_BLOCK.sub('{}', lines)}\n$$"


def with_percent_signs(tex: str) -> str:
    """A model means per cent, where TeX would drop the rest of the line."""
    return re.sub(r"(\\.)|%", lambda match: match[1] or r"\%", tex)


def _spaced(tex: str) -> str:
    return _MARKUP.sub(r"\g<0> ", with_percent_signs(tex))
