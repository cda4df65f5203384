"""The numbers that a workbook stores, which its cells may show rounded."""

import re
from decimal import Decimal

from moot.grounding.documents.converters.archive import opened
from moot.grounding.documents.converters.package import Prepared, attribute, zipped
from moot.text.figures import DIGITS, magnitude

_FORMAT = re.compile(rb'(<(?:\w+:)?xf [^<>]*?numFmtId=")[1-9]\d*')
_SHOWN = re.compile(rf"(\D*?)(?!0\d)({DIGITS})(?:E([-+]\d\d?))?(\D*)")
_STORED = re.compile(r"-?(\d+(?:\.\d+)?)")


def unformatted(workbook: bytes) -> bytes | None:
    """The same workbook without the formats of its numbers, if it has any."""
    with opened(workbook) as archive:
        file = Prepared(parts={name: archive.read(name) for name in archive.namelist()})
    if "content.xml" not in file.parts:
        file.parts["xl/styles.xml"], count = _FORMAT.subn(
            rb"\g<1>0", file.parts.get("xl/styles.xml", b"")
        )
        return zipped(file.parts) if count else None
    root = file.tree("content.xml")
    cells = [cell for cell in root.iter("{*}table-cell") if attribute(cell, "value")]
    for cell in cells:
        cell[:] = []
        cell.attrib.update({key: "float" for key in cell.attrib if key.endswith("value-type")})
    file.store("content.xml", root)
    return zipped(file.parts) if cells else None


def unrounded(shown: str, stored: str) -> str:
    """What a cell shows, with its signs and its unit, but with every digit and a decimal point.

    It is empty unless the one is the other rounded, which a date or a time is not.
    """
    if not ((cell := _SHOWN.fullmatch(shown)) and (number := _STORED.fullmatch(stored))):
        return ""
    before, digits, exponent, after = cell.groups()
    # A format may also count in thousands or in millions.
    for scale in [2] if "%" in shown else [-int(exponent)] if exponent else [0, -3, -6]:
        exact = Decimal(number[1]).scaleb(scale)
        for rounded in (magnitude(digits, "."), magnitude(digits, ",")):
            if rounded is None:
                continue
            last = int(rounded.as_tuple().exponent)
            if abs(exact - rounded) <= Decimal(5).scaleb(last - 1):
                value = Decimal(number[1]) if exponent else exact + rounded * 0
                # Three decimals could be taken for a group of thousands.
                return f"{before}{value:f}{'0' * (value.as_tuple().exponent == -3)}{after}"
    return ""
