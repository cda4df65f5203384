"""TeX as MathML, which browsers set by themselves."""

from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from moot.render.formulas import acts, with_percent_signs

_LONGEST = 4000
_ELEMENTS = {
    *("math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mstyle", "mpadded", "mphantom"),
    *("mfrac", "msqrt", "mroot", "menclose", "mtable", "mtr", "mtd"),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover"),
}
_ATTRIBUTES = {
    *("display", "displaystyle", "scriptlevel", "mathvariant", "columnalign", "linethickness"),
    *("stretchy", "fence", "form", "accent", "movablelimits", "minsize", "maxsize", "width"),
}


def mathml(tex: str, display: str = "inline") -> Markup | None:
    """None for what must be shown as its source."""
    if acts(tex) or len(tex) > _LONGEST:
        return None
    try:
        formula = convert_to_element(with_percent_signs(tex), display=display)
    except Exception:  # The library's errors have no common base, and bad TeX causes others too.
        return None
    return Markup(_written(formula))


def _written(element: Element) -> str:
    """The library's own writer lets `\\text{<script>}` through, and any attribute."""
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = "".join(
        f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES
    )
    inside = escape(unescape(element.text or "")) + "".join(map(_written, element))
    return f"<{tag}{attributes}>{inside}</{tag}>"
