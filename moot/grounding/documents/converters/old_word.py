"""Deleted and hidden text, exponents, symbols, form fields, headers and footers in a `doc` file.

The names in comments are those of Microsoft's specification, [MS-DOC].
"""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import groupby, pairwise
from struct import unpack_from
from typing import NamedTuple

from olefile import OleFileIO

from moot.grounding.documents.converters.package import PAGE_NUMBER, Prepared
from moot.grounding.documents.converters.symbols import in_font
from moot.grounding.documents.notation import as_exponent

_DELETED, _HIDDEN, _RAISED, _FONT, _SYMBOL, _DATA = 0x0800, 0x083C, 0x2A48, 0x4A4F, 0x6A09, 0x6A03
_STYLE = 0x4A30
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_FIELD = re.compile("\x13([^\x13\x14\x15]*)(?:\x14([^\x13\x15]*))?\x15")

_Look = dict[int, bytes]
Change = tuple[int, int, str]


class _Letter(NamedTuple):
    text: str
    offset: int
    width: int
    look: _Look


def changes(file: Prepared, stream: bytes, storage: OleFileIO) -> tuple[str, list[Change]]:
    """Its text, and the letters that show something else."""
    table = storage.openstream("1Table" if stream[11] & 2 else "0Table").read()
    styles = _styles(file, _part(stream, table, 1))
    letters, fonts = list(_letters(stream, table, styles)), _fonts(_part(stream, table, 15))
    text = "".join(letter.text for letter in letters)
    shown = [_shown(letter, fonts) for letter in letters]
    for is_raised, run in groupby(
        range(len(text)), lambda n: letters[n].look.get(_RAISED) == b"\1" and text[n] >= " "
    ):
        numbers = list(run)
        plain = "".join(shown[number] for number in numbers)
        if is_raised and (exponent := as_exponent(plain)) != plain:
            shown[numbers[0] : numbers[-1] + 1] = [exponent, *[""] * (len(numbers) - 1)]
    data = storage.openstream("Data").read() if storage.exists("Data") else b""
    for field in _FIELD.finditer(text):
        if re.match(" *FORM(?:CHECKBOX|DROPDOWN)", field[1]):
            looks = (letter.look for letter in letters[slice(*field.span())] if letter.text == "\1")
            start = next(
                (unpack_from("<I", look[_DATA])[0] for look in looks if _DATA in look), len(data)
            )
            shown[slice(*field.span())] = [
                _choice(data[start + 68 : start + 20_000]),
                *[""] * (len(field[0]) - 1),
            ]
    body, notes, margins = unpack_from("<3I", stream, 76)
    around = "".join(shown[body + notes : body + notes + margins])
    around = _FIELD.sub(lambda field: PAGE_NUMBER if "PAGE" in field[1] else field[2] or "", around)
    file.margins += re.split(
        "[\r\x07]", re.sub("[\x00-\x06\x08\x13-\x15]", "", around).replace("\v", "\t")
    )
    return text, [
        (c.offset, c.width, new) for c, new in zip(letters, shown, strict=True) if new != c.text
    ]


def _shown(letter: _Letter, fonts: dict[int, str]) -> str:
    look = letter.look
    if not look or letter.text < " ":
        return letter.text
    # The lowest bit is set for "on" and for "unlike the style".
    if any(look.get(switch, b"\0")[0] & 1 for switch in (_DELETED, _HIDDEN)):
        return ""
    if _SYMBOL in look:
        font, code = unpack_from("<2H", look[_SYMBOL])
        return in_font(chr(code), fonts.get(font, ""))
    return in_font(letter.text, fonts.get(unpack_from("<H", look.get(_FONT, b"\xff\xff"))[0], ""))


def _part(stream: bytes, table: bytes, number: int) -> bytes:
    """One of those that FibRgFcLcb97 lists."""
    start, size = unpack_from("<2I", stream, 154 + 8 * number)
    return table[start : start + size]


def _letters(stream: bytes, table: bytes, styles: dict[bytes, _Look]) -> Iterator[_Letter]:
    runs = sorted(_runs(stream, _part(stream, table, 12), styles), key=lambda run: run[0])
    starts = [start for start, _ in runs]
    pieces = _part(stream, table, 33)  # Clx
    while pieces[0] == 1:
        pieces = pieces[3 + unpack_from("<H", pieces, 1)[0] :]
    count = (unpack_from("<I", pieces, 1)[0] - 4) // 12
    for number, (first, end) in enumerate(pairwise(unpack_from(f"<{count + 1}I", pieces, 5))):
        place = unpack_from("<I", pieces, 11 + 4 * count + 8 * number)[0]
        width, start = (1, (place ^ 1 << 30) // 2) if place & 1 << 30 else (2, place)
        for offset in range(start, min(start + (end - first) * width, len(stream)), width):
            text = stream[offset : offset + width].decode(
                "cp1252" if width == 1 else "utf-16-le", "replace"
            )
            yield _Letter(text, offset, width, runs[bisect(starts, offset) - 1][1])


def _runs(stream: bytes, index: bytes, styles: dict[bytes, _Look]) -> Iterator[tuple[int, _Look]]:
    """The offset at which each look starts, from PlcBteChpx and its pages."""
    count = (len(index) - 4) // 8
    for number in unpack_from(f"<{count}I", index, 4 + 4 * count):
        page = stream[number * 512 : number * 512 + 512]
        for run, start in enumerate(unpack_from(f"<{page[511]}I", page)):
            place = page[4 + 4 * page[511] + run] * 2
            look = _look(page[place + 1 : place + 1 + page[place]] if place else b"")
            yield start, styles.get(look.get(_STYLE, b""), {}) | look


def _look(changes: bytes) -> _Look:
    look = {}
    while len(changes) > 2:
        code = unpack_from("<H", changes)[0]
        size = _OPERAND_SIZES[code >> 13] or changes[2] + 1
        look[code], changes = changes[2 : 2 + size], changes[2 + size :]
    return look


def _styles(file: Prepared, sheet: bytes) -> dict[bytes, _Look]:
    """From STSH: the looks of the styles for letters, by their numbers."""
    size, count, fixed = unpack_from("<3H", sheet)
    styles, place = {}, 2 + size
    for number in range(count):
        style = sheet[place + 2 : place + 2 + unpack_from("<H", sheet, place)[0]]
        place += 2 + len(style) + len(style) % 2
        looks = style[fixed + 4 + 2 * unpack_from("<H", style, fixed)[0] :] if style else b""
        if looks and style[2] & 15 == 2:
            styles[number.to_bytes(2, "little")] = _look(looks[2 : 2 + unpack_from("<H", looks)[0]])
        elif b"\x3c\x08\x01" in looks or b"\x3c\x08\x81" in looks:
            file.unread.append("Paragraphs that a style hides are read like the others.")
    return styles


def _fonts(names: bytes) -> dict[int, str]:
    fonts: dict[int, str] = {}
    place = 4
    while place < len(names):
        entry = names[place + 40 : place + 1 + names[place]]
        fonts[len(fonts)] = entry.decode("utf-16-le", "replace").partition("\0")[0]
        place += names[place] + 1
    return fonts


def _choice(field: bytes) -> str:
    """From FFData: a box, or the entry that was chosen from a list."""
    bits, name = unpack_from("<H4xH", field, 4)
    place = 14 + 2 * name
    chosen = unpack_from("<H", field, place)[0] if bits >> 2 & 31 == 25 else bits >> 2 & 31
    if bits & 3 == 1:
        return "☒ " if chosen else "☐ "
    place += 2
    for _ in range(5):  # its format, two helps and two macros
        place += 4 + 2 * unpack_from("<H", field, place)[0]
    place += 6
    for _ in range(chosen):
        place += 2 + 2 * unpack_from("<H", field, place)[0]
    size = unpack_from("<H", field, place)[0]
    return field[place + 2 : place + 2 + 2 * size].decode("utf-16-le", "replace")
