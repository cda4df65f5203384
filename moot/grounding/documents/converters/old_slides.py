"""Exponents in a `ppt` file. The names in comments are those of its specification, [MS-PPT]."""

from collections.abc import Iterator
from struct import unpack_from

from olefile import OleFileIO

from moot.grounding.documents.converters.old_word import Change
from moot.grounding.documents.converters.package import Prepared
from moot.grounding.documents.notation import as_exponent

_WIDTHS = {4000: 2, 4008: 1}  # TextCharsAtom, TextBytesAtom
_STYLES = 4001
# By the bits of a mask, the sizes of the fields that it announces.
_BEFORE_TABS = {0xF: 2, 0x80: 2, 0x10: 2, 0x40: 2, 0x20: 4, 0x800: 2, 0x1000: 2, 0x2000: 2}
_BEFORE_TABS |= {0x4000: 2, 0x100: 2, 0x400: 2, 0x8000: 2}
_TABS, _AFTER_TABS = 0x100000, {0x10000: 2, 0xE0000: 2, 0x200000: 2}
_BEFORE_HEIGHT = {
    0xFFFF: 2,
    0x10000: 2,
    0x200000: 2,
    0x400000: 2,
    0x800000: 2,
    0x20000: 2,
    0x40000: 4,
}
_HEIGHT = 0x80000


def changes(file: Prepared, stream: bytes, _: OleFileIO) -> tuple[str, list[Change]]:
    """Its text, and the letters that show something else."""
    file.unread.append(
        "In this old format, boxes are read in the order of their making, and charts are not read. "
        "Save it as pptx."
    )
    texts, found, place, start, width = [""], [], 0, 0, 1
    while place + 8 <= len(stream):
        version, kind, size = unpack_from("<2HI", stream, place)
        place += 8
        if kind in _WIDTHS:
            start, width = place, _WIDTHS[kind]
            codes = unpack_from(f"<{size // width}{'BH'[width - 1]}", stream, place)
            texts.append("".join(map(chr, codes)))
        elif kind == _STYLES:
            for first, end in _raised(stream[place : place + size], len(texts[-1])):
                plain = texts[-1][first:end].partition("\r")[0]
                if (exponent := as_exponent(plain)) != plain:
                    found += [
                        (start + (first + n) * width, width, "" if n else exponent)
                        for n in range(len(plain))
                    ]
        # A container is entered, and anything else passed over.
        place += 0 if version & 15 == 15 else size
    return "".join(texts), found


def _raised(styles: bytes, length: int) -> Iterator[tuple[int, int]]:
    """From StyleTextPropAtom, which has the looks of paragraphs and then those of letters."""
    place = done = 0
    while done <= length and place + 10 <= len(styles):
        count, _, mask = unpack_from("<IHI", styles, place)
        place += 10 + _size(mask, _BEFORE_TABS)
        place += 2 + 4 * unpack_from("<H", styles, place)[0] if mask & _TABS else 0
        place, done = place + _size(mask, _AFTER_TABS), done + count
    done = 0
    while done < length and place + 8 <= len(styles):
        count, mask = unpack_from("<2I", styles, place)
        place += 8 + _size(mask, _BEFORE_HEIGHT)
        if mask & _HEIGHT and unpack_from("<h", styles, place)[0] > 0:
            yield done, done + count
        place, done = place + 2 * bool(mask & _HEIGHT), done + count


def _size(mask: int, fields: dict[int, int]) -> int:
    return sum(size for bits, size in fields.items() if mask & bits)
