"""An office file that is being made ready for anydoc, and what was learnt of it meanwhile."""

import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from io import BytesIO
from zipfile import ZipFile

from lxml import etree

from moot.errors import MootError
from moot.grounding.documents.converters.archive import DAMAGED

NEW_SLIDE = "\ue000"
HIDDEN = "hidden "
PAGE_NUMBER = "\ue002"
"""Stands in a header or a footer where the number of the page is shown."""

Element = etree._Element


@dataclass
class Prepared:
    data: bytes = b""
    parts: dict[str, bytes] = field(default_factory=dict)
    """The members of its archive, by name."""
    date: str = ""
    sheets: dict[str, bool] = field(default_factory=dict)
    """Whether each is hidden."""
    text_boxes: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By the name of their sheet."""
    column_names: dict[str, list[list[str]]] = field(default_factory=lambda: defaultdict(list))
    """Of each range that is declared a table, by the name of its sheet."""
    margins: list[str] = field(default_factory=list)
    """The lines of its headers and footers."""
    pictures: dict[str, bytes] = field(default_factory=dict)
    stand_ins: dict[int, str] = field(default_factory=dict)
    """What some characters of anydoc's output stand for."""
    unread: list[str] = field(default_factory=list)

    def tree(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        try:
            return etree.fromstring(self.parts.get(name) or b"<none/>", parser)
        except etree.XMLSyntaxError as error:
            raise MootError(DAMAGED) from error

    def store(self, name: str, root: Element) -> None:
        self.parts[name] = etree.tostring(root, encoding="utf-8")

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of that kind that a part refers to, by the ids that it uses for them."""
        folder, base = posixpath.split(name)
        return {
            link.get("Id", ""): posixpath.normpath(
                posixpath.join(folder, link.get("Target", ""))
            ).lstrip("/")
            for link in self.tree(f"{folder}/_rels/{base}.rels")
            if link.get("Type", "").endswith(f"/{kind}")
        }


def zipped(parts: dict[str, bytes]) -> bytes:
    with ZipFile(data := BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return data.getvalue()


def attribute(element: Element | None, name: str) -> str:
    """Whatever its namespace."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def is_on(switch: Element | None) -> bool:
    return switch is not None and attribute(switch, "val") not in ("0", "false", "off")


def sibling_tag(element: Element, name: str) -> str:
    return etree.QName(etree.QName(element).namespace, name).text


def drop(element: Element) -> None:
    """The text that follows it stays."""
    parent, before = element.getparent(), element.getprevious()
    if before is not None:
        before.tail = (before.tail or "") + (element.tail or "")
    elif parent is not None:
        parent.text = (parent.text or "") + (element.tail or "")
    if parent is not None:
        parent.remove(element)
