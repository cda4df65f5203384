"""The looks of cells, what is hidden, and text boxes, in an `xlsx` file."""

import re
from html import escape, unescape

from moot.grounding.documents.converters.package import Element, Prepared, attribute, is_on
from moot.grounding.documents.converters.process import BOLD, INDENT
from moot.text.words import counted

HAS_HIDDEN_CELLS = "Rows or columns that are hidden on sheet {} are read like the others."

_HIDDEN = re.compile(rb"""(<(?:\w+:)?(row|col)\s(?:[^<>]*?\s)?)hidden=["'](?:1|true)["']""")
_UNCALCULATED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_TEXT_RESULT = re.compile(rb't="str"[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_STYLED_CELL = rb'<((?:\w+:)?)c( [^<>]*?\bs="(%b)"[^<>]*(?<!/))>(.*?)</\1c>'
_TYPE = re.compile(rb' t="(\w+)"')
_VALUE = re.compile(rb"<(?:\w+:)?[vt](?: [^<>]*)?>([^<]*)")


def prepare(file: Prepared) -> None:
    book, looks = file.tree("xl/workbook.xml"), _looks(file.tree("xl/styles.xml"))
    parts = file.related("xl/workbook.xml", "worksheet")
    strings = [_text(item) for item in file.tree("xl/sharedStrings.xml")] if looks else []
    uncalculated = 0
    for sheet in book.iter("{*}sheet"):
        title, name = sheet.get("name", ""), parts.get(attribute(sheet, "id"), "")
        file.sheets[title] = sheet.attrib.pop("state", "visible") != "visible"
        if not (part := file.parts.get(name)):
            continue
        uncalculated += len(_UNCALCULATED.findall(part)) - len(_TEXT_RESULT.findall(part))
        hidden = {kind for _, kind in _HIDDEN.findall(part)} if b"hidden=" in part else set()
        # What a filter or a folded group hides is data like any other.
        if hidden and not re.search(rb"autoFilter|tablePart|outlineLevel=", part):
            file.unread.append(HAS_HIDDEN_CELLS.format(title))
        file.parts[name] = _with_looks(
            _HIDDEN.sub(rb"\1", part) if hidden else part, looks, strings
        )
        for table in map(file.tree, file.related(name, "table").values()):
            names = [column.get("name", "") for column in table.iter("{*}tableColumn")]
            file.column_names[title].append(names)
        for drawing in file.related(name, "drawing").values():
            for shape in file.tree(drawing).iter("{*}sp"):
                if shape.find(".//{*}cNvPr[@hidden='1']") is None:
                    file.text_boxes[title] += map(_text, shape.iter("{*}p"))
    file.store("xl/workbook.xml", book)
    if uncalculated:
        formulas = counted(uncalculated, "formula")
        file.unread.append(f"No result is saved for {formulas}. Open it and save it.")


def _looks(styles: Element) -> dict[bytes, str | None]:
    """By the number of a format: what opens its cells' text, or None if they are struck."""
    fonts = {str(number): font for number, font in enumerate(styles.iterfind("{*}fonts/*"))}
    looks: dict[bytes, str | None] = {}
    for number, style in enumerate(styles.iterfind("{*}cellXfs/*")):
        font = fonts.get(style.get("fontId", ""), style)
        indent = attribute(style.find("{*}alignment"), "indent")[:1]
        opening = BOLD * is_on(font.find("{*}b")) + INDENT * int(
            indent if indent.isdecimal() else 0
        )
        if (is_struck := is_on(font.find("{*}strike"))) or opening:
            looks[b"%d" % number] = None if is_struck else opening
    return looks


def _with_looks(part: bytes, looks: dict[bytes, str | None], strings: list[str]) -> bytes:
    """By a pattern, since the tree of a large sheet would not fit in memory."""

    def marked(cell: re.Match[bytes]) -> bytes:
        prefix, attributes, style, content = cell.groups()
        kind, opening, bare = _TYPE.search(attributes), looks[style], _TYPE.sub(b"", attributes)
        if opening is None:
            return b"<%bc%b/>" % (prefix, bare)
        if not kind or kind[1] not in (b"s", b"str", b"inlineStr"):
            return cell[0]
        text = unescape(b"".join(_VALUE.findall(content)).decode(errors="replace"))
        if kind[1] == b"s":
            text = "".join(strings[int(text) : int(text) + 1]) if text.isdecimal() else ""
        value = escape(opening * bool(text.strip()) + text).encode()
        return b'<%bc%b t="str"><%bv>%b</%bv></%bc>' % (prefix, bare, prefix, value, prefix, prefix)

    return re.sub(_STYLED_CELL % b"|".join(looks), marked, part, flags=re.DOTALL) if looks else part


def _text(item: Element) -> str:
    parts = item.iter("{*}t", "{*}br")
    return "".join(
        p.text or " " * str(p.tag).endswith("br")
        for p in parts
        if not str(getattr(p.getparent(), "tag", "")).endswith("rPh")
    )
