"""What anydoc would pass over or misread in an OpenDocument file."""

import re
from collections.abc import Iterator

from lxml import etree

from moot.grounding.documents.converters.odf_lists import number_clauses
from moot.grounding.documents.converters.package import (
    HIDDEN,
    NEW_SLIDE,
    PAGE_NUMBER,
    Element,
    Prepared,
    attribute,
    drop,
)
from moot.grounding.documents.converters.process import BOLD
from moot.grounding.documents.converters.runs import mark_exponents
from moot.grounding.documents.converters.sheet_markup import HAS_HIDDEN_CELLS
from moot.grounding.documents.converters.slide_order import Box, rearrange
from moot.grounding.documents.converters.symbols import in_font

_SPACE = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"
_MARK = (
    f'<frame xmlns="{_SPACE.format("drawing")}" xmlns:p="{_SPACE.format("presentation")}" '
    f'p:class="title"><text-box><p xmlns="{_SPACE.format("text")}">{{}}</p></text-box></frame>'
)
_LENGTH = re.compile(r"(-?\d+(?:\.\d+)?)(cm|mm|in|pt)")
_MILLIMETRES = {"cm": 10, "mm": 1, "in": 25.4, "pt": 0.353}

_Looks = dict[str, dict[str, str]]
"""By the name of a style: its properties, with those that it inherits."""


def prepare(file: Prepared) -> None:
    root, shared = file.tree("content.xml"), file.tree("styles.xml")
    looks = _looks(shared, root)
    faces = {attribute(f, "name"): attribute(f, "font-family") for f in root.iter("{*}font-face")}
    raised = []
    for element in list(root.iter("{*}span", "{*}p", "{*}h", "{*}section")):
        look = looks.get(attribute(element, "style-name"), {})
        if "none" in (look.get("display"), attribute(element, "display")):
            drop(element)
        elif element.text and look:
            font = look.get("font-family") or faces.get(look.get("font-name", ""), "")
            element.text = in_font(element.text, font.strip("'"))
            raised += [element] * bool(re.match("super|[1-9]", look.get("text-position", "")))
    mark_exponents(raised)
    for sheet in root.iterfind("*/{*}spreadsheet/{*}table"):
        _sheet(file, sheet, looks)
    for page in root.iterfind("*/{*}presentation/{*}page"):
        _slide(page, looks)
    if root.find("*/{*}text") is not None:
        number_clauses(root, shared)
        _show_choices(root)
        file.margins += _margins(root, shared)
    if not file.sheets and any(b"<chart:chart" in part for part in file.parts.values()):
        file.unread.append("Its charts are not read.")
    file.store("content.xml", root)


def _looks(*roots: Element) -> _Looks:
    looks: _Looks = {}
    for style in (style for root in roots for style in root.iter("{*}style")):
        own = {etree.QName(key).localname: value for part in style for key, value in part.items()}
        looks[attribute(style, "name")] = looks.get(attribute(style, "parent-style-name"), {}) | own
    return looks


def _sheet(file: Prepared, sheet: Element, looks: _Looks) -> None:
    name = attribute(sheet, "name")
    file.sheets[name] = looks.get(attribute(sheet, "style-name"), {}).get("display") == "false"
    for line in sheet.iter("{*}table-row", "{*}table-column"):
        state = line.attrib.pop(f"{{{_SPACE.format('table')}}}visibility", "")
        file.unread += [HAS_HIDDEN_CELLS.format(name)] * (state == "collapse")
    for shape in list(sheet.iter("{*}frame", "{*}custom-shape", "{*}rect")):
        file.text_boxes[name] += ("".join(text.itertext()) for text in shape.iter("{*}p"))
        drop(shape)
    # A cell without a style has that of its column.
    defaults = [
        attribute(c, "default-cell-style-name")
        for c in sheet.iter("{*}table-column")
        for _ in _repeats(c)
    ]
    for row in sheet.iter("{*}table-row"):
        column = 0
        for cell in row:
            style = attribute(cell, "style-name") or "".join(defaults[column : column + 1])
            look, column = looks.get(style, {}), column + len(_repeats(cell))
            if look.get("text-line-through-style", "none") != "none":
                cell[:] = []
                for key in [key for key in cell.attrib if "value" in key]:
                    del cell.attrib[key]
            elif look.get("font-weight") == "bold" and (text := cell.find("{*}p")) is not None:
                text.text = BOLD + (text.text or "")


def _repeats(element: Element) -> range:
    count = attribute(element, "number-columns-repeated")
    return range(min(int(count), 1024) if count.isdecimal() else 1)


def _slide(page: Element, looks: _Looks) -> None:
    for group in (page, *page.iter("{*}g")):
        boxes = []
        for shape in group:
            found = [
                _LENGTH.fullmatch(attribute(shape, key)) for key in ("x", "y", "width", "height")
            ]
            lengths = [float(match[1]) * _MILLIMETRES[match[2]] for match in found if match]
            if len(lengths) == 4 and "".join(shape.itertext()).strip():
                boxes.append(Box(shape, (lengths[0], lengths[1]), (lengths[2], lengths[3])))
        rearrange([box for box in boxes if attribute(box.shape, "class") != "title"])
    is_hidden = looks.get(attribute(page, "style-name"), {}).get("visibility") == "hidden"
    page.insert(0, etree.fromstring(_MARK.format(NEW_SLIDE + HIDDEN * is_hidden)))


def _show_choices(root: Element) -> None:
    controls = {attribute(c, "id"): c for form in root.iter("{*}form") for c in form}
    for field in list(root.iter("{*}fieldmark", "{*}fieldmark-start", "{*}control")):
        given = [(attribute(p, "name"), attribute(p, "value")) for p in field.iter("{*}param")]
        control = controls.get(attribute(field, "control"))
        if "CHECKBOX" in attribute(field, "type"):
            text = "☒ " if ("Checkbox_Checked", "true") in given else "☐ "
        elif entries := [value for name, value in given if name == "Dropdown_ListEntry"]:
            text = {str(n): e for n, e in enumerate(entries)}.get(
                dict(given).get("Dropdown_Selected", ""), ""
            )
        elif control is not None and str(control.tag).endswith(("checkbox", "radio")):
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            text = f"{'☒' if state in ('checked', 'true') else '☐'} {attribute(control, 'label')} "
        else:
            text = attribute(control, "current-value")
        field.tail = text + (field.tail or "")


def _margins(root: Element, shared: Element) -> Iterator[str]:
    used = {attribute(style, "master-page-name") for style in root.iter("{*}style")} | {"Standard"}
    for page in shared.iter("{*}master-page"):
        for margin in page if attribute(page, "name") in used else ():
            for mark in margin.iter("{*}page-number", "{*}tab", "{*}line-break", "{*}s"):
                mark.text = {"page-number": PAGE_NUMBER, "s": " "}.get(
                    etree.QName(mark).localname, "\t"
                )
            if attribute(margin, "display") != "false":
                yield from ("".join(line.itertext()) for line in margin.iter("{*}p"))
