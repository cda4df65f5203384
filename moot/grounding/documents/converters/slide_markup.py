"""Where a slide begins, the order of its boxes, and the figures of charts, in a `pptx` file."""

import re

from lxml import etree

from moot.grounding.documents.converters.package import HIDDEN, NEW_SLIDE, Element, Prepared
from moot.grounding.documents.converters.plain_workbook import formatted
from moot.grounding.documents.converters.slide_order import Box, rearrange

_MARK = (
    '<sp xmlns="{}"><nvSpPr><cNvPr id="0" name=""/><cNvSpPr/><nvPr><ph type="title"/></nvPr>'
    '</nvSpPr><txBody xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    "<a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
)
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][-+]?\d{1,2})?")


def prepare(file: Prepared) -> None:
    for name in list(file.parts):
        if re.fullmatch(r"ppt/slides/[^/]+\.xml", name):
            _slide(file, name)
        elif re.fullmatch(r"\w+/charts/chart[^/]*\.xml", name):
            _chart(file, name)


def _slide(file: Prepared, name: str) -> None:
    root = file.tree(name)
    layouts = list(file.related(name, "slideLayout").values())
    masters = [m for layout in layouts for m in file.related(layout, "slideMaster").values()]
    for group in list(root.iter("{*}spTree", "{*}grpSp")):
        shapes = [
            s
            for s in group
            if s.xpath("string(.//*[local-name()='t'])").strip() or s.find("{*}graphic") is not None
        ]
        titles = [s for s in shapes if "title" in _role(s, "type").lower().replace("subtitle", "")]
        group[:] = [
            *group[:2],
            *(s for s in group[2:] if s in titles),
            *(s for s in group[2:] if s not in titles),
        ]
        others = [shape for shape in shapes if shape not in titles]
        if len(others) > 1:
            models = [
                shape for part in (*layouts, *masters) for shape in file.tree(part).iter("{*}sp")
            ]
            rearrange([box for shape in others if (box := _box(shape, models))])
    is_hidden = root.attrib.pop("show", "") in ("0", "false")
    for shapes_of_slide in root.iter("{*}spTree"):
        mark = _MARK.format(etree.QName(root).namespace, NEW_SLIDE + HIDDEN * is_hidden)
        shapes_of_slide.insert(0, etree.fromstring(mark))
    file.store(name, root)


def _role(shape: Element, key: str) -> str:
    holder = shape.find("*/{*}nvPr/{*}ph")
    return "" if holder is None else holder.get(key, "body" if key == "type" else "0")


def _box(shape: Element, models: list[Element]) -> Box | None:
    """A placeholder that was never moved stands where its layout or its master has it."""
    alike = [
        m for key in ("idx", "type") for m in models if _role(m, key) == _role(shape, key) != ""
    ]
    for source in (shape, *alike):
        path = "(.|*)/*[local-name()='xfrm']/*[local-name()='{}']/@{}"
        pairs = (("off", "x"), ("off", "y"), ("ext", "cx"), ("ext", "cy"))
        x, y, width, height = (source.xpath(f"number({path.format(*pair)})") for pair in pairs)
        if width + height + abs(x + y) >= 0:
            return Box(shape, (x, y), (width, height))
    return None


def _chart(file: Prepared, name: str) -> None:
    """A chart keeps dates as counts of days, and percentages as fractions."""
    root = file.tree(name)
    values = {
        value: point.get("formatCode") or cache.findtext("{*}formatCode") or "General"
        for cache in root.iter("{*}numCache", "{*}numLit")
        for point in cache.iterfind("{*}pt")
        for value in point.iterfind("{*}v")
        if _NUMBER.fullmatch(value.text or "")
    }
    for value in [value for value, code in values.items() if code == "General"]:
        axis = "cat" in (etree.QName(outer).localname for outer in value.iterancestors())
        shown = "ancestor::*[local-name()='ser']" if not axis else "//*[local-name()='dateAx']"
        values[value] = value.xpath(f"string({shown}//@formatCode)") or "General"
    since_1904 = root.xpath("boolean(*[local-name()='date1904'][not(@val='0' or @val='false')])")
    texts = formatted([(float(v.text or 0), code) for v, code in values.items()], since_1904)
    for value, text in zip(values, texts, strict=True):
        value.text = text
    file.store(name, root)
