"""Hidden text, clause numbers, form fields, headers and footers in a `docx` file."""

import re
from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from moot.grounding.documents.converters.package import (
    PAGE_NUMBER,
    Element,
    Prepared,
    attribute,
    drop,
    is_on,
    sibling_tag,
)
from moot.grounding.documents.converters.runs import mark_runs

_TEXTS = re.compile(r"word/(?:document\d?|footnotes|endnotes|header\d*|footer\d*)\.xml")
_Styles = dict[str, Element]


def prepare(file: Prepared) -> None:
    styles = {attribute(s, "styleId"): s for s in file.tree("word/styles.xml").iter("{*}style")}
    names = [name for name in file.parts if _TEXTS.fullmatch(name)]
    for name in names:
        root = file.tree(name)
        _drop_hidden(root, styles)
        _spell_out(root, styles)
        mark_runs(root)
        _number_by_style(root, styles)
        for field in list(root.iter("{*}ffData")):
            _show_choice(field)
        # Column names are known by their looks, as in any other format.
        for run in root.xpath(
            "//*[*/*[local-name()='tblHeader'][not(@*='0' or @*='false')]]//*[local-name()='r']"
        ):
            if (look := run.find("{*}rPr")) is None:
                run.insert(0, look := etree.Element(sibling_tag(run, "rPr")))
            etree.SubElement(look, sibling_tag(run, "b"))
        file.store(name, root)
    for name in names:
        if "document" in name:
            file.margins += _margins(file, name)


def _inherited(styles: _Styles, style_id: str, path: str) -> Element | None:
    for _ in range(20):
        if (style := styles.get(style_id)) is None:
            break
        if (found := style.find(path)) is not None:
            return found
        style_id = attribute(style.find("{*}basedOn"), "val")
    return None


def _spell_out(root: Element, styles: _Styles) -> None:
    """A run takes what its style says. Without its hyphen, 10-20 would read 1020."""
    for hyphen in list(root.iter("{*}noBreakHyphen")):
        hyphen.tag, hyphen.text = sibling_tag(hyphen, "t"), "-"
    for look in root.iterfind(".//{*}r/{*}rPr[{*}rStyle]"):
        style = attribute(look.find("{*}rStyle"), "val")
        for tag in ("{*}vertAlign", "{*}rFonts"):
            found = _inherited(styles, style, f"{{*}}rPr/{tag}")
            if found is not None and look.find(tag) is None:
                look.append(deepcopy(found))


def _drop_hidden(root: Element, styles: _Styles) -> None:
    for row in root.findall(".//{*}tr/{*}trPr/{*}del/../.."):
        drop(row)
    path = "{*}rPr/{*}vanish"
    if root.find(f".//{path}") is None and all(s.find(path) is None for s in styles.values()):
        return
    for paragraph in list(root.iter("{*}p")):
        outer = _inherited(styles, attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), path)
        for run in paragraph.iter("{*}r"):
            inner = _inherited(styles, attribute(run.find("{*}rPr/{*}rStyle"), "val"), path)
            if is_on(next((s for s in (run.find(path), inner, outer) if s is not None), None)):
                run[:] = run.findall("{*}fldChar")
        # A paragraph that is hidden with its mark takes no number.
        mark = paragraph.find(f"{{*}}pPr/{path}")
        if is_on(outer if mark is None else mark) and not "".join(paragraph.itertext()).strip():
            drop(paragraph)


def _number_by_style(root: Element, styles: _Styles) -> None:
    """anydoc takes a list from a paragraph's style, but not the level in it."""
    for look in root.iter("{*}pPr"):
        style = attribute(look.find("{*}pStyle"), "val")
        parts = [
            _inherited(styles, style, f"{{*}}pPr/{{*}}numPr/{{*}}{tag}")
            for tag in ("ilvl", "numId")
        ]
        if look.find("{*}numPr") is None and all(part is not None for part in parts):
            etree.SubElement(look, sibling_tag(look, "numPr")).extend(
                deepcopy(p) for p in parts if p is not None
            )


def _show_choice(field: Element) -> None:
    if (box := field.find("{*}checkBox")) is not None:
        state = box.find("{*}checked")
        text = "☒ " if is_on(box.find("{*}default") if state is None else state) else "☐ "
    elif (menu := field.find("{*}ddList")) is not None:
        entries = {str(n): attribute(e, "val") for n, e in enumerate(menu.iter("{*}listEntry"))}
        chosen = attribute(menu.find("{*}result"), "val") or attribute(
            menu.find("{*}default"), "val"
        )
        text = entries.get(chosen or "0", "")
    else:
        return
    for run in field.iterancestors("{*}r"):
        run.addprevious(shown := etree.Element(run.tag))
        words = etree.SubElement(shown, sibling_tag(run, "t"))
        words.text = text
        words.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        break


def _margins(file: Prepared, name: str) -> Iterator[str]:
    """Word keeps the text of a first or an even page's header even while it is switched off."""
    parts = file.related(name, "header") | file.related(name, "footer")
    has_even = is_on(file.tree("word/settings.xml").find("{*}evenAndOddHeaders"))
    for section in file.tree(name).iter("{*}sectPr") if parts else ():
        shown = {"first": is_on(section.find("{*}titlePg")), "even": has_even}
        for reference in section.iter("{*}headerReference", "{*}footerReference"):
            if shown.get(attribute(reference, "type"), True):
                root = file.tree(parts.get(attribute(reference, "id"), ""))
                yield from (_line(paragraph) for paragraph in root.iter("{*}p"))


def _line(paragraph: Element) -> str:
    pieces = []
    for part in paragraph.iter(
        "{*}t", "{*}tab", "{*}ptab", "{*}br", "{*}instrText", "{*}fldSimple"
    ):
        tag, is_own = etree.QName(part).localname, next(part.iterancestors("{*}p")) is paragraph
        if is_own and tag in ("instrText", "fldSimple"):
            pieces.append(PAGE_NUMBER * ("PAGE" in (part.text or attribute(part, "instr"))))
        elif is_own:
            pieces.append(part.text or "" if tag == "t" else "\t")
    return "".join(pieces)
