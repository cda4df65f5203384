"""The binary formats of Office 97 to 2003: `doc`, `ppt` and `xls`.

Their text cannot grow. So a letter that must go, or say more, is overwritten with one that the
file does not use, and that stand-in is translated in anydoc's output.
"""

import struct
from collections.abc import Iterable
from io import BytesIO

from olefile import OleFileIO

from moot.grounding.documents.converters import old_slides, old_word
from moot.grounding.documents.converters.package import Prepared

_SPARE = [code for code in range(0xFF, 0xA0, -1) if chr(code) not in "§·°«»\xad"]
_LOOKS_UNREAD = (
    "Its formatting could not be read, so deleted text and exponents may read as plain text."
)


def prepare_old(data: bytes) -> Prepared:
    file = Prepared(data)
    try:
        with OleFileIO(copy := BytesIO(data), write_mode=True) as storage:
            if storage.exists("Workbook") or storage.exists("Book"):
                from moot.grounding.documents.converters.old_sheets import rewrite

                rewrite(
                    file,
                    storage.openstream("Workbook" if storage.exists("Workbook") else "Book").read(),
                )
            for name, reader in (("WordDocument", old_word), ("PowerPoint Document", old_slides)):
                if storage.exists(name):
                    stream = bytearray(storage.openstream(name).read())
                    _overwrite(file, stream, *reader.changes(file, bytes(stream), storage))
                    storage.write_stream(name, bytes(stream))
                    file.data = copy.getvalue()
    except (OSError, ValueError, LookupError, AssertionError, struct.error):
        # anydoc may yet read it, or else says what is wrong with it.
        return Prepared(data, unread=[_LOOKS_UNREAD])
    return file


def _overwrite(
    file: Prepared, stream: bytearray, text: str, changes: Iterable[tuple[int, int, str]]
) -> None:
    """A change is the offset of a letter, its width in bytes, and what it is to say."""
    used = set(text)
    spare = [code for code in _SPARE if chr(code) not in used]
    codes: dict[str, int] = {}
    for offset, width, meaning in sorted(changes, key=lambda change: len(change[2])):
        if meaning not in codes and len(codes) == len(spare):
            file.unread.append(
                "It has too many exponents and symbols, and some read as plain text."
            )
            break
        code = codes.setdefault(meaning, spare[min(len(codes), len(spare) - 1)])
        stream[offset : offset + width] = code.to_bytes(width, "little")
    file.stand_ins = {code: meaning for meaning, code in codes.items()}
