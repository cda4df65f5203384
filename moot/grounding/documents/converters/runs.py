"""Exponents, symbols and struck text in the runs of Word, PowerPoint and Excel."""

import re

from lxml import etree

from moot.grounding.documents.converters.package import Element, attribute, is_on, sibling_tag
from moot.grounding.documents.converters.symbols import PRIVATE, UNKNOWN, in_font
from moot.grounding.documents.notation import as_exponent

NEEDS_MARKS = re.compile(
    rb'(?:super|sub)script|baseline="-?[1-9]|<(?:x:)?strike|:sym |"(?:Symbol|W\w+dings)'
)

_IS_RAISED = etree.XPath(
    "*[local-name()='vertAlign']/@*='superscript' or @baseline>0"
    # A number that was lifted by hand above the words before it.
    " or (*[local-name()='position']/@*>2 and string(number(translate(.., '−', '-')))!='NaN'"
    " and ../preceding-sibling::*[1][local-name()='r'][not(*/*[local-name()='position'])])"
)
_LOWERED = "(*[local-name()='vertAlign']/@*='subscript' or @baseline<0)"
_IS_LOWERED_AFTER_A_DIGIT = etree.XPath(
    f"{_LOWERED} and ../preceding-sibling::*[local-name()='r'][1][not(*[{_LOWERED}])]"
    "[string(number(substring(., string-length(.))))!='NaN']"
)
_FONT = etree.XPath(
    "string(*[local-name()='rFonts' or local-name()='rFont' or local-name()='latin']"
    "/@*[local-name()='ascii' or local-name()='val' or local-name()='typeface'])"
)


def mark_runs(root: Element) -> None:
    raised = []
    for run in root.iter("{*}r"):
        look = run.find("{*}rPr")
        for text in run.iterfind("{*}t") if look is not None else ():
            assert look is not None
            text.text = in_font(text.text or "", str(_FONT(look)))
            if font := attribute(look.find("{*}sym"), "typeface"):
                text.text = "".join(in_font(c, font) if PRIVATE.match(c) else c for c in text.text)
            if "spreadsheetml" in str(run.tag) and is_on(look.find("{*}strike")):
                text.text = ""
        for symbol in run.findall("{*}sym"):
            code = attribute(symbol, "char")
            letter = (
                chr(int(code, 16))
                if re.fullmatch("[0-9a-cA-CfF][0-9a-fA-F]{1,3}", code)
                else UNKNOWN
            )
            symbol.tag, symbol.text = (
                sibling_tag(run, "t"),
                in_font(letter, attribute(symbol, "font")),
            )
        if look is not None and _IS_RAISED(look):
            raised += run.findall("{*}t")
        elif look is not None and _IS_LOWERED_AFTER_A_DIGIT(look):
            # H2O is plain, but 101 in base 2 is not 1012.
            for text in run.findall("{*}t")[:1]:
                text.text = f"_{text.text}"
    mark_exponents(raised)


def mark_exponents(texts: list[Element]) -> None:
    """An editor may keep one exponent as several runs, such as its sign and its digits."""
    exponents: list[list[Element]] = []
    for text in texts:
        before = exponents[-1][-1] if exponents else None
        if before is not None and _run_of(before).getnext() is _run_of(text) and not before.tail:
            exponents[-1].append(text)
        else:
            exponents.append([text])
    for first, *rest in exponents:
        first.text = as_exponent("".join(text.text or "" for text in (first, *rest)))
        for text in rest:
            text.text = ""


def _run_of(text: Element) -> Element:
    parent = text.getparent()
    return parent if parent is not None and etree.QName(text).localname == "t" else text
