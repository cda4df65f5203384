"""Writing into an office file's text what anydoc would pass over.

That is exponents, where a slide begins, struck cells, and the rows that a filter hides.
"""

import re
from html import unescape
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree

from moot.errors import MootError
from moot.grounding.documents.converters.archive import DAMAGED, opened
from moot.grounding.documents.notation import as_exponent
from moot.text.words import counted

NEW_SLIDE = "\ue000"

_MEDIA = re.compile(r"(?:^|/)(?:media|Pictures)/")
_RAISED_IN_RTF = re.compile(rb"(\\super(?![a-z])(?:\s*\\[a-z]+-?\d*)*+\s*+)(?=[-\d])")
_HIDDEN = re.compile(
    rb"""(<(?:\w+:)?(?:row|col|sheet|sld|table-row|table-column)\s[^<>]*?)\s"""
    rb"""(?:hidden=["'](?:1|true)["']|state="hidden"|show="0"|table:visibility="\w+")"""
)
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_TEXT_RESULT = re.compile(rb't="str"[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_SHEET_NAME = re.compile(rb'<(?:\w+:)?(?:sheet|table)\b[^<>]*?[\s:]name="([^"]*)"')
_SAVED = re.compile(rb"<(?:dcterms:modified|dc:date)\b[^<>]*>([^<]+)")
_PPTX_SLIDE = re.compile(rb"(</p:grpSpPr>|<p:grpSpPr ?/>)")
_PPTX_SLIDE_MARK = (
    '<p:sp><p:nvSpPr><p:cNvPr id="0" name=""/><p:cNvSpPr/><p:nvPr><p:ph type="title"/></p:nvPr>'
    '</p:nvSpPr><p:txBody xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main">'
    f"<a:p><a:r><a:t>{NEW_SLIDE}</a:t></a:r></a:p></p:txBody></p:sp>"
)
_ODF_SLIDE = re.compile(rb"(<draw:page\s[^<>]*(?<!/)>)")
_ODF_SLIDE_MARK = (
    '<draw:frame presentation:class="title"><draw:text-box>'
    f"<text:p>{NEW_SLIDE}</text:p></draw:text-box></draw:frame>"
)
_MAY_NEED_MARKS = rb'superscript|baseline="[1-9]|text-position|text-line-through-style="[^n]'
_TEXT_OF_RUNS = "//*[local-name()='r'][*[local-name()='rPr'][{}]]/*[local-name()='t']"
_RAISED = "*[local-name()='vertAlign']/@*='superscript' or @baseline>0"
_STRUCK = "*[local-name()='strike'][not(@val='0' or @val='false')]"


class Prepared(NamedTuple):
    data: bytes
    date: str = ""
    first_sheet: str = ""
    unread: tuple[str, ...] = ()


def prepare(data: bytes) -> Prepared:
    if data.startswith(b"{\\rtf"):
        return Prepared(_RAISED_IN_RTF.sub(rb"\1^", data))
    if not data.startswith(b"PK"):
        return Prepared(data)
    copy, date, first_sheet, uncalculated = BytesIO(), "", "", 0
    with opened(data) as archive, ZipFile(copy, "w") as rewritten:
        struck = _struck_styles(archive)
        for name in dict.fromkeys(archive.namelist()):
            part = b"" if _MEDIA.search(name) else archive.read(name)
            if name in ("docProps/core.xml", "meta.xml") and (saved := _SAVED.search(part)):
                date = saved[1].decode(errors="replace")
            elif name in ("xl/workbook.xml", "content.xml"):
                first_sheet = _first_sheet(part)
            elif name.startswith("xl/worksheets/"):
                uncalculated += len(_UNCALCULATED.findall(part)) - len(_TEXT_RESULT.findall(part))
            rewritten.writestr(name, _marked(name, part, struck) if name.endswith(".xml") else part)
    unread = f"No result is saved for {counted(uncalculated, 'formula')}. Open it and save it."
    return Prepared(copy.getvalue(), date, first_sheet, (unread,) if uncalculated else ())


def _marked(name: str, part: bytes, struck_styles: set[str]) -> bytes:
    part = _HIDDEN.sub(rb"\1", part)
    if name.startswith("ppt/slides/"):
        part = _PPTX_SLIDE.sub(rb"\1" + _PPTX_SLIDE_MARK.encode(), part, 1)
    elif name == "content.xml" and b"<office:presentation" in part:
        part = _ODF_SLIDE.sub(rb"\1" + _ODF_SLIDE_MARK.encode(), part)
    is_sheet = name.startswith(("xl/worksheets/", "xl/sharedStrings"))
    has_struck = is_sheet and (bool(struck_styles) or b"strike" in part)
    if not (has_struck or re.search(_MAY_NEED_MARKS, part)):
        return part
    root = _parse(part)
    raised = _styled(root, "span", "text-position", "super|[1-9]")
    _mark_exponents(root.xpath(_TEXT_OF_RUNS.format(_RAISED)) + raised)
    for cell in _styled(root, "table-cell", "text-line-through-style", "(?!none)."):
        cell[:] = []
        for attribute in cell.keys():  # noqa: SIM118 (an element is no mapping)
            if "value" in attribute:
                del cell.attrib[attribute]
    if has_struck:
        for text in root.xpath(_TEXT_OF_RUNS.format(_STRUCK)):
            text.text = ""
        for cell in root.iter("{*}c"):
            if cell.get("s") in struck_styles:
                cell[:] = []
                cell.attrib.pop("t", "")
    return etree.tostring(root, encoding="utf-8")


def _mark_exponents(texts: list[etree._Element]) -> None:
    """An editor may keep one exponent as several runs, such as its sign and its digits."""
    exponents: list[list[etree._Element]] = []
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


def _run_of(text: etree._Element) -> etree._Element:
    parent = text.getparent()
    return parent if parent is not None and etree.QName(text).localname == "t" else text


def _styled(root: etree._Element, tag: str, look: str, pattern: str) -> list[etree._Element]:
    """The elements of an OpenDocument file whose style has such a value for that property."""
    styles = {
        _attribute(style, "name")
        for style in root.iter("{*}style")
        for properties in style.iter("{*}text-properties")
        if re.match(pattern, _attribute(properties, look))
    }
    elements = root.iter(f"{{*}}{tag}") if styles else ()
    return [element for element in elements if _attribute(element, "style-name") in styles]


def _struck_styles(archive: ZipFile) -> set[str]:
    """The numbers of the cell formats whose font is struck through."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    root = _parse(archive.read("xl/styles.xml"))
    fonts = {str(n) for n, font in enumerate(root.iterfind("{*}fonts/*")) if font.xpath(_STRUCK)}
    formats = enumerate(root.iterfind("{*}cellXfs/*"))
    return {str(number) for number, style in formats if style.get("fontId") in fonts}


def _first_sheet(part: bytes) -> str:
    match = _SHEET_NAME.search(part)
    return unescape(match[1].decode(errors="replace")) if match else ""


def _attribute(element: etree._Element, name: str) -> str:
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _parse(part: bytes) -> etree._Element:
    try:
        return etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError as error:
        raise MootError(DAMAGED) from error
