"""Bytes to text, however the file was saved."""

import codecs
import re
from collections.abc import Iterator

from moot.errors import MootError

# UTF-32 comes first because its little-endian mark begins like that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# As in browsers: text that is labelled with the first is in practice written in the second.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_LEGACY = [
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("iso8859_2", "koi8_r", "mac_roman", "gb18030", "big5", "cp932", "euc_jp", "cp949"),
    *("utf_16_le", "utf_16_be"),
]
_SAMPLE = 65_536

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_LINE_END = re.compile("\r\n?|[\x0b\x85\u2028\u2029]")
# What other encodings look like when read as Windows-1252: long runs of accented letters, or
# symbols and capitals in the middle of a word.
_NOT_WESTERN = re.compile(
    r"[À-ÿ]{4}|[^\x00-\x7f]{6}|[a-z][À-ÖØ-ÞŠŽŸŒ]|[^\W\d][¡-¬¯-³¸-º¼-¿ƒ†‡ˆ‰˜÷][^\W\d]"
)


def decode(data: bytes, declared: str | None = None) -> str:
    """The text in `data`, with "\\n" for every line ending. Raises MootError if it is binary.

    `declared` is the encoding named by a header. A byte-order mark or valid UTF-8 overrules it,
    because labels are often wrong and those two almost never are.
    """
    for text in _readings(data, declared):
        text = _TERMINAL_COLOUR.sub("", text.rstrip("\0"))
        if len(_CONTROL.findall(text, 0, _SAMPLE)) <= 1 + min(len(text), _SAMPLE) // 100:
            return _CONTROL.sub("", _LINE_END.sub("\n", text)).replace("\ufeff", "")
    raise MootError("It holds binary data, not text.")


def _readings(data: bytes, declared: str | None) -> Iterator[str]:
    """Ways to read the bytes, likeliest first."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            yield data.decode(encoding, "replace")
            return
    labelled = _as_labelled(data, declared)
    if labelled is not None and data.isascii():
        yield labelled  # Some encodings, such as ISO-2022-JP, use only ASCII's bytes.
    utf8 = data.decode("utf-8", "replace")
    damaged = utf8.count("\ufffd")
    intact = len(utf8) - len(utf8.encode("ascii", "ignore")) - damaged
    if damaged * 4 <= intact:
        yield utf8
    if labelled is not None:
        yield labelled
    if b"\0" in data:
        yield from _as_utf16(data)
        return
    western = data.decode("cp1252", "replace")
    # Detectors need more evidence than a few accents, and misread short Western texts.
    if "\ufffd" not in western and len(_NOT_WESTERN.findall(western)) <= len(western) // 2000:
        yield western
    yield from _as_detected(data)
    if western.count("\ufffd") * 200 <= len(western):
        yield western


def _as_labelled(data: bytes, declared: str | None) -> str | None:
    if not declared:
        return None
    try:
        name = codecs.lookup(declared.strip("\"' ")).name
        if name.startswith(("utf-16", "utf-32")) and b"\0" not in data:
            return None
        return data.decode(_SUPERSETS.get(name, name))
    except (LookupError, ValueError):
        return None


def _as_utf16(data: bytes) -> list[str]:
    """Only in the right byte order do spaces and line ends come out as such."""
    readings = [data.decode(order, "replace") for order in ("utf-16-le", "utf-16-be")]
    return sorted(
        filter(_is_printable, readings),
        key=lambda text: (text.count(" ") + text.count("\n"), len(text.encode("ascii", "ignore"))),
        reverse=True,
    )


def _is_printable(text: str) -> bool:
    sample = "".join(text[:_SAMPLE].split())
    unprintable = sum(letter == "\ufffd" or not letter.isprintable() for letter in sample)
    return unprintable * 50 <= len(sample)


def _as_detected(data: bytes) -> list[str]:
    import charset_normalizer

    best = charset_normalizer.from_bytes(data, cp_isolation=_LEGACY).best()
    return [] if best is None else [str(best)]
