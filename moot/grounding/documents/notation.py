"""Putting into characters what HTML says by its looks: formulas, exponents, struck text."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lxml.html import HtmlElement

_STRUCK = "//del|//s|//strike|//*[contains(@style, 'line-through') or @class='deletion']"
# These show a formula twice: as MathML for screen readers, and as a picture or styled letters.
_FORMULA_WRAPPER = (
    "ancestor::*[self::mjx-container or @class='katex' or contains(@class, 'mwe-math-element')]"
)
_TEX_IMAGE = "//img[@alt][contains(@class, 'math') or contains(@class, 'latex')]"
_TEX_SCRIPT = "//script[starts-with(@type, 'math/tex')]"
_ONE_TERM = re.compile(r"[-−+]?(?:\d+(?:[.,]\d+)?|[^\W\d])[-−+]?|[-−+′*]")
_ORDINAL_OR_SIGN = re.compile(r"st|nd|rd|th|er|re|ère|ème|TM|SM|[^\w+−-]*|[ºª]")
_SCRIPTS = {
    **{"msup": "^", "msub": "_", "msubsup": "_^"},
    **{"mover": "^", "munder": "_", "munderover": "_^"},
}


def spell_out(root: HtmlElement) -> None:
    """Change the tree in place, so that its bare text says what the page shows."""
    for formula in root.xpath("//math[not(ancestor::math)]"):
        wrappers = formula.xpath(_FORMULA_WRAPPER)
        _replace(wrappers[0] if wrappers else formula, _formula(formula))
    for tex in root.xpath(f"{_TEX_IMAGE}|{_TEX_SCRIPT}"):
        _replace(tex, tex.get("alt") or tex.text or "")
    for struck in root.xpath(_STRUCK):
        _strike(struck)
    for script in reversed(list(root.iter("sup", "sub"))):
        if script.tag == "sup":
            _raise(script)
    for script in list(root.iter("sub")):
        # H2O is plain, but 101 in base 2 is not 1012.
        if _before(script).isdigit():
            _replace(script, f"_{_grouped(script.text_content().strip())}")
    # Org mode's tasks, as Pandoc writes them.
    for state in root.xpath("//span[starts-with(@class, 'todo ') or starts-with(@class, 'done ')]"):
        _replace(
            state, "☒ " if state.text == "DONE" else "☐ " if state.text == "TODO" else state.text
        )
    for box in root.xpath("//input[@type='checkbox']"):
        _replace(box, "☐ " if box.get("checked") is None else "☒ ")


def as_exponent(raised: str) -> str:
    """Without a mark, 2 to the 31 would read 231. An ordinal or a reference needs none."""
    text = raised.strip()
    if _ORDINAL_OR_SIGN.fullmatch(text) or text.startswith("[") or len(text) > 40:
        return raised
    return f"^{_grouped(text)}{raised[len(raised.rstrip()) :]}"


def as_numeral(number: int, first: str) -> str:
    """In the numbering that starts with `first`, which is one of 1, a, A, i and I."""
    if first in ("a", "A") and number > 0:
        return chr(ord(first) + (number - 1) % 26) * min((number + 25) // 26, 9)
    if first in ("i", "I") and 0 < number < 90:
        tens = ("", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx")[number // 10]
        roman = tens + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        return roman if first == "i" else roman.upper()
    return str(number)


def as_fraction(above: str, below: str) -> str:
    return f"{_grouped(above)}/{_grouped(below)}"


def _strike(element: HtmlElement) -> None:
    words = element.text_content().strip()
    headings = element.xpath("ancestor-or-self::*[self::h1 or self::h2 or self::h3 or self::h4]")
    # Without its heading, a section would seem to belong to the one before.
    if headings and headings[0].text_content().strip() == words:
        _replace(element, f"(struck out: {words})")
    else:
        _replace(element, "")


def _raise(element: HtmlElement) -> None:
    text, tail = element.text_content().strip(), element.tail or ""
    parent, following = element.getparent(), element.getnext()
    in_link = parent is not None and parent.tag == "a" and parent.text_content().strip() == text
    if len(text) < 12 and (in_link or element.xpath(".//a[contains(@href, '#')]")):
        _replace(element, "")  # It is the mark of a footnote.
    elif tail.strip() in ("/", "⁄") and following is not None and following.tag == "sub":
        _replace(element, f" {text}" if _before(element).isdigit() else text)
        element.tail = "/"
    else:
        _replace(element, as_exponent(element.text_content()))


def _formula(element: HtmlElement) -> str:
    """MathML on one line, as it would be typed."""
    tag = element.tag
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [_formula(child) for child in element]
    if tag == "mfrac" and len(parts) == 2:
        if element.get("linethickness", "").rstrip("ptxem") == "0":
            return " choose ".join(parts)
        return as_fraction(*parts)
    if tag in _SCRIPTS and len(parts) == len(_SCRIPTS[tag]) + 1:
        base = f"({parts[0]})" if element[0].xpath("descendant-or-self::mfrac") else parts[0]
        scripts = zip(_SCRIPTS[tag], parts[1:], strict=True)
        return base + "".join(sign + _grouped(part) for sign, part in scripts)
    if tag == "mroot" and len(parts) == 2:
        return f"{_grouped(parts[0])}^(1/{parts[1]})"
    if tag in ("mtable", "mtr", "mfenced"):
        inner = ("; " if tag == "mtable" else ", ").join(parts)
        return f"({inner})" if tag == "mfenced" else inner
    text = (element.text or "").strip()
    for part in parts:
        # Side by side, a 1 and three quarters would read 13/4, and x^2 y as x^2y.
        runs_on = text[-1:].isdigit() and part[:1].isdigit()
        follows_script = re.search(r"[_^/]\w+$", text[-20:]) and part[:1].isalnum()
        text += f" {part}" if runs_on or follows_script else part
    text = re.sub("[\u2061-\u2064]", " ", text)
    return f"√{_grouped(text)}" if tag == "msqrt" else f" {text} " if tag == "mtext" else text


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _before(element: HtmlElement) -> str:
    """The character that the element follows."""
    previous, parent = element.getprevious(), element.getparent()
    if previous is not None:
        return (previous.tail or previous.text_content())[-1:]
    return "" if parent is None else (parent.text or "")[-1:]


def _replace(element: HtmlElement, text: str) -> None:
    spans = {name: value for name in ("colspan", "rowspan") if (value := element.get(name))}
    element.clear(keep_tail=True)
    element.attrib.update(spans)
    # A cell keeps its place in the row, and a heading its level.
    if element.tag not in ("td", "th", "tr", "li", "h1", "h2", "h3", "h4"):
        element.tag = "span"
    element.text = text
